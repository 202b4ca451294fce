//! The desk's routes. Each framework's module compiles this file with its own types.

use serde::Deserialize;

use super::routing::{get, post};
use super::*;
use crate::real_routes::desk::{Transfer, account, ticket};

pub fn routes() -> Router {
    Router::new()
        .route("/projects/{project}/tickets/{number}/escalate", post(escalate))
        .route("/projects/{project}/tickets/{number}/log", post(log))
        .route("/accounts/{id}/transfers", post(transfer))
        .route("/moves/{from}/{onto}", post(move_all))
        .route("/close", post(close))
        .route("/freeze", post(freeze))
        .route("/guarded/{script}", post(guarded))
        .route("/forgetful", get(forgetful))
        .route("/accounts/{id}/then", post(then_assert))
        .route("/old/{id}/{status}/{account_id}", post(old))
        .nest("/buttons", action_routes(account::All))
        .nest("/approvals", approval_routes())
}

#[protect(ticket::Escalate)]
pub async fn escalate(ticket: Permit<ticket::Escalate>, desk: State) -> String {
    desk.ran(format!("{} {} {}", ticket.org, ticket.project, ticket.number))
}

#[protect(ticket::Log)]
pub async fn log(ticket: Permit<ticket::Log>, desk: State) -> String {
    let report = ticket.input();
    let file = report.file.as_ref().map(|file| (file.name(), file.bytes()));
    desk.ran(format!(
        "{} {:?} {:?} {} {file:?}",
        report.hours, report.note, report.tags, report.is_urgent
    ))
}

#[protect(account::Debit, account::Credit = |input: Transfer| input.to)]
pub async fn transfer(
    desk: State,
    from: Permit<account::Debit>,
    to: Permit<account::Credit>,
) -> String {
    desk.ran(format!("{} from {} to {}", from.input().amount, from.id, to.id))
}

#[derive(Deserialize)]
pub struct Ends {
    from: u32,
    onto: u32,
}

#[protect(account::Read = |path: Ends| path.from, account::Credit = |path: Ends| path.onto)]
pub async fn move_all(desk: State) -> String {
    desk.ran("moved".to_owned())
}

#[derive(Deserialize)]
pub struct Batch {
    ids: Vec<u32>,
}

#[protect([account::Close; 4] = |input: Batch| input.ids)]
pub async fn close(accounts: Vec<Permit<account::Close>>, desk: State) -> String {
    desk.ran(format!("{:?}", Vec::from_iter(accounts.iter().map(|account| account.id))))
}

#[protect([account::Freeze; 4] = |input: Batch| input.ids)]
pub async fn freeze(accounts: Vec<Permit<account::Freeze>>, desk: State) -> String {
    desk.ran(format!("{} left", accounts[0].clearance().quota().unwrap().remaining))
}

/// The path says what the handler does with its guard.
#[protect(guard = [account::Read, account::Debit])]
pub async fn guarded(
    guard: Guard<All>,
    script: Path<String>,
    desk: State,
) -> Result<Answer, Refused> {
    let (one, two, transfer) = (desk.account(1), desk.account(2), Transfer { to: 3, amount: 500 });
    match script.as_str() {
        "read" => _ = guard.assert(account::Read, &one).await?,
        "swallow" => _ = guard.assert(account::Read, &one).await,
        "undeclared" => _ = guard.assert(account::Credit, &one).await?,
        "twice" => {
            guard.assert(account::Debit, (&one, &transfer)).await?;
            guard.assert(account::Debit, (&two, &transfer)).await?;
        }
        "together" => {
            guard
                .assert_all(&[&one, &two].map(|it| Check::new(account::Debit, (it, &transfer))))
                .await?;
        }
        "search" => {
            let hits = guard.filter(account::Read, vec![one, desk.account(9), two]).await?;
            return Ok(answer(200, format!("{:?}", Vec::from_iter(hits.iter().map(|it| it.id)))));
        }
        "fail" => return Ok(answer(422, "no".to_owned())),
        _ => {}
    }
    Ok(answer(200, desk.ran("secret".to_owned())))
}

#[public]
pub async fn forgetful(_guard: Guard<All>) -> &'static str {
    "secret"
}

#[protect(account::Debit, guard = [account::Close])]
pub async fn then_assert(guard: Guard<All>, desk: State) -> Result<String, Refused> {
    guard.assert(account::Close, &desk.account(2)).await?;
    Ok(desk.ran("both".to_owned()))
}

/// Answers with the status in its path, and with the body that it got.
#[observe(account::Debit)]
pub async fn old(observed: Observed, path: Path<(String, u16, String)>, body: Bytes) -> Answer {
    let (verdict, status, _) = &*path;
    if verdict == "says-no" {
        observed.old_code_allows(false);
    }
    answer(*status, format!("{} bytes", body.len()))
}
