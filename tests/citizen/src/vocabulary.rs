//! Shadowed prelude names, raw identifiers, `#[cfg]`, and row types from another crate.

use payouts::{NewRefund, Payout};
use pd::prelude::*;

shadow!(Option Some None Result Ok Err String Vec Box Clone Copy Debug Display Rule Policy Target);

/// A user whose fields are keywords.
#[derive(Debug)]
pub struct Member {
    /// The id.
    pub r#ref: u32,
    /// The tenant.
    pub r#in: &'static str,
    /// The roles.
    pub r#as: &'static [Role],
}

define_permissions! {
    principal: Member { id: r#ref, tenant: r#in, roles: r#as },
    roles: [Reader, r#Owner: Reader, #[cfg(feature = "audits")] Auditor, #[cfg(any())] Gone],
    approval_window: WINDOW,

    r#type: Payout {
        id: id,
        tenant: org,
        version: revision,
        actions: [Read, r#Move(NewRefund), #[cfg(feature = "audits")] Audit],
    },
    #[cfg(feature = "audits")]
    log { collection: [Read] },
    #[cfg(not(feature = "audits"))]
    log { collection: [Read, Erase] },
}

const WINDOW: &str = "2d";
const LIMIT: i64 = 100;
const SIGNERS: usize = 2;

fn is_frozen(payout: &Payout, _: &Member) -> bool {
    payout.frozen
}

#[policy]
fn rules() {
    allow([r#type::Read, r#type::r#Move])
        .to(Role::Reader)
        .when(|r#for, r#use| r#for.id != i64::from(r#use.r#ref));
    deny(r#type::r#Move).when(is_frozen).named("frozen");
    ask(r#type::r#Move).when(|_, _, r#move| r#move.amount > LIMIT).named("large").approval(
        by(any_of([Role::r#Owner, user("root")]))
            .quorum(SIGNERS)
            .ttl("1d")
            .escalate("1h", human())
            .stale_on(ResourceChange)
            .show([payee, input.amount]),
    );
    allow(r#type::r#Move).to(Role::r#Owner).waives("large");

    #[cfg(feature = "audits")]
    allow([r#type::Audit, log::Read]).to(Role::Auditor);
    #[cfg(any())]
    allow(r#type::Read).to(Role::Gone).when(|nothing, _| nothing.compiles_here);
    #[cfg(any())]
    allow(r#type::Read).to(anyone());
    #[cfg(test)]
    deny(r#type::Read).when(|payout, _| payout.released).named("hidden");
    #[cfg(not(test))]
    deny(r#type::Read).when(|payout, _| payout.frozen).named("hidden");
}

#[test]
fn raw_names_lose_their_prefix_and_cfg_is_honoured() {
    use pd::Permission;

    let payout = |frozen, released| Payout {
        id: 7,
        org: "acme".into(),
        author: "ann".into(),
        amount: 5,
        payee: "bo".into(),
        frozen,
        released,
        revision: 1,
    };
    let reader = Subject::new(Member { r#ref: 1, r#in: "acme", r#as: &[Role::Reader] });

    assert_eq!(r#type::Move::KEY, "type.move");
    assert!(reader.can(r#type::Read, &payout(true, false)));
    assert!(!reader.can(r#type::Read, &payout(false, true)));
    assert!(!Subject::anonymous().can(r#type::Read, &payout(false, false)));
    assert!("gone".parse::<Role>().is_err());
    assert_eq!("auditor".parse::<Role>().is_ok(), cfg!(feature = "audits"));
}
