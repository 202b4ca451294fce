//! Sources that are missing, broken or slow. Time is paused, so no test waits.

use std::time::{Duration, UNIX_EPOCH};

use permdock_approvals::relations::{Holder, Lookup, RelationSource, async_trait};
use permdock_approvals::{BoxError, MemoryStore, Outage, PermDock, Refusal};
use permdock_core::Identity;
use permdock_core::prelude::*;
use tokio::time::Instant;

use crate::relations::world::*;

const DEADLINE: Duration = Duration::from_secs(2);

type Answers = Result<Vec<Vec<Holder>>, BoxError>;

struct Scripted {
    delay: Duration,
    answer: fn(&[Lookup]) -> Answers,
}

#[async_trait]
impl RelationSource for Scripted {
    async fn holders(&self, _: &Identity, lookups: &[Lookup]) -> Answers {
        tokio::time::sleep(self.delay).await;
        (self.answer)(lookups)
    }
}

fn handle(delay: Duration, answer: fn(&[Lookup]) -> Answers) -> PermDock<All> {
    builder(Scripted { delay, answer }).deadline(DEADLINE).build().unwrap()
}

fn each(lookups: &[Lookup], holders: &[Holder]) -> Answers {
    Ok(vec![holders.to_vec(); lookups.len()])
}

fn outage<T: std::fmt::Debug>(result: Result<T, Refusal>) -> Outage {
    match result {
        Err(Refusal::Unavailable(outage)) => outage,
        other => panic!("expected an outage, got {other:?}"),
    }
}

/// Under an allow, a deny and an ask, then in both kinds of batch.
async fn outages(permdock: &PermDock<All>) -> [Outage; 5] {
    let (ann, row) = (user("ann"), doc(1));
    let checks = [Check::new(doc::Edit, &row)];
    [
        outage(permdock.enforce(&ann, doc::Edit, &row).await),
        outage(permdock.enforce(&ann, doc::Export, &row).await),
        outage(permdock.enforce(&ann, doc::Publish, &row).await),
        permdock.inform(&ann, &checks).await.unwrap_err(),
        permdock.simulate(&ann, &checks, UNIX_EPOCH).await.unwrap_err(),
    ]
}

#[tokio::test(start_paused = true)]
async fn an_error_is_an_outage() {
    let permdock = handle(Duration::ZERO, |_| Err("connection reset".into()));
    for outage in outages(&permdock).await {
        assert_eq!(outage.to_string(), "the relation source failed: connection reset");
    }
    assert!(permdock.enforce(&admin(), doc::Read, &doc(1)).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_hang_is_an_outage_at_the_deadline() {
    let permdock =
        handle(Duration::from_secs(86_400), |lookups| each(lookups, &[Holder::Everyone]));
    let start = Instant::now();
    for outage in outages(&permdock).await {
        assert!(matches!(outage, Outage::TimedOut { deadline: DEADLINE, .. }), "{outage}");
    }
    assert_eq!(start.elapsed(), 5 * DEADLINE);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_is_for_all_levels_together() {
    let permdock = handle(DEADLINE / 3, |lookups| {
        each(lookups, &[members(lookups[0].id.parse::<u32>()? + 1)])
    });
    let start = Instant::now();
    let outage = outage(permdock.enforce(&user("ann"), doc::Edit, &doc(1)).await);
    assert!(matches!(outage, Outage::TimedOut { .. }), "{outage}");
    assert_eq!(start.elapsed(), DEADLINE);
}

#[tokio::test(start_paused = true)]
async fn a_malformed_answer_is_an_outage_even_beside_a_holder() {
    fn beside_ann(lookups: &[Lookup], resource: &str, relation: &str) -> Answers {
        each(lookups, &[Holder::id("ann"), Holder::group(resource, 1, relation)])
    }
    type Flaw = (&'static str, fn(&[Lookup]) -> Answers);
    let flaws: [Flaw; 4] = [
        ("0 answers to 1 lookups", |_| Ok(Vec::new())),
        ("2 answers to 1 lookups", |_| Ok(vec![vec![Holder::Everyone]; 2])),
        ("\"member\" of \"club\"", |lookups| beside_ann(lookups, "club", "member")),
        ("\"captain\" of \"team\"", |lookups| beside_ann(lookups, "team", "captain")),
    ];
    for (flaw, answer) in flaws {
        for outage in outages(&handle(Duration::ZERO, answer)).await {
            assert!(outage.to_string().contains(flaw), "{outage}");
        }
    }
}

#[tokio::test]
async fn a_link_leads_only_to_ids() {
    for holder in [Holder::Everyone, members(1)] {
        let world = World::new();
        world.tuples.insert("doc", 1, "shortcut", holder);
        let outage = outage(world.permdock.enforce(&user("ann"), doc::Read, &doc(1)).await);
        assert!(outage.to_string().contains("the link \"shortcut\""), "{outage}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_may_name_other_principals_too() {
    let permdock =
        handle(Duration::ZERO, |lookups| each(lookups, &["ann", "Bob", "bob "].map(Holder::id)));
    assert!(permdock.enforce(&user("ann"), doc::Edit, &doc(1)).await.is_ok());
    let refusal = permdock.enforce(&user("bob"), doc::Edit, &doc(1)).await;
    assert!(matches!(refusal, Err(Refusal::Denied(_))));
}

#[test]
fn a_missing_source_fails_at_start_up() {
    let error = PermDock::<All>::builder().store(MemoryStore::new()).build().unwrap_err();
    assert!(error.to_string().contains("`.relations(…)`"), "{error}");
}

#[tokio::test]
async fn the_futures_can_move_between_threads() {
    let world = World::new();
    world.tuples.insert("doc", 1, "viewer", Holder::id("ann"));
    let task = tokio::spawn(async move {
        let (permdock, ann, row) = (world.permdock, user("ann"), doc(1));
        let checks = [Check::new(doc::Read, &row), Check::by_key("doc.read", &row)];
        let informed = permdock.inform(&ann, &checks).await.unwrap();
        let reports = permdock.simulate(&ann, &checks, UNIX_EPOCH).await.unwrap();
        let enforced = permdock.enforce(&ann, doc::Read, &row).await;
        [informed.can(doc::Read, &row), reports[1].is_granted(), enforced.is_ok()]
    });
    assert_eq!(task.await.unwrap(), [true; 3]);
}
