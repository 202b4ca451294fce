//! Many callers at once, on two instances. Spawning them also proves the futures `Send`.

use std::collections::HashSet;
use std::sync::Arc;

use permdock_approvals::{Paging, PermDock, Status};
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::requests::policy::*;
use crate::requests::world::{World, answer, approved_refund, asked, outcome};

on_every_store!(
    one_of_many_resumes_runs,
    simultaneous_signatures_all_count,
    simultaneous_clicks_of_one_person_count_once,
    an_approval_and_a_rejection_have_one_winner,
    simultaneous_asks_share_a_request,
    simultaneous_asks_respect_the_cap,
);

async fn race<F>(
    world: &World,
    callers: u32,
    call: impl Fn(PermDock<All>, u32) -> F,
) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let instance = async || world.instance().await.max_pending(5).build().unwrap();
    let instances = [instance().await, instance().await];
    let start = Arc::new(Barrier::new(callers as usize));
    let tasks = (0..callers).map(|caller| {
        let (start, call) = (start.clone(), call(instances[caller as usize % 2].clone(), caller));
        async move {
            start.wait().await;
            call.await
        }
    });
    tasks.collect::<JoinSet<_>>().join_all().await
}

fn count(results: &[String], wanted: &str) -> usize {
    results.iter().filter(|result| *result == wanted).count()
}

async fn one_of_many_resumes_runs(world: World) {
    let token = approved_refund(&world).await.token;
    let results = race(&world, 64, |permdock, _| async move {
        outcome(permdock.resume(&alice(), refund::Create, &REFUND, token).await)
    });
    let results = results.await;
    assert_eq!((count(&results, "runs"), count(&results, "approval-consumed")), (1, 63));
}

async fn simultaneous_signatures_all_count(world: World) {
    let id = asked(world.enforce(&alice(), bill::Crowd, &bill()).await).id;
    let results = race(&world, 16, |permdock, caller| async move {
        answer(permdock.approve(&finance(&caller.to_string()), id, None).await)
    });
    let results = results.await;
    let counts = ["pending", "approved", "already approved"].map(|state| count(&results, state));
    assert_eq!(counts, [11, 1, 4]);
    assert_eq!(world.request(&alice(), id).await.unwrap().approvals.len(), 12);
}

async fn simultaneous_clicks_of_one_person_count_once(world: World) {
    let id = world.release().await.id;
    let results = race(&world, 16, |permdock, _| async move {
        answer(permdock.approve(&finance("bob"), id, None).await)
    });
    let results = results.await;
    assert_eq!((count(&results, "pending"), count(&results, "repeated")), (1, 15));
}

async fn an_approval_and_a_rejection_have_one_winner(world: World) {
    let id = asked(world.enforce(&alice(), bill::Pay, &bill()).await).id;
    let results = race(&world, 8, |permdock, caller| async move {
        let approver = finance(&caller.to_string());
        let result = answer(match caller % 2 {
            0 => permdock.approve(&approver, id, None).await,
            _ => permdock.reject(&approver, id, None).await,
        });
        assert!(permdock.pending(&approver, Paging::default()).await.unwrap().items.is_empty());
        assert_ne!(permdock.request(&approver, id).await.unwrap().status, Status::Pending);
        result
    });
    let results = results.await;
    let winner = answer(world.request(&alice(), id).await);
    assert_eq!((count(&results, &winner), count(&results, &format!("already {winner}"))), (1, 7));
}

async fn simultaneous_asks_share_a_request(world: World) {
    let mut seen = HashSet::new();
    for round in 1..=2 {
        let ids = race(&world, 32, |permdock, _| async move {
            let id = asked(permdock.enforce(&alice(), bill::Adjust, (&bill(), &REFUND)).await).id;
            assert_eq!(
                permdock.mine(&alice(), Paging::default()).await.unwrap().items.len(),
                round
            );
            id
        });
        seen.extend(ids.await);
        assert_eq!(seen.len(), round);
        world.advance(120 * crate::requests::world::MINUTE);
    }
}

async fn simultaneous_asks_respect_the_cap(world: World) {
    let results = race(&world, 32, |permdock, id| async move {
        outcome(permdock.enforce(&alice(), bill::Pay, &Bill { id, ..bill() }).await)
    });
    let results = results.await;
    assert_eq!((count(&results, "waits, pending"), count(&results, "too many")), (5, 27));
}
