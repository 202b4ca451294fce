//! The lab's routes. Each framework's module compiles this file with its own types.

use serde_json::Value;

use super::routing::{get, post};
use super::*;
use crate::lab::{comment, doc, job};

pub fn routes() -> Router {
    let docs = || {
        Router::new()
            .route("/docs/{id}", get(read))
            .route("/docs/{id}/preview", get(preview))
            .route("/docs/{id}/publish", post(publish))
    };
    Router::new()
        .merge(docs())
        .nest("/v1", docs())
        .nest("/orgs/{org}", docs())
        .route("/books/{doc_id}/pages/{id}", get(read))
        .route("/w/{id}", get(read))
        .route("/w/action", post(purge))
        .route("/jobs", get(list).delete(purge))
        .route("/import", post(import))
        .route("/run", get(run).post(run))
        .route("/run/{queue}", post(run))
        .route("/invitations/{token}", post(run))
        .route("/shipments", post(ship))
        .route("/suggestions", post(suggest))
        .route("/drafts", post(draft))
        .route("/settings", post(tune))
        .route("/templates", post(copy))
        .route("/orders", post(submit))
        .route("/orders/bytes", post(submit_bytes))
        .nest("/approvals", approval_routes())
}

#[public]
pub async fn hello() -> &'static str {
    "hello"
}

#[protect(doc::Read)]
pub async fn read(doc: Permit<doc::Read>, lab: State) -> String {
    lab.ran(format!("doc {}", doc.id))
}

#[protect(doc::Preview)]
pub async fn preview(doc: Permit<doc::Preview>, lab: State) -> String {
    lab.ran(format!("doc {}", doc.id))
}

/// Answers with the row and the request that it was handed.
#[protect(doc::Publish)]
pub async fn publish(lab: State, doc: Permit<doc::Publish>) -> String {
    lab.ran(format!("doc {} at {} under {}", doc.id, doc.price, doc.request_id().unwrap()))
}

#[protect(comment::Read)]
pub async fn read_comment(comment: Permit<comment::Read>, lab: State) -> String {
    lab.ran(format!("comment {}", comment.id))
}

#[protect(job::List)]
pub async fn list(lab: State) -> &'static str {
    lab.ran("jobs")
}

#[protect(job::Purge)]
pub async fn purge(lab: State) -> &'static str {
    lab.ran("purged")
}

/// Its body is the handler's own business, not a declared input.
#[protect(job::Purge)]
pub async fn import(lab: State, body: Json<Value>) -> Json<Value> {
    lab.ran(body)
}

#[protect(job::Run)]
pub async fn run(lab: State, body: Bytes) -> Bytes {
    lab.ran(body)
}

#[protect(job::Ship)]
pub async fn ship(lab: State) -> &'static str {
    lab.ran("shipped")
}

#[protect(job::Suggest)]
pub async fn suggest(lab: State) -> &'static str {
    lab.ran("noted")
}

#[protect(job::Draft)]
pub async fn draft(permit: Permit<job::Draft>, lab: State) -> String {
    lab.ran(permit.input().amount.to_string())
}

#[protect(job::Tune)]
pub async fn tune(permit: Permit<job::Tune>, lab: State) -> String {
    lab.ran(permit.input().secret.clone().unwrap_or_default())
}

#[protect(job::Copy)]
pub async fn copy(lab: State) -> &'static str {
    lab.ran("copied")
}

#[protect(job::Submit)]
pub async fn submit(lab: State, body: Json<Value>) -> Json<Value> {
    lab.ran(body)
}

#[protect(job::Submit)]
pub async fn submit_bytes(lab: State, body: Bytes) -> Bytes {
    lab.ran(body)
}

/// Has no macro, so only a layer or middleware can give it its permit.
pub async fn bare_publish(doc: Permit<doc::Publish>, lab: State) -> String {
    lab.ran(format!("doc {}", doc.id))
}

/// Checks nothing itself.
pub async fn bare(lab: State) -> &'static str {
    lab.ran("bare")
}
