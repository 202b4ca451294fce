//! The schemas of what PermDock itself reads and sends. Answers stay open to members added later.

use std::collections::BTreeMap;

use permdock_core::Reason;
use serde_json::{Map, Value, json};
use utoipa::openapi::{RefOr, Schema};

use crate::error::ConfigError;
use crate::http::problems::ProblemType;
use crate::http::problems::members::{Member, Shape};

/// Schemas by name. As the members of an [`object`], those whose name ends in `?` are optional.
type Members = Vec<(&'static str, Value)>;

pub(super) fn all() -> Result<BTreeMap<String, RefOr<Schema>>, ConfigError> {
    let schemas = [problems(), requests(), authzen()].into_iter().flatten();
    let schemas = schemas.map(|(name, schema)| (name.to_owned(), schema)).collect();
    serde_json::from_value(Value::Object(schemas)).map_err(|error| {
        ConfigError::Wiring(format!("this version of utoipa cannot hold our schemas: {error}"))
    })
}

fn problems() -> Members {
    let reasons = Vec::from_iter(Reason::ALL.iter().map(|reason| reason.as_str()));
    let denial = object(vec![
        ("role", json!({ "type": ["string", "null"] })),
        ("reason", one_of(&reasons)),
        ("detail?", json!({ "type": ["object", "string"] })),
    ]);
    let problems = ProblemType::ALL.iter().map(|&kind| (kind.definition().schema, problem(kind)));
    problems.chain([("PermDockDenial", denial)]).collect()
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
        ("row?", any_object()),
    ]);
    let resource = || object(vec![("type", string()), ("id?", string())]);
    let check =
        vec![("permission", string()), ("resource", resource()), ("needsApproval", boolean())];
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
        ("resource", resource()),
        ("checks?", array(object(check))),
        ("subject", object(vec![("principal", object(principal)), ("actor?", actor)])),
        ("approvers", object(approvers)),
        ("summary", any_object()),
        ("address?", string()),
        ("tool?", string()),
        ("unshown?", array(string())),
        ("preview?", boolean()),
        ("erased?", boolean()),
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

fn problem(kind: ProblemType) -> Value {
    let common = [
        ("type", one_of(&[&kind.problem("").kind])),
        ("title", string()),
        ("status", integer()),
        ("detail", string()),
        ("instance", string()),
    ];
    let common = common.into_iter().map(|(name, schema)| (name, true, schema));
    object_of(common.chain(kind.definition().members.iter().map(property)))
}

/// A member's name, whether it is required, and its schema.
type Property = (&'static str, bool, Value);

fn property(member: &Member) -> Property {
    (member.name, member.is_required, schema_of(member.shape))
}

fn schema_of(shape: Shape) -> Value {
    match shape {
        Shape::Text => string(),
        Shape::Integer => integer(),
        Shape::Uuid => uuid(),
        Shape::Time => time(),
        Shape::Status => status(),
        Shape::Denial => reference("PermDockDenial"),
        Shape::List(item) => array(schema_of(*item)),
        Shape::Object(members) => object_of(members.iter().map(property)),
    }
}

fn object(members: Members) -> Value {
    let members = members.into_iter();
    object_of(
        members.map(|(name, schema)| (name.trim_end_matches('?'), !name.ends_with('?'), schema)),
    )
}

fn object_of(members: impl Iterator<Item = Property>) -> Value {
    let (mut required, mut properties) = (Vec::new(), Map::new());
    for (name, is_required, schema) in members {
        required.extend(is_required.then_some(name));
        properties.insert(name.to_owned(), schema);
    }
    json!({ "type": "object", "required": required, "properties": properties })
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
