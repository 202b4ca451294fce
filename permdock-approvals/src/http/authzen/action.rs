//! Every permission of a policy with its types erased, so that a request can pick one by name.

use std::any::Any;

use permdock_core::engine::{
    Call, Evaluation, Grant, MissingFacts, Outcome, PermissionVisitor, Resource, ResourceVisitor,
    Scene, has_input, has_row,
};
use permdock_core::{Permission, Policy, Problem};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// A row or an input.
pub(super) type Erased = Box<dyn Any + Send + Sync>;
type ReadInput = fn(&Value) -> Result<Erased, Box<Problem>>;

#[derive(Clone, Copy)]
pub(super) struct Data<'a> {
    pub(super) row: Option<&'a Erased>,
    pub(super) input: Option<&'a Erased>,
}

pub(super) struct Action<V: Policy> {
    pub(super) name: String,
    pub(super) key: &'static str,
    pub(super) resource: &'static str,
    pub(super) has_row: bool,
    pub(super) has_input: bool,
    /// Set by `Pdp::input`. It cannot be filled in for every action, since not every input type
    /// implements `Deserialize`.
    pub(super) read_input: Option<ReadInput>,
    pub(super) wanted: for<'a> fn(&Scene<'a, V>, Data<'a>) -> MissingFacts,
    pub(super) decide: for<'a> fn(&Scene<'a, V>, Data<'a>) -> AccessDecision,
}

/// One decision, as it is sent.
#[derive(Serialize)]
pub(super) struct AccessDecision {
    pub(super) decision: bool,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(super) context: Map<String, Value>,
}

impl AccessDecision {
    pub(super) fn new(decision: bool) -> Self {
        Self { decision, context: Map::new() }
    }

    pub(super) fn no(reason: &str) -> Self {
        Self::new(false).with("reason", reason.into())
    }

    /// The answer for a row that is missing or concealed. The caller must not be able to tell
    /// which.
    pub(super) fn not_found() -> Self {
        Self::no("not-found")
    }

    pub(super) fn with(mut self, name: &str, value: Value) -> Self {
        self.context.insert(name.to_owned(), value);
        self
    }
}

pub(super) fn actions<V: Policy>() -> Vec<Action<V>> {
    let mut found = Found(Vec::new());
    V::each_resource(&mut found);
    found.0
}

struct Found<V: Policy>(Vec<Action<V>>);

impl<V: Policy> ResourceVisitor<V> for Found<V> {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        R::each_permission(self);
    }
}

impl<R: Resource> PermissionVisitor<R> for Found<R::Policy> {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        self.0.push(Action {
            name: P::KEY.to_owned(),
            key: P::KEY,
            resource: P::RESOURCE,
            has_row: has_row::<P>(),
            has_input: has_input::<P>(),
            read_input: None,
            wanted: |scene, data| Evaluation::of(call::<P>(scene, data)).missing_facts(),
            decide: |scene, data| decide(call::<P>(scene, data)),
        });
    }
}

fn call<'a, P: Permission>(scene: &Scene<'a, P::Policy>, data: Data<'a>) -> Call<'a, P> {
    let mut call = Call::<P>::bare(scene.subject, || scene.now);
    call.facts = scene.facts;
    call.row = data.row.filter(|_| has_row::<P>()).and_then(|row| row.downcast_ref());
    call.input = match has_input::<P>() {
        true => data.input.and_then(|input| input.downcast_ref()),
        false => (&() as &dyn Any).downcast_ref(),
    };
    call
}

fn decide<P: Permission>(call: Call<'_, P>) -> AccessDecision {
    let evaluation = Evaluation::of(call);
    match evaluation.outcome {
        Outcome::Granted => granted(&evaluation.grant),
        Outcome::ApprovalRequired => AccessDecision::no("approval-required"),
        Outcome::Denied => {
            let refused = evaluation.refused(None);
            if refused.concealed {
                return AccessDecision::not_found();
            }
            let mut denials = json!(refused.denials);
            // AuthZEN leaves out what has no value, such as the role of some denials.
            let objects = denials.as_array_mut().into_iter().flatten();
            for denial in objects.filter_map(Value::as_object_mut) {
                denial.retain(|_, value| !value.is_null());
            }
            AccessDecision::no("denied").with("denials", denials)
        }
    }
}

fn granted(grant: &Grant) -> AccessDecision {
    let ((quota, obligations), fields) = (grant.terms(None), &grant.fields);
    let terms = [
        ("quota", quota.map(|quota| json!(quota))),
        ("obligations", (!obligations.is_empty()).then(|| json!(obligations))),
        ("fields", (!fields.is_all()).then(|| json!(fields))),
    ];
    let stated = terms.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    AccessDecision { decision: true, context: stated.collect() }
}
