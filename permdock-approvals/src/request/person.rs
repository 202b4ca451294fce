//! The facts about someone who reads or answers a request.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;

use jiff::Timestamp;
use permdock_core::engine::{HeldRoles, Place, RowId, custom_roles, holds_permission};
use permdock_core::{
    Actor, Assurance, Identity, NamedRelation, NamedRow, Policy, Signers, Subject,
};

use super::model::{Request, ResourceRef};

/// The scope that a caller with limited scopes needs to answer requests, so that a token issued for
/// something else, such as reading, cannot.
pub(crate) const ANSWER_SCOPE: &str = "approvals:answer";

/// What is known of a subject in relation to one request, without the app's types.
pub(crate) struct Person {
    pub(crate) identity: Identity,
    pub(super) actor: Option<Actor>,
    pub(super) human: bool,
    pub(super) may_answer: bool,
    /// Whether the handle bars everyone from answering their own request, whatever its terms say.
    pub(crate) distinct: bool,
    /// The relations that the request names as approvers, and that this person has, each with
    /// the row of its stage.
    pub(crate) relations: HashSet<(Option<NamedRow>, NamedRelation)>,
    /// Their roles, including inherited and custom ones.
    roles: Vec<Cow<'static, str>>,
    permissions: Vec<String>,
    assurance: Assurance,
    member: bool,
    multi_tenant: bool,
}

/// A key for one person. It includes the issuer, since two issuers may use the same id.
pub(crate) fn key(identity: &Identity) -> String {
    serde_json::json!([identity.issuer, identity.id]).to_string()
}

impl Person {
    pub(crate) fn of<V: Policy>(
        subject: &Subject<V>,
        request: &Request,
        now: Timestamp,
    ) -> Option<Self> {
        let in_place = |(row, team): (&ResourceRef, Option<&String>)| {
            let place = Place {
                team: team.map(|team| team as &dyn Display),
                row: row.id.as_ref().map(|id| (row.kind.as_str(), RowId::One(id))),
                now: now.as_second(),
                assignable: None,
                members_only: true,
                activating: false,
            };
            let held = HeldRoles::of(subject, place);
            let declared = V::ROLES.iter().map(|role| role.name).filter(|role| held.holds(role));
            let custom = custom_roles(subject, place).into_iter().map(Cow::Owned);
            (held.member, Vec::from_iter(declared.map(Cow::Borrowed).chain(custom)))
        };
        let (member, roles) =
            request.places().into_iter().map(in_place).reduce(|(member, mut roles), there| {
                roles.retain(|role| there.1.contains(role));
                (member && there.0, roles)
            })?;
        let permissions = request.signers().flat_map(|signers| &signers.permissions);
        Some(Self {
            identity: subject.identity()?,
            actor: subject.actor().cloned(),
            human: subject.is_human(),
            may_answer: subject.undelegated(ANSWER_SCOPE, false).is_none(),
            distinct: false,
            relations: HashSet::new(),
            roles,
            permissions: permissions
                .filter(|key| holds_permission(subject, key, now.as_second()))
                .cloned()
                .collect(),
            assurance: subject.assurance().cloned().unwrap_or_default(),
            member,
            multi_tenant: V::MULTI_TENANT,
        })
    }

    pub(super) fn is(&self, id: &str, issuer: Option<&str>) -> bool {
        self.identity.id == id && self.identity.issuer.as_deref() == issuer
    }

    pub(super) fn is_principal_of(&self, request: &Request) -> bool {
        let principal = &request.subject.principal;
        self.is(&principal.id, principal.issuer.as_deref())
    }

    /// Whether they asked for it, and someone else must answer.
    pub(crate) fn is_barred_as_principal(&self, request: &Request) -> bool {
        (request.approvers.distinct || request.bookkeeping.always_distinct || self.distinct)
            && self.is_principal_of(request)
    }

    /// The request as this person may see it. Only its requester gets the token of a call that
    /// holds a secret.
    pub(crate) fn copy_of(&self, request: Request) -> Request {
        if self.made(&request) { request } else { request.for_others() }
    }

    /// Whether they count as its requester. A principal does for all its requests in the active
    /// tenant, and an agent only for those made through it.
    pub(crate) fn made(&self, request: &Request) -> bool {
        self.is_principal_of(request)
            && self.identity.tenant == request.subject.principal.tenant
            && (self.actor.is_none() || self.actor == request.subject.actor)
    }

    pub(crate) fn is_member_for(&self, request: &Request) -> bool {
        self.member && self.identity.tenant.as_deref() == request.tenant()
    }

    /// Whether they fit any of `signers`, in a stage for this `row`. Demands on how they signed in are checked at `now`, and
    /// skipped without it.
    pub(super) fn fits_any(
        &self,
        signers: &[Signers],
        row: Option<&NamedRow>,
        request: &Request,
        now: Option<Timestamp>,
    ) -> bool {
        // In a multi-tenant app, people without a tenant have nothing to do with each other, so
        // `human()` alone does not let one of them answer another's request.
        let strangers =
            self.multi_tenant && request.tenant().is_none() && !self.is_principal_of(request);
        signers.iter().any(|signers| {
            let signed_in = |now: Timestamp| {
                signers.assurance.iter().all(|terms| {
                    self.assurance.meets(&terms.acr, &terms.amr, terms.max_age, now.as_second())
                })
            };
            !(strangers && signers.is_anybody())
                && signers.roles.iter().all(|role| self.roles.contains(&role.into()))
                && signers.users.iter().all(|user| self.is(&user.id, user.issuer.as_deref()))
                && signers.permissions.iter().all(|key| self.permissions.contains(key))
                && signers
                    .relations
                    .iter()
                    .all(|relation| self.relations.contains(&(row.cloned(), relation.clone())))
                && now.is_none_or(signed_in)
        })
    }
}
