//! All that a request for approval needs to know of a call.

use std::collections::BTreeMap;

use serde_json::Value;

use super::binding::{Arguments, Binding};
use super::part::Part;
use super::signers::{Signers, sorted};
use super::terms::{Approvers, Escalation, Requirement, Stage, combine};
use super::token::Token;
use crate::canonical::{Bindable, Unbindable};
use crate::eval::activation::asked;
use crate::eval::call::Call;
use crate::eval::evaluation::Evaluation;
use crate::eval::tenant_rules::tenant_of;
use crate::eval::walk::Outcome;
use crate::subject::actor::Actor;
use crate::subject::identity::Identity;
use crate::table::roles::RoleInfo;
use crate::table::rule::{ApprovalStage, Clause};
use crate::table::shape::has_input;
use crate::table::vocabulary::{Permission, Policy, Resource};

/// A call that needs approval, by name and with its terms combined.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// Binds the approval to this call.
    pub token: Token,
    /// The digest of the call without the row's state or the rules.
    pub call: Token,
    /// The digest of the row's version and the shown fields.
    pub state: Token,
    /// The permission's key.
    pub permission: &'static str,
    /// Its OAuth scope.
    pub scope: &'static str,
    /// Its resource's wire name.
    pub resource: &'static str,
    /// The row's id.
    pub row: Option<String>,
    /// The tenant that the request belongs to.
    pub tenant: Option<String>,
    /// The team that the row or the input belongs to.
    pub team: Option<String>,
    /// On whose authority the call is made.
    pub principal: Identity,
    /// The agent that makes it, if any.
    pub actor: Option<Actor>,
    /// Who must sign.
    pub approvers: Approvers,
    /// Seconds that the request may stay open.
    pub ttl: u32,
    /// Seconds after the approval within which it must be used.
    pub use_within: Option<u32>,
    /// Whether the approval may be used after the `ttl`. That needs a `use_within` on every
    /// approval that applies.
    pub extends: bool,
    /// The row's version, if a new one voids the approval.
    pub version: Option<String>,
    /// The row's version as an integer, if it is one, to tell which of two requests saw the newer
    /// row.
    pub row_order: Option<i128>,
    /// The whole value of each shown field.
    pub summary: BTreeMap<String, Value>,
    /// The call's arguments.
    pub carried: Carried,
    /// Each check of a call that has several. The fields above are then those of the first that
    /// needs approval.
    pub parts: Vec<Part>,
}

/// A copy of a call's [`Arguments`], for working out which of them approvers are not shown. It is
/// never stored.
#[derive(Clone)]
pub struct Carried {
    /// The path and query that an HTTP call was sent to.
    pub address: Option<String>,
    /// The declared input in canonical form, as it was sent.
    pub sent_input: Option<Vec<u8>>,
    /// The same as its type serialises it, without the members that the type ignores.
    pub typed_input: Option<Vec<u8>>,
    /// Whatever else the handler could read, as names and values.
    pub extras: Vec<(String, Vec<u8>)>,
    /// Whether the arguments hold a secret that approvers are not shown.
    pub has_secret: bool,
    /// Whether the input is a gate's `GatedCall`.
    pub is_gated: bool,
}

impl Carried {
    pub(super) fn of<P: Permission>(input: Option<&P::Input>, arguments: Arguments<'_>) -> Self {
        let typed_input = input.filter(|_| has_input::<P>()).map(|input| {
            let mut json = Vec::new();
            // The token binds the input as it was sent, so failing to serialise it again is no
            // error.
            input.write_canonical(&mut json).map_or_else(|_| b"null".to_vec(), |()| json)
        });
        Self {
            address: arguments.address.map(str::to_owned),
            sent_input: arguments.input.map(<[u8]>::to_vec),
            typed_input,
            extras: arguments.extras.to_vec(),
            has_secret: arguments.has_secret,
            is_gated: arguments.is_gated,
        }
    }

    /// The value of the extra with this name.
    pub fn extra(&self, name: &str) -> Option<&[u8]> {
        self.extras.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_slice())
    }

    /// The same, if it is UTF-8.
    pub fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.extra(name)?).ok()
    }
}

/// Prints none of it, since it may hold secrets.
impl std::fmt::Debug for Carried {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Carried").finish_non_exhaustive()
    }
}

/// Why a call that needed approval cannot be put to anyone.
#[derive(Debug, thiserror::Error)]
pub enum Unproposable {
    #[error("its arguments or shown fields cannot be serialised: {0}")]
    Unbindable(#[from] Unbindable),
    #[error("the call was not decided to need approval")]
    NotAsked,
}

impl<P: Permission> Call<'_, P> {
    /// The tenant that a call's request and events belong to. For support access, that is the tenant
    /// whose consent is asked.
    pub fn concerned_tenant(self) -> Option<String> {
        asked(self).and_then(|asked| asked.activation.tenant.clone()).or_else(|| tenant_of(self))
    }
}

impl<P: Permission> Evaluation<'_, P> {
    /// Describes the request for approval that a decided call needs. It fails if the call needs none,
    /// or if a value that the token binds cannot be serialised.
    pub fn propose(&self, arguments: Arguments<'_>) -> Result<Proposal, Unproposable> {
        let (call, mut binding) = (self.call, Binding::of(self, arguments));
        if let Some(failure) = binding.take_failure() {
            return Err(failure.into());
        }
        let (Outcome::ApprovalRequired, Some(principal)) = (self.outcome, call.subject.identity())
        else {
            return Err(Unproposable::NotAsked);
        };
        let row = call.row.map(P::Resource::names).unwrap_or_default();
        let terms = Terms::of(&[&binding], P::Policy::ROLES, P::Policy::WINDOW, &principal);
        let version = row.version.map(ToString::to_string);
        let (call_digest, state) = binding.parts();
        Ok(Proposal {
            token: binding.token(),
            call: call_digest,
            state,
            permission: P::KEY,
            scope: P::SCOPE,
            resource: P::Resource::INFO.name,
            row: row.id.map(|id| id.to_string()),
            tenant: call.concerned_tenant(),
            team: call.place().team.map(ToString::to_string),
            actor: call.subject.actor().cloned(),
            approvers: terms.approvers,
            use_within: terms.use_within,
            extends: terms.extends,
            row_order: version.as_ref().and_then(|version| version.parse().ok()),
            version: version.filter(|_| binding.deciding.is_versioned()),
            ttl: terms.ttl,
            summary: binding.deciding.summary(),
            carried: Carried::of::<P>(call.input, arguments),
            principal,
            parts: Vec::new(),
        })
    }
}

/// The fields of a [`Proposal`] that follow from the rules that ask. They are worked out apart, in
/// code that is compiled once and not for each permission.
pub(super) struct Terms {
    pub(super) approvers: Approvers,
    pub(super) ttl: u32,
    pub(super) use_within: Option<u32>,
    pub(super) extends: bool,
}

impl Terms {
    /// The strictest terms of these bindings.
    pub(super) fn of(
        bindings: &[&Binding],
        roles: &[RoleInfo],
        window: u32,
        requester: &Identity,
    ) -> Self {
        let approvals = || bindings.iter().flat_map(|binding| binding.deciding.approvals());
        let has_tenant_rules = bindings.iter().any(|binding| !binding.tenant_rules.is_empty());
        let issuer = requester.issuer.as_deref();
        let required = bindings.iter().flat_map(|binding| requirements(binding, roles, issuer));
        Self {
            approvers: Approvers {
                stages: combine(required.collect()),
                distinct: has_tenant_rules || approvals().any(|approval| approval.distinct),
                except: sorted(bindings.iter().flat_map(|it| &it.deciding.except).cloned()),
            },
            ttl: approvals().filter_map(|terms| terms.ttl).fold(window, u32::min),
            use_within: approvals().filter_map(|terms| terms.use_within).min(),
            extends: !has_tenant_rules && approvals().all(|terms| terms.use_within.is_some()),
        }
    }
}

/// `issuer` is the requester's, for named users that state none.
pub(super) fn requirements(
    binding: &Binding,
    roles: &[RoleInfo],
    issuer: Option<&str>,
) -> Vec<Requirement> {
    let any_of = |clauses: &[Clause]| {
        sorted(clauses.iter().map(|clause| Signers::named(clause, roles, issuer)))
    };
    let stage = |stage: &ApprovalStage| Stage {
        by: any_of(stage.by),
        quorum: stage.quorum,
        after: Vec::new(),
        escalations: sorted(
            stage.escalations.iter().map(|&(after, to)| Escalation { after, to: any_of(to) }),
        ),
        row: None,
    };
    let compiled = binding.deciding.approvals().map(|approval| Requirement {
        any_order: !approval.sequential,
        stages: approval.stages.iter().map(stage).collect(),
    });
    let set_by_tenant = binding.tenant_rules.iter().map(|rule| {
        let roles = rule.by.iter().chain(&rule.by_custom_roles);
        let mut by =
            sorted(roles.map(|role| Signers { roles: vec![role.clone()], ..Signers::default() }));
        if by.is_empty() {
            by.push(Signers::default());
        }
        Requirement {
            any_order: true,
            stages: vec![Stage {
                by,
                quorum: rule.quorum,
                after: Vec::new(),
                escalations: Vec::new(),
                row: None,
            }],
        }
    });
    compiled.chain(set_by_tenant).collect()
}
