//! The wiki's routes. Each framework's module compiles this file with its own types.

use permdock_approvals::Clearance;
use permdock_core::Redacted;
use serde::Deserialize;
use serde_json::{Value, json};

use super::routing::{get, post};
use super::*;
use crate::wiki::{Change, Page, account, secret};

pub fn routes() -> Router {
    Router::new()
        .route("/pages/{id}", get(read).patch(edit).delete(delete))
        .route("/pages/{id}/variously", get(read_variously))
        .route("/pages/{id}/comments", get(discuss).post(comment))
        .route("/pages/{id}/publish", post(publish))
        .route("/pages/{page_id}/drafts/{id}/publish", post(publish))
        .route("/pages/{id}/fund", post(fund))
        .route("/pages/{id}/export", get(export))
        .route("/pages/{id}/print", post(print))
        .route("/pages/{id}/archive", post(archive))
        .route("/secrets/{id}", get(read_secret).post(rotate))
        .route("/secrets/{id}/copy", get(copy))
        .route("/analytics", get(analyse))
        .route("/close", post(close))
        .route("/ping", get(ping))
        .route("/elevate", post(elevate))
        .route("/visit", post(visit))
        .route("/guarded", get(discussions))
        .route("/guarded/{page_id}/publish", get(guarded_publish).post(guarded_publish))
        .route("/guarded/{page_id}/drafts/{id}/publish", post(guarded_publish))
        .route("/guarded/{id}/fund", post(guarded_fund))
        .route("/guarded/{id}/annotate", post(guarded_annotate))
        .route("/guarded/{id}/aliased", post(guarded_by_alias))
        .route("/guarded/{id}/export", get(guarded_export))
        .nest("/approvals", approval_routes())
}

/// For a layer or middleware to check again.
pub fn exports() -> Router {
    Router::new().route("/export", get(export))
}

fn terms(clearance: &Clearance) -> Json<Value> {
    Json(json!({
        "request": clearance.request,
        "obligations": clearance.obligations(),
        "quota": clearance.quota(),
        "fields": clearance.fields(),
        "elevation": clearance.elevation(),
    }))
}

/// Handlers that answer with the terms of their permit.
macro_rules! handlers {
    ($($name:ident: $resource:ident::$action:ident,)*) => {$(
        #[protect($resource::$action)]
        async fn $name(permit: Permit<$resource::$action>, wiki: State) -> Json<Value> {
            assert_eq!(permit.obligations(), permit.clearance().obligations());
            wiki.ran(terms(permit.clearance()))
        }
    )*};
}

handlers! {
    edit: page::Edit,
    delete: page::Delete,
    discuss: page::Discuss,
    comment: page::Comment,
    publish: page::Publish,
    fund: page::Fund,
    export: page::Export,
    print: page::Print,
    archive: page::Archive,
    read_secret: secret::Read,
    rotate: secret::Rotate,
    copy: secret::Copy,
    analyse: account::Analyse,
    close: account::Close,
    ping: account::Ping,
    elevate: account::Elevate,
    visit: account::Visit,
}

#[protect(page::Read)]
async fn read(page: Permit<page::Read>, wiki: State) -> Json<Redacted<Page>> {
    wiki.ran(Json(page.into_redacted()))
}

/// Reaches the row in each of the other ways that compile.
#[protect(page::Read)]
async fn read_variously(page: Permit<page::Read>) -> Json<Value> {
    let (borrowed, cloned, budget) = (json!(*page), json!(page.clone()), page.unredacted.budget);
    let whole = page.into_unredacted_row();
    Json(json!({ "borrowed": borrowed, "cloned": cloned, "budget": budget, "whole": whole }))
}

#[derive(Deserialize)]
struct Target {
    page_id: u64,
}

#[public]
async fn guarded_publish(
    guard: Guard<All>,
    wiki: State,
    target: Path<Target>,
) -> Result<Json<Value>> {
    let page = wiki.page(target.page_id).ok_or_else(|| guard.not_found())?;
    Ok(wiki.ran(terms(&guard.assert(page::Publish, &page).await?)))
}

#[public]
async fn guarded_fund(
    guard: Guard<All>,
    wiki: State,
    id: Path<u64>,
    change: Json<Change>,
) -> Result<Json<Value>> {
    let page = wiki.page(*id).ok_or_else(|| guard.not_found())?;
    Ok(wiki.ran(terms(&guard.assert(page::Fund, (&page, &change.0)).await?)))
}

/// Reads the body itself, under a permission that has no input.
#[protect(page::Read)]
async fn guarded_annotate(
    page: Permit<page::Read>,
    guard: Guard<All>,
    wiki: State,
    note: String,
) -> Result<String> {
    guard.assert(page::Publish, &page.unredacted).await?;
    Ok(wiki.ran(note))
}

type Unrecognised = Guard<All>;

#[protect(page::Read)]
async fn guarded_by_alias(page: Permit<page::Read>, guard: Unrecognised) -> Result<Json<Value>> {
    Ok(terms(&guard.assert(page::Publish, &page.unredacted).await?))
}

#[public]
async fn guarded_export(
    guard: Guard<All>,
    wiki: State,
    id: Path<u64>,
) -> Result<Json<Value>, Refused> {
    let page = wiki.page(*id).ok_or_else(|| guard.not_found())?;
    Ok(wiki.ran(terms(&guard.assert(page::Export, &page).await?)))
}

/// The pages whose comments the caller may read, and whether they may export the first.
#[public]
async fn discussions(guard: Guard<All>, wiki: State) -> Result<Json<Value>> {
    let pages: Vec<_> = (1..).map_while(|id| wiki.page(id)).collect();
    let mut checks: Vec<_> = pages.iter().map(|page| Check::new(page::Discuss, page)).collect();
    checks.push(Check::new(page::Export, &pages[0]));
    let caller = guard.inform(&checks).await?;
    let ids: Vec<_> = caller.filter(page::Discuss, &pages).map(|page| page.id).collect();
    Ok(wiki.ran(Json(json!({ "pages": ids, "export": caller.can(page::Export, &pages[0]) }))))
}
