//! The schemas of what PermDock itself reads and sends. Answers stay open to members added later.

use std::collections::BTreeMap;

use permdock_core::{Problem, Reason};
use serde_json::{Map, Value, json};
use utoipa::openapi::{RefOr, Schema};

use crate::error::ConfigError;

pub(super) const BLANK: &str = "PermDockProblem";
pub(super) const DENIED: &str = "PermDockDenied";
pub(super) const NOT_ENTITLED: &str = "PermDockNotEntitled";
pub(super) const STEP_UP: &str = "PermDockStepUpRequired";
pub(super) const APPROVAL_REQUIRED: &str = "PermDockApprovalRequired";
pub(super) const VALIDATION: &str = "PermDockValidation";
pub(super) const RATE_LIMITED: &str = "PermDockRateLimited";
pub(super) const LIMIT_UNAVAILABLE: &str = "PermDockLimitUnavailable";
pub(super) const NOT_ELIGIBLE: &str = "PermDockApproverNotEligible";
pub(super) const CONFLICT: &str = "PermDockConflict";

/// A name that ends in `?` is optional.
type Members = Vec<(&'static str, Value)>;

pub(super) fn all() -> Result<BTreeMap<String, RefOr<Schema>>, ConfigError> {
    let schemas = [problems(), requests(), authzen()].into_iter().flatten();
    let schemas = schemas.map(|(name, schema)| (name.to_owned(), schema)).collect();
    serde_json::from_value(Value::Object(schemas)).map_err(|error| {
        ConfigError::Wiring(format!("this version of utoipa cannot hold our schemas: {error}"))
    })
}

fn problems() -> Members {
    let denial = |is_certain: bool, more: Members| {
        let name = |required, optional| if is_certain { required } else { optional };
        let members = vec![
            (name("permission", "permission?"), string()),
            (name("scope", "scope?"), string()),
            (name("resource", "resource?"), object(vec![("type", string())])),
            (name("denials", "denials?"), array(reference("PermDockDenial"))),
            (name("alternatives", "alternatives?"), array(string())),
        ];
        [members, more].concat()
    };
    let approval =
        vec![("id", uuid()), ("status", status()), ("expiresAt", time()), ("at?", string())];
    let asked = vec![
        ("permission", string()),
        ("reason", string()),
        ("token", string()),
        ("approval", object(approval)),
    ];
    let step_up = vec![
        ("acrValues?", array(string())),
        ("amrValues?", array(string())),
        ("maxAge?", integer()),
    ];
    let resumed = vec![("approval?", object(vec![("id", uuid())]))];
    let issue = object(vec![("path", string()), ("message", string())]);
    let reasons = Vec::from_iter(Reason::ALL.iter().map(|reason| reason.as_str()));
    vec![
        (BLANK, problem(None, Vec::new())),
        (CONFLICT, problem(None, vec![("reason", string())])),
        (DENIED, problem(Some("denied"), denial(true, resumed))),
        (
            NOT_ENTITLED,
            problem(Some("not-entitled"), denial(true, vec![("plans", array(string()))])),
        ),
        (STEP_UP, problem(Some("step-up-required"), denial(true, step_up))),
        (RATE_LIMITED, problem(Some("rate-limited"), denial(false, Vec::new()))),
        (APPROVAL_REQUIRED, problem(Some("approval-required"), asked)),
        (VALIDATION, problem(Some("validation"), vec![("issues", array(issue))])),
        (LIMIT_UNAVAILABLE, problem(Some("limit-unavailable"), Vec::new())),
        (NOT_ELIGIBLE, problem(Some("approver-not-eligible"), vec![("reason", string())])),
        (
            "PermDockDenial",
            object(vec![
                ("role", json!({ "type": ["string", "null"] })),
                ("reason", one_of(&reasons)),
                ("detail?", json!({ "type": ["object", "string"] })),
            ]),
        ),
    ]
}

fn requests() -> Members {
    let principal = vec![
        ("id", string()),
        ("name?", string()),
        ("issuer?", string()),
        ("tenant?", string()),
        ("roles", array(string())),
    ];
    let actor = object(vec![("id", string()), ("kind", string())]);
    let stage = object(vec![
        ("by", array(any_object())),
        ("quorum", integer()),
        ("after?", array(integer())),
        ("escalations?", array(object(vec![("after", integer()), ("to", array(any_object()))]))),
    ]);
    let approvers =
        vec![("stages", array(stage)), ("distinct", boolean()), ("except?", array(string()))];
    let signature = vec![
        ("by", string()),
        ("name?", string()),
        ("issuer?", string()),
        ("at", time()),
        ("stage?", integer()),
        ("note?", string()),
    ];
    let similar = vec![
        ("id", uuid()),
        ("status", status()),
        ("createdAt", time()),
        ("resolvedBy?", string()),
        ("consumedAt?", time()),
    ];
    let request = vec![
        ("v", integer()),
        ("id", uuid()),
        ("token?", string()),
        ("permission", string()),
        ("scope", string()),
        ("tenant?", string()),
        ("resource", object(vec![("type", string()), ("id?", string())])),
        ("subject", object(vec![("principal", object(principal)), ("actor?", actor)])),
        ("approvers", object(approvers)),
        ("summary", any_object()),
        ("address?", string()),
        ("tool?", string()),
        ("unshown?", array(string())),
        ("preview?", boolean()),
        ("cut?", array(string())),
        ("similar?", array(object(similar))),
        ("detail", string()),
        ("adapter", string()),
        ("status", status()),
        ("approvals", array(reference("PermDockSignature"))),
        ("voided?", array(reference("PermDockSignature"))),
        ("createdAt", time()),
        ("expiresAt", time()),
        ("resolvedAt?", time()),
        ("resolvedBy?", string()),
        ("resolvedByName?", string()),
        ("note?", string()),
        ("consumedAt?", time()),
        ("repeats?", uuid()),
        ("vouched?", string()),
        ("plan?", object(vec![("id", string()), ("step", integer())])),
    ];
    let one = || reference("PermDockRequest");
    let note = || ("note?", json!({ "type": "string", "maxLength": 2000 }));
    let result = object(vec![("id", uuid()), ("request?", one()), ("problem?", any_object())]);
    vec![
        ("PermDockSignature", object(signature)),
        ("PermDockRequest", object(request)),
        ("PermDockRequestPage", object(vec![("items", array(one())), ("next?", uuid())])),
        ("PermDockReceipt", object(vec![("receipt", string())])),
        ("PermDockVerdict", closed(vec![note()])),
        ("PermDockVerdicts", closed(vec![("ids", array(uuid())), note()])),
        ("PermDockVerdictResults", object(vec![("results", array(result))])),
    ]
}

fn authzen() -> Members {
    let (entity, action) = (|| reference("AuthZenEntity"), || reference("AuthZenAction"));
    let (properties, context) = (|| ("properties?", any_object()), || ("context?", any_object()));
    let search = vec![("subject", entity()), ("resource", entity()), context()];
    let item =
        vec![("subject?", entity()), ("action?", action()), ("resource?", entity()), context()];
    let semantics = one_of(&["execute_all", "deny_on_first_deny", "permit_on_first_permit"]);
    let batch = vec![
        ("evaluations?", array(object(item.clone()))),
        ("options?", object(vec![("evaluations_semantic?", semantics)])),
    ];
    let decisions = object(vec![("evaluations", array(reference("AuthZenDecision")))]);
    vec![
        ("AuthZenEntity", object(vec![("type", string()), ("id", string()), properties()])),
        ("AuthZenAction", object(vec![("name", string()), properties()])),
        ("AuthZenEvaluation", object([search.clone(), vec![("action", action())]].concat())),
        ("AuthZenEvaluations", object([item, batch].concat())),
        ("AuthZenActionSearch", object(search)),
        ("AuthZenDecision", object(vec![("decision", boolean()), context()])),
        ("AuthZenDecisions", json!({ "oneOf": [decisions, reference("AuthZenDecision")] })),
        ("AuthZenActions", object(vec![("results", array(action()))])),
    ]
}

/// Problem Details of the named type, or of `about:blank`.
fn problem(name: Option<&str>, members: Members) -> Value {
    let kind = name.into_iter().fold(Problem::new(0, "", ""), Problem::named).kind;
    let common = vec![
        ("type", one_of(&[&kind])),
        ("title", string()),
        ("status", integer()),
        ("detail", string()),
        ("instance", string()),
    ];
    object([common, members].concat())
}

fn object(members: Members) -> Value {
    let names = members.iter().map(|(name, _)| *name);
    let required = Vec::from_iter(names.filter(|name| !name.ends_with('?')));
    let properties = members.into_iter().map(|(name, schema)| (name.replace('?', ""), schema));
    json!({ "type": "object", "required": required, "properties": Map::from_iter(properties) })
}

fn closed(members: Members) -> Value {
    let mut schema = object(members);
    schema["additionalProperties"] = false.into();
    schema
}

fn any_object() -> Value {
    json!({ "type": "object", "additionalProperties": true })
}

fn array(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

fn one_of(words: &[&str]) -> Value {
    json!({ "type": "string", "enum": words })
}

fn status() -> Value {
    one_of(&["pending", "approved", "rejected", "expired", "cancelled"])
}

fn string() -> Value {
    json!({ "type": "string" })
}

fn uuid() -> Value {
    json!({ "type": "string", "format": "uuid" })
}

fn time() -> Value {
    json!({ "type": "string", "format": "date-time" })
}

fn integer() -> Value {
    json!({ "type": "integer" })
}

fn boolean() -> Value {
    json!({ "type": "boolean" })
}
