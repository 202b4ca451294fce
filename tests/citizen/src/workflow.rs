//! Stages, approvers, a tenant's rules and quotas, among shadowed names and raw identifiers.

use pd::prelude::*;

shadow!(Option Some None Result Ok Err String Vec Box Clone Copy Debug Display Rule Policy Target);
shadow!(Approval ApprovalStage Checked Demand Field Ids Iterator OneId User Values);

#[derive(Debug)]
struct Member {
    r#ref: u32,
    r#as: &'static [Role],
}

#[derive(Debug)]
struct Claim {
    r#ref: u32,
    r#for: u32,
    r#else: std::option::Option<u32>,
    r#use: std::vec::Vec<u32>,
    r#in: u8,
    r#final: u64,
}

const ANN: &str = "1";
const PAIR: u8 = 2;
const SOON: &str = "10m";

define_permissions! {
    principal: Member { id: r#ref, roles: r#as },
    roles: [Clerk, r#Lead, Finance],
    r#box { relations: [r#Keeper] },
    claim: Claim {
        id: r#ref,
        actions: [
            #[tenant_rules(r#final, r#in)]
            Pay,
            Void,
            Export,
            Print,
            #[cfg(any())]
            #[tenant_rules(nothing)]
            Burn,
        ],
        collection: [r#Sign, Close],
        links: [r#in: r#box = row.r#in],
        relations: [r#Author = row.r#for],
    },
}

#[policy]
fn rules() {
    allow(claim::r#Sign).to(Role::Finance);
    allow(claim::Pay).to(Role::Clerk).approval(
        sequential([
            by(relation(r#box::r#Keeper).through([r#in])).escalate(SOON, user(ANN).issuer("hq")),
            by(all_of([holder(claim::r#Sign), assurance(amr("mfa"))])).quorum(PAIR),
        ])
        .escalate("20m", Role::r#Lead)
        .except(|r#ref| [r#ref.r#for, r#ref.r#else, r#ref.r#use])
        .use_within(SOON),
    );
    allow(claim::Void)
        .to(Role::Clerk)
        .when(|claim, _| claim.r#final < 100)
        .approval(all([by(relation(claim::r#Author)), human()]).except(|claim| claim.r#else));
    // A permission's own holders may sign for it.
    allow(claim::Close).to(Role::r#Lead);
    ask(claim::Close).to(Role::Clerk).approval(by(holder(claim::Close)));
    #[cfg(any())]
    allow(claim::Burn).to(Role::Clerk).approval(all([by(holder(claim::Gone)).quorum(0)]));

    // No call needs two of these quotas, so their windows and owners may differ.
    deny(claim::Export).when(|claim, _| claim.r#final > 100).named("large");
    allow(claim::Export).to(Role::Clerk).limit(quota(1, "1h"));
    allow(claim::Export).to(Role::r#Lead).limit(quota(10, "1d").per_tenant());
    allow(claim::Export).to(Role::Finance);
    break_glass(claim::Export)
        .to(Role::Clerk)
        .purposes("audit")
        .lifts("large")
        .limit(quota(1, "7d"));
    allow(claim::Print).to(Role::Clerk).fields([r#for]).limit(quota(1, "1h"));
    allow(claim::Print).to(Role::r#Lead).fields([r#for, r#final]).limit(quota(10, "1d"));
}

#[test]
fn stages_hold_a_call_and_a_trace_keeps_the_spacing() {
    let clerk = Subject::new(Member { r#ref: 2, r#as: &[Role::Clerk] });
    let claim =
        Claim { r#ref: 1, r#for: 3, r#else: 4.into(), r#use: [5].into(), r#in: 1, r#final: 9 };

    assert!(matches!(clerk.decide(claim::Void, &claim), Decision::ApprovalRequired(_)));
    let trace = clerk.explain(claim::Void, &claim).to_string();
    assert!(trace.contains("when |claim, _| claim.r#final < 100"), "{trace}");
}
