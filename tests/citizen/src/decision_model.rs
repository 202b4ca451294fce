//! Plans, context, relations, marks and a rule's terms, among shadowed names and raw identifiers.

use pd::prelude::*;

shadow!(Option Some None Result Ok Err String Vec Box Clone Copy Debug Display Rule Policy Target);
shadow!(Activation Demand Duty Glass Graph Kind Limit Relation Validity Infallible);

#[derive(Debug)]
struct Member {
    r#ref: u32,
    r#in: &'static str,
    r#as: &'static [Role],
    r#pub: &'static [Role],
    r#use: Plan,
}

#[derive(Debug)]
struct Origin {
    r#extern: bool,
}

#[derive(Debug)]
struct Note {
    r#ref: u32,
    r#in: &'static str,
    r#for: std::option::Option<u32>,
    r#mod: std::option::Option<u8>,
    r#type: &'static str,
}

const A_WHILE: &str = "1h";
const CALLS: u64 = 100;
const EMERGENCY: &str = "emergency";
const LAUNCH: &str = "2020-01-01T00:00:00Z";
const MFA: &str = "mfa";
const PRO: Plan = Plan::r#Pro;
const SEALED: &str = "sealed";
const WATERMARK: &str = "watermark";

define_permissions! {
    principal: Member { id: r#ref, tenant: r#in, roles: r#as, global_roles: r#pub, plans: r#use },
    roles: [#[cfg(any())] Gone, r#Reader, Owner: r#Reader],
    global_roles: [Staff],
    plans: [Free, #[cfg(any())] Gone, #[cfg(feature = "audits")] Audited: Free, r#Pro: Free],
    context: Origin,

    r#mod { relations: [r#Member] },
    #[hidden]
    r#type: Note {
        id: r#ref,
        tenant: r#in,
        team: r#mod,
        actions: [
            #[read_only]
            #[assignable(r#Reader)]
            Read,
            Print,
            Share,
            #[cfg(any())]
            #[assignable(Gone)]
            Burn,
        ],
        links: [r#in: r#mod = row.r#mod, r#super_note: r#type],
        relations: [
            r#Author = row.r#for,
            /// Whoever may look.
            #[name = "looker"]
            Viewer = stored | r#Author | r#in.r#Member | super_note.Viewer,
        ],
    },
    // A resource may have the name of a key.
    plans {
        collection: [
            #[activates(Owner, A_WHILE)]
            Rise,
            #[support(r#Reader, A_WHILE)]
            Visit,
            #[cfg(any())]
            #[support(Gone, "never")]
            Haunt,
        ],
    },
    #[cfg(any())]
    draft: Nothing { id: id, tenant: none, relations: [Author = row.author] },
}

#[policy]
fn rules() {
    allow(r#type::Read).to(relation(r#type::r#Author)).valid_from(LAUNCH).fields([r#type, r#for]);
    allow(r#type::Read)
        .to(all_of([Role::r#Reader, plan(PRO)]))
        .when(|_, _, _, r#where| !r#where.r#extern)
        .obligations([notify(), WATERMARK, ("stamp", [CALLS, 2])]);
    deny(r#type::Read).when(|note, _| note.r#type == SEALED).named(SEALED);
    break_glass(r#type::Read)
        .to(Role::Owner)
        .purposes(EMERGENCY)
        .lifts([SEALED])
        .obligations(review());

    allow([r#type::Print, r#type::Share])
        .to(all_of([relation(r#type::Viewer), assurance(acr(["gold"]).amr(MFA).max_age(A_WHILE))]))
        .valid_until("2999-01-01T00:00:00+01:00")
        .limit(quota(CALLS, A_WHILE).soft().alert_at(CALLS / 2).per_tenant());
    #[cfg(feature = "audits")]
    allow(r#type::Print).to(plan(Plan::Audited)).limit(quota(1, "1d"));
    #[cfg(any())]
    break_glass(r#type::Burn).to(plan(Plan::Gone)).purposes("a b").lifts("none").fields([nothing]);

    allow(plans::Rise).to(Role::Reader).when(|r#ref, _| r#ref.seconds.is_some());
    allow(plans::Visit).to(Role::Staff);
    ask(plans::Visit).approval(by(Role::Owner).show([justification]));
}

#[test]
fn raw_names_consts_and_cfg_keep_their_meaning() {
    let note = |r#type| Note { r#ref: 1, r#in: "acme", r#for: 7.into(), r#mod: 2.into(), r#type };
    let member =
        |r#ref, r#as, r#use| Subject::new(Member { r#ref, r#in: "acme", r#as, r#pub: &[], r#use });
    let reader =
        |plan, r#extern| member(1, &[Role::Reader], plan).with_context(Origin { r#extern });

    assert!(member(7, &[], Plan::Free).can(r#type::Read, &note("open")));
    assert!(!member(8, &[], Plan::Pro).can(r#type::Read, &note("open")));
    assert!(reader(Plan::Pro, false).can(r#type::Read, &note("open")));
    assert!(!reader(Plan::Pro, true).can(r#type::Read, &note("open")));
    assert!(!reader(Plan::Free, false).can(r#type::Read, &note("open")));

    let owner = || member(1, &[Role::Owner], Plan::Free);
    assert!(!owner().can(r#type::Read, &note(SEALED)));
    assert!(owner().break_glass(EMERGENCY, "a fire").can(r#type::Read, &note(SEALED)));

    let activation = pd::Activation::because("an audit");
    assert!(!owner().can(plans::Rise, &activation));
    assert!(owner().can(plans::Rise, &activation.lasting(std::time::Duration::from_secs(5))));

    assert_eq!(Plan::Pro.name(), "pro");
    assert!("gone".parse::<Plan>().is_err());
    assert_eq!("audited".parse::<Plan>().is_ok(), cfg!(feature = "audits"));
}
