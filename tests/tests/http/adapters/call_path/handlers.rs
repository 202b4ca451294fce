//! The depot's handlers. Each framework's module compiles this file with its own types.

use super::super::depot::{All, Label, access, parcel};
use super::*;

#[protect(parcel::Relabel)]
pub async fn relabel(parcel: Permit<parcel::Relabel>, depot: State) -> String {
    depot.work(None, &parcel).await
}

#[protect(parcel::Note)]
pub async fn note(parcel: Permit<parcel::Note>, depot: State, _label: Json<Label>) -> String {
    depot.work(parcel.request_id(), &parcel).await
}

pub async fn bare_note(parcel: Permit<parcel::Note>, depot: State, _label: Json<Label>) -> String {
    depot.work(parcel.request_id(), &parcel).await
}

pub async fn bare_weigh(parcel: Permit<parcel::Weigh>, depot: State, _body: Bytes) -> String {
    depot.work(None, &parcel).await
}

#[protect(parcel::Weigh)]
pub async fn weigh(parcel: Permit<parcel::Weigh>, depot: State, _label: Json<Label>) -> String {
    depot.work(None, &parcel).await
}

#[protect(parcel::Ship)]
pub async fn ship(parcel: Permit<parcel::Ship>, depot: State, _label: Json<Label>) -> String {
    depot.work(parcel.request_id(), &parcel).await
}

#[protect(parcel::Ship)]
pub async fn upload(parcel: Permit<parcel::Ship>, depot: State, body: Bytes) -> Bytes {
    depot.work(parcel.request_id(), &parcel).await;
    body
}

pub async fn bare_ship(parcel: Permit<parcel::Ship>, depot: State) -> String {
    depot.work(parcel.request_id(), &parcel).await
}

#[public]
pub async fn guarded_ship(guard: Guard<All>, depot: State, _label: Json<Label>) -> Result<String> {
    let parcel = depot.parcel();
    let clearance = guard.assert(parcel::Ship, &parcel).await?;
    Ok(depot.work(clearance.request, &parcel).await)
}

/// The label says what it does with its transaction.
#[protect(parcel::Ship)]
pub async fn ship_in_transaction(
    call: Unspent<parcel::Ship>,
    depot: State,
    label: Json<Label>,
) -> Result<Statused> {
    let failed = statused(502, String::new());
    match label.text.as_str() {
        "forget" => return Ok(statused(200, depot.work(None, &depot.parcel()).await)),
        "fail first" => return Ok(failed),
        _ => {}
    }
    let mut transaction = depot.pool.begin().await.unwrap();
    let parcel = call.consume(&mut transaction).await?;
    if label.text == "roll back" {
        transaction.rollback().await.unwrap();
        return Ok(failed);
    }
    match label.text.as_str() {
        "never commit" => transaction.rollback().await.unwrap(),
        "commit later" => *depot.open_transaction.lock().unwrap() = Some(transaction),
        _ => transaction.commit().await.unwrap(),
    }
    Ok(statused(200, depot.work(parcel.request_id(), &parcel).await))
}

#[protect(parcel::Trace)]
pub async fn trace(parcel: Permit<parcel::Trace>) -> String {
    parcel.obligations().len().to_string()
}

#[protect(parcel::Rush)]
pub async fn rush(parcel: Permit<parcel::Rush>) -> String {
    format!(
        "{} owed, {:?} left",
        parcel.obligations().len(),
        parcel.clearance().quota().map(|quota| quota.remaining)
    )
}

#[protect(parcel::Open)]
pub async fn open(parcel: Permit<parcel::Open>, depot: State) -> String {
    depot.work(None, &parcel).await
}

pub async fn bare_sweep(depot: State, _body: Bytes) -> String {
    depot.work(None, &depot.parcel()).await
}

/// Only reads, so it never commits.
#[protect(parcel::Open)]
pub async fn peek(call: Unspent<parcel::Open>, depot: State) -> Result<String> {
    let parcel = call.consume(&mut depot.pool.begin().await.unwrap()).await?;
    Ok(parcel.value.to_string())
}

#[protect(access::Elevate)]
pub async fn elevate() -> &'static str {
    "elevated"
}

pub fn routes() -> Router {
    Router::new()
        .route("/parcels/{id}/relabel", post(relabel))
        .route("/parcels/{id}/note", post(note))
        .route("/parcels/{id}/weigh", post(weigh))
        .route("/parcels/{id}/ship", post(ship))
        .route("/parcels/{id}/upload", post(upload))
        .route("/parcels/{id}/trace", post(trace))
        .route("/parcels/{id}/rush", post(rush))
        .route("/parcels/{id}/open", post(open))
        .route("/guarded/{id}", post(guarded_ship))
        .route("/unspent/{id}", post(ship_in_transaction))
        .route("/parcels/{id}/peek", post(peek))
        .route("/elevate", post(elevate))
        .nest("/approvals", approval_routes())
}
