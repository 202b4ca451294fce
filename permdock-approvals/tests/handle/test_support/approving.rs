use permdock_approvals::testing::{Clock, approve};
use permdock_approvals::{MemoryStore, PermDock};

use crate::test_support::policy::{All, LOCKED, OPEN, Role, doc, person};

async fn asked() -> (PermDock<All>, Clock) {
    let clock = Clock::default();
    let builder = PermDock::builder().store(MemoryStore::new());
    let permdock = builder.clock(clock.reader()).build().unwrap();
    permdock.enforce(&person("ann", Role::Writer), doc::Publish, &OPEN).await.unwrap_err();
    (permdock, clock)
}

#[tokio::test]
async fn the_token_resumes_the_call() {
    let (permdock, _) = asked().await;
    let editors = [&person("eve", Role::Editor), &person("fay", Role::Editor)];
    let token = approve(&permdock, &editors).await.parse().unwrap();
    permdock.resume(&person("ann", Role::Writer), doc::Publish, &OPEN, token).await.unwrap();
}

#[tokio::test]
#[should_panic(expected = "it needs more signatures")]
async fn a_quorum_is_not_passed_over() {
    approve(&asked().await.0, &[&person("eve", Role::Editor)]).await;
}

#[tokio::test]
#[should_panic(expected = "ann was told: You asked for this")]
async fn a_refused_approver_is_named() {
    approve(&asked().await.0, &[&person("ann", Role::Editor)]).await;
}

#[tokio::test]
#[should_panic(expected = "no request is pending")]
async fn an_expired_request_is_not_found() {
    let (permdock, clock) = asked().await;
    clock.advance("2d");
    approve(&permdock, &[&person("eve", Role::Editor)]).await;
}

#[tokio::test]
#[should_panic(expected = "several requests are pending")]
async fn it_never_guesses_which_request_is_meant() {
    let (permdock, _) = asked().await;
    permdock.enforce(&person("ann", Role::Writer), doc::Publish, &LOCKED).await.unwrap_err();
    approve(&permdock, &[&person("eve", Role::Editor)]).await;
}

#[test]
#[should_panic(expected = "cannot advance by \"soon\"")]
fn a_clock_refuses_what_is_no_duration() {
    Clock::default().advance("soon");
}
