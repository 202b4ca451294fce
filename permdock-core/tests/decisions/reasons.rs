//! Every reason can be produced, and the manual lists them all.

use permdock_approvals::relations::{Holder, MemoryRelations};
use permdock_approvals::{MemoryStore, PermDock, Refusal, Timestamp};
use permdock_core::prelude::*;
use permdock_core::{Denial, Permission};
use serde_json::json;

use crate::support::{json, second};

pub struct Person {
    id: &'static str,
    org: &'static str,
    roles: Vec<&'static str>,
    plan: &'static str,
}

pub struct File {
    id: u32,
    org: &'static str,
    revision: usize,
}

define_permissions! {
    principal: Person { id: id, tenant: org, roles: roles, plans: plan },
    roles: [Clerk],
    plans: [Pro],
    file: File {
        id: id,
        tenant: org,
        version: revision,
        actions: [Read, Burn, Edit, Lock, Crash, Peek, Export, Sign, Force, Print, Open, Send],
        links: [parent: file],
        relations: [Viewer = stored | parent.Viewer],
    },
}

#[policy]
fn files() {
    allow([file::Read, file::Lock]).to(Role::Clerk);
    allow(file::Edit).to(Role::Clerk).when(|file, _| file.revision > 5);
    deny(file::Lock).when(|file, _| file.id == 1);
    allow(file::Crash).to(Role::Clerk).when(|file, user| user.roles[file.revision].is_empty());
    allow(file::Peek).to(Role::Clerk).valid_until("2001-01-01T00:00:00Z");
    allow(file::Export).to(plan(Plan::Pro));
    allow(file::Sign).to(assurance(amr("mfa")));
    break_glass(file::Force).to(Role::Clerk).purposes("fire");
    allow(file::Print).to(Role::Clerk).limit(quota(1, "1h"));
    allow(file::Open).to(relation(file::Viewer));
    allow(file::Send).to(Role::Clerk).approval(human().stale_on(ResourceChange));
}

const FILE: File = File { id: 1, org: "acme", revision: 1 };

fn person(id: &'static str, roles: &[&'static str]) -> Subject {
    Subject::new(Person { id, org: "acme", roles: roles.to_vec(), plan: "" })
}

fn clerk() -> Subject {
    person("ann", &["clerk"])
}

fn member(membership: Membership) -> Subject {
    person("ann", &[]).with_memberships([membership.roles(["clerk"])])
}

fn pure<P: Permission>(subject: Subject, _: P) -> Vec<Denial> {
    subject.decide_by_key(P::KEY, &FILE).denials().to_vec()
}

fn refused<T: std::fmt::Debug>(result: Result<T, Refusal>) -> Vec<Denial> {
    let Err(Refusal::Denied(denied)) = result else { panic!("{result:?}") };
    denied.denials
}

/// The match is exhaustive, so a new reason does not compile without its case.
async fn provoke(reason: Reason) -> Vec<Denial> {
    let relations = MemoryRelations::new();
    relations.insert("file", 1, "parent", Holder::id(2));
    relations.insert("file", 2, "parent", Holder::id(1));
    let builder = PermDock::builder().clock(|| Timestamp::UNIX_EPOCH).relations(relations);
    let (permdock, ann) = (builder.store(MemoryStore::new()).build().unwrap(), clerk());
    let Err(Refusal::ApprovalRequired(request)) = permdock.enforce(&ann, file::Send, &FILE).await
    else {
        panic!("sending needs approval");
    };
    let acme = Membership::of("acme");
    match reason {
        Reason::NoGrant => pure(ann, file::Burn),
        Reason::Condition => pure(ann, file::Edit),
        Reason::Deny => pure(ann, file::Lock),
        Reason::ClosureError => pure(ann, file::Crash),
        Reason::Anonymous => pure(Subject::anonymous(), file::Read),
        Reason::NotDelegated => pure(ann.with_scopes(["file:edit"]), file::Read),
        Reason::NoDelegation => pure(ann.with_actor(Actor::agent("bot")), file::Read),
        Reason::UnknownRole => pure(person("ann", &["root"]), file::Read),
        Reason::TenantMismatch => {
            ann.decide(file::Read, &File { org: "globex", ..FILE }).report().denials().to_vec()
        }
        Reason::NoMembership => pure(member(Membership::of("globex")), file::Read),
        Reason::Scope => pure(member(acme.row(file::All, 2)), file::Read),
        Reason::ExpiredMembership => pure(member(acme.until(second(1))), file::Read),
        Reason::ActorRequired => {
            let support = json!({ "tenant": "acme", "roles": [], "via": "support" });
            pure(member(serde_json::from_value(support).unwrap()), file::Read)
        }
        Reason::InactiveGrant => pure(ann, file::Peek),
        Reason::NotEntitled => pure(ann, file::Export),
        Reason::InsufficientUserAuthentication => pure(ann, file::Sign),
        Reason::Purpose => pure(ann.break_glass("fun", "bored"), file::Force),
        Reason::ReasonRequired => pure(ann.break_glass("fire", ""), file::Force),
        Reason::Limit => {
            permdock.enforce(&ann, file::Print, &FILE).await.unwrap();
            refused(permdock.enforce(&ann, file::Print, &FILE).await)
        }
        Reason::LimitUnavailable => pure(ann, file::Print),
        Reason::RelationDepth => {
            refused(permdock.enforce(&person("ann", &[]), file::Open, &FILE).await)
        }
        Reason::RelationUnavailable => pure(person("ann", &[]), file::Open),
        Reason::Validation => ann.decide_by_key("file.read", &()).denials().to_vec(),
        Reason::Approval => refused(permdock.resume(&ann, file::Send, &FILE, request.token).await),
        Reason::StaleApproval => {
            permdock.approve(&person("bob", &[]).human(), request.id, None).await.unwrap();
            refused(
                permdock
                    .resume(&ann, file::Send, &File { revision: 2, ..FILE }, request.token)
                    .await,
            )
        }
    }
}

#[tokio::test]
async fn each_reason_is_the_whole_answer_to_some_call() {
    for &reason in Reason::ALL {
        let reasons: Vec<_> = provoke(reason).await.iter().map(|denial| denial.reason).collect();
        assert_eq!(reasons, [reason]);
        assert_eq!(json(reason), reason.to_string());
    }
}

#[test]
fn the_manual_lists_each_reason_and_no_other() {
    let page = include_str!("../../../docs/decisions.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Reasons")).unwrap();
    let listed: Vec<_> =
        section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(listed, Reason::ALL.iter().map(|reason| reason.as_str()).collect::<Vec<_>>());
}
