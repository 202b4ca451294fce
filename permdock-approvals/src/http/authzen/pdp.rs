//! The settings of a decision point: who may ask, and how AuthZEN's names become the app's types.

use std::collections::HashMap;
use std::fmt;
use std::pin::Pin;

use permdock_core::engine::{Evaluation, OnCollection, Outcome, Resource};
use permdock_core::{NeedsNoFacts, Permission, Policy, Problem, Subject};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::action::{Action, Erased, actions};
use super::question::{Named, parse};
use crate::error::BoxError;
use crate::flow::{Address, Load, RowKey};
use crate::handle::PermDock;
use crate::http::problems;

/// A subject or a resource, as the caller described it.
///
/// Both type parameters are deserialised from the request, a missing object as `{}`. What does not
/// fit them is a 400.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entity<Properties = Value, Context = Value> {
    /// Its `id`.
    pub id: String,
    /// Its `properties`.
    pub properties: Properties,
    /// The evaluation's `context`.
    pub context: Context,
}

/// An AuthZEN policy decision point for the policy `V`. An adapter's `authzen_routes` serves it.
///
/// It only inspects: it never records a request, nor spends an approval or a quota.
#[must_use]
pub struct Pdp<V: Policy, State> {
    pub(super) url: String,
    state: State,
    pub(super) settings: Settings<V>,
}

type Resolving<T> = Pin<Box<dyn Future<Output = Result<Option<T>, BoxError>> + Send>>;
type Resolver<T> = Box<dyn Fn(Named<'_>) -> Result<Resolving<T>, Box<Problem>> + Send + Sync>;
type Admit<V> = fn(&PermDock<V>, &Subject<V>, &'static str) -> Result<(), Box<Problem>>;

pub(super) struct Settings<V: Policy> {
    /// The key of the permission that callers need.
    pub(super) permission: &'static str,
    pub(super) admit: Admit<V>,
    pub(super) subjects: HashMap<String, Resolver<Subject<V>>>,
    pub(super) rows: HashMap<&'static str, Resolver<Erased>>,
    pub(super) actions: Vec<Action<V>>,
    pub(super) max_evaluations: usize,
    pub(super) across_tenants: bool,
    pub(super) brief_batches: bool,
}

impl<V: Policy, State: Clone + Send + Sync + 'static> Pdp<V, State> {
    /// A decision point whose public address is `url`, for callers who hold `permission`.
    ///
    /// The functions that find subjects and rows each get a clone of `state`.
    pub fn new<P>(url: impl Into<String>, _permission: P, state: State) -> Self
    where
        P: Permission<Policy = V, Shape = OnCollection, Input = ()> + NeedsNoFacts,
    {
        let settings = Settings {
            permission: P::KEY,
            admit: admit::<P>,
            subjects: HashMap::new(),
            rows: HashMap::new(),
            actions: actions(),
            max_evaluations: 100,
            across_tenants: false,
            brief_batches: false,
        };
        Self { url: url.into(), state, settings }
    }

    /// Says how an AuthZEN subject of this `type` becomes a `Subject`.
    ///
    /// `None` is a negative decision, and an error a 503.
    pub fn subject<Properties, Context, Found>(
        mut self,
        kind: impl Into<String>,
        find: impl Fn(State, Entity<Properties, Context>) -> Found + Send + Sync + 'static,
    ) -> Self
    where
        Properties: DeserializeOwned,
        Context: DeserializeOwned,
        Found: Future<Output = Result<Option<Subject<V>>, BoxError>> + Send + 'static,
    {
        let state = self.state.clone();
        let resolver: Resolver<_> =
            Box::new(move |named| Ok(Box::pin(find(state.clone(), entity(named)?))));
        self.settings.subjects.insert(kind.into(), resolver);
        self
    }

    /// Says how an AuthZEN resource becomes a row of `resource`, such as `todo::All`.
    ///
    /// `None` is a negative decision, and an error a 503. Collection actions need no row.
    pub fn resource<R, Properties, Context, Found>(
        mut self,
        _resource: R,
        find: impl Fn(State, Entity<Properties, Context>) -> Found + Send + Sync + 'static,
    ) -> Self
    where
        R: Resource<Policy = V, Row: Send + Sync>,
        Properties: DeserializeOwned,
        Context: DeserializeOwned,
        Found: Future<Output = Result<Option<R::Row>, BoxError>> + Send + 'static,
    {
        let state = self.state.clone();
        let resolver: Resolver<_> = Box::new(move |named| {
            let found = find(state.clone(), entity(named)?);
            Ok(Box::pin(async { Ok(found.await?.map(|row| Box::new(row) as Erased)) }))
        });
        self.settings.rows.insert(R::RESOURCE, resolver);
        self
    }

    /// Finds the rows of `resource` by id, with the [`Load`] that routes use.
    pub fn load<R>(self, resource: R) -> Self
    where
        R: Resource<Policy = V, Row: Load<State> + Send + Sync>,
    {
        const {
            assert!(
                !<R::Row as Load<State>>::Id::NEEDS_TENANT,
                "this loader takes the caller's tenant, and a decision point asks about other people; find the row with `.resource(…)`"
            );
        }
        self.resource(resource, |state: State, row: Entity| {
            let address = Address { id: Some(row.id), ..Address::default() };
            let id = <R::Row as Load<State>>::Id::read(&address);
            async move {
                match id {
                    Some(id) => <R::Row as Load<State>>::load(&state, id).await,
                    None => Ok(None),
                }
            }
        })
    }

    /// Reads the input of `permission` from the action's `properties`.
    pub fn input<P>(mut self, _permission: P) -> Self
    where
        P: Permission<Policy = V, Input: DeserializeOwned + Send + Sync>,
    {
        for action in self.settings.actions.iter_mut().filter(|action| action.key == P::KEY) {
            action.read_input = Some(|properties| {
                Ok(Box::new(parse::<P::Input>(Some(properties), "action.properties")?))
            });
        }
        self
    }

    /// Has callers write `name` instead of the permission's key. Resources may share a name.
    pub fn rename<P: Permission<Policy = V>>(mut self, _permission: P, name: &str) -> Self {
        for action in self.settings.actions.iter_mut().filter(|action| action.key == P::KEY) {
            name.clone_into(&mut action.name);
        }
        self
    }

    /// The most items that a batch may have. The default is 100.
    pub fn max_evaluations(mut self, items: usize) -> Self {
        self.settings.max_evaluations = items;
        self
    }

    /// Lets callers ask about the subjects of every tenant, and not only of their own.
    ///
    /// Give the permission to a global role alone, or one tenant could learn about another.
    pub fn across_tenants(mut self) -> Self {
        self.settings.across_tenants = true;
        self
    }

    /// Leaves the reasons out of a batch's negative decisions. Errors and a grant's terms stay.
    pub fn brief_batches(mut self) -> Self {
        self.settings.brief_batches = true;
        self
    }
}

impl<V: Policy, State> fmt::Debug for Pdp<V, State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pdp").field("permission", &self.settings.permission).finish_non_exhaustive()
    }
}

fn entity<Properties: DeserializeOwned, Context: DeserializeOwned>(
    named: Named<'_>,
) -> Result<Entity<Properties, Context>, Box<Problem>> {
    Ok(Entity {
        id: named.id.to_owned(),
        properties: parse(named.properties, &format!("{}.properties", named.part))?,
        context: parse(named.context, "context")?,
    })
}

/// Checks that the caller may use the decision point. An anonymous caller is refused even if the
/// permission is for `anyone()`.
fn admit<P: Permission<Input = ()>>(
    permdock: &PermDock<P::Policy>,
    caller: &Subject<P::Policy>,
    adapter: &'static str,
) -> Result<(), Box<Problem>> {
    let challenge = &permdock.shared.http.challenge;
    if caller.principal().is_none() {
        return Err(problems::unauthenticated(challenge));
    }
    let mut call = permdock.call::<P>(caller);
    call.input = Some(&());
    let evaluation = Evaluation::of(call);
    match evaluation.outcome {
        Outcome::Granted => Ok(()),
        Outcome::Denied => Err(problems::refusal(&permdock.deny(&evaluation, adapter), challenge)),
        Outcome::ApprovalRequired => Err(problems::forbidden(&format!(
            "{} needs approval, which these endpoints never ask for.",
            P::KEY
        ))),
    }
}
