//! Bans that a source cannot report, or that were stored under a wrong name.

use permdock_approvals::relations::{Holder, Lookup, MemoryRelations, RelationSource, async_trait};
use permdock_approvals::{BoxError, ConfigError, PermDock, Refusal};
use permdock_core::Identity;
use permdock_core::prelude::*;

struct User {
    id: &'static str,
}

struct Node {
    id: u32,
    parent: Option<u32>,
}

struct Team {
    id: u32,
    lead: &'static str,
}

define_permissions! {
    principal: User { id: id },
    team: Team { id: id, relations: [Member, Lead = row.lead] },
    folder: Node {
        id: id,
        links: [parent: folder = row.parent],
        relations: [Banned = stored | parent.Banned],
    },
    doc: Node {
        id: id,
        actions: [Read],
        links: [home: folder = row.parent],
        relations: [Banned = stored | home.Banned, Shunned = Banned],
    },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated());
    deny(doc::Read).to(relation(doc::Shunned));
}

/// Says nothing of what it answers.
struct Silent(MemoryRelations);

#[async_trait]
impl RelationSource for Silent {
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        self.0.holders(principal, lookups).await
    }
}

fn build(source: impl RelationSource) -> Result<PermDock<All>, ConfigError> {
    PermDock::builder().relations(source).build()
}

/// Folder 2 is inside folder 3.
fn nested() -> MemoryRelations {
    let relations = MemoryRelations::new();
    relations.insert("folder", 2, "parent", Holder::id(3));
    relations
}

/// What becomes of ann's read of a document in folder 2.
async fn read(permdock: &PermDock<All>, id: u32) -> String {
    let (ann, row) = (Subject::new(User { id: "ann" }), Node { id, parent: Some(2) });
    match permdock.enforce(&ann, doc::Read, &row).await {
        Ok(_) => "granted".to_owned(),
        Err(Refusal::Unavailable(outage)) => outage.to_string(),
        Err(_) => "denied".to_owned(),
    }
}

#[test]
fn a_field_that_the_source_does_not_answer_fails_at_start_up() {
    for built in [build(Silent(nested())), build(MemoryRelations::new())] {
        let error = built.unwrap_err().to_string();
        assert!(error.contains("the link `parent` of `folder`"), "{error}");
    }
}

#[tokio::test]
async fn a_ban_on_a_grandparent_holds_once_the_source_answers_the_field() {
    let relations = MemoryRelations::new().with_field("folder", "parent");
    let permdock = build(relations.clone()).unwrap();
    relations.insert("folder", 2, "parent", Holder::id(3));
    relations.relate(team::Member, 5, Holder::id("ann"));
    let members = Holder::related(team::Member, 5);
    relations.relate(folder::Banned, 3, members.clone());
    assert_eq!(read(&permdock, 1).await, "denied");
    relations.unrelate(folder::Banned, 3, &members);
    assert_eq!(read(&permdock, 1).await, "granted");
}

#[tokio::test]
async fn a_group_that_the_source_cannot_follow_is_an_outage() {
    let relations = nested();
    relations.insert("doc", 1, "banned", Holder::group("team", 5, "lead"));
    let said = read(&build(relations).unwrap(), 1).await;
    assert!(said.contains("the relation `lead` of `team`"), "{said}");
}

#[test]
fn a_name_that_no_lookup_reads_fails_at_start_up() {
    for (resource, name) in [("doc", "baned"), ("docs", "banned"), ("doc", "shunned")] {
        let relations = nested();
        relations.insert(resource, 1, name, Holder::id("ann"));
        let error = build(relations).unwrap_err().to_string();
        assert!(error.contains(&format!("{name:?} of {resource:?}")), "{error}");
    }
}

#[tokio::test]
async fn a_later_misspelling_stops_the_checks_of_that_row() {
    let relations = nested();
    let permdock = build(relations.clone()).unwrap();
    relations.insert("doc", 1, "baned", Holder::id("ann"));
    assert!(read(&permdock, 1).await.contains("\"baned\" of \"doc\""));
    assert_eq!(read(&permdock, 4).await, "granted");

    relations.remove("doc", 1, "baned", &Holder::id("ann"));
    assert_eq!(read(&permdock, 1).await, "granted");
    relations.remove("doc", 4, "baned", &Holder::id("ann"));
    assert!(read(&permdock, 4).await.contains("\"baned\" of \"doc\""));
}

#[tokio::test]
async fn a_misspelling_is_also_found_behind_a_source_of_the_apps() {
    let world = crate::relations::world::World::new();
    world.tuples.insert("doc", 1, "blokced", Holder::id("ann"));
    let (ann, row) = (crate::relations::world::user("ann"), crate::relations::world::doc(1));
    let refusal = world.permdock.enforce(&ann, crate::relations::world::doc::Export, &row).await;
    assert!(matches!(refusal, Err(Refusal::Unavailable(_))), "{refusal:?}");
}
