//! Invoices, at `/orgs/{org}/projects/{project}/invoices/{number}`.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use permdock_axum::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Error, Result};
use crate::db::Db;
use crate::model::{Attachment, InOrg, Invoice, NewInvoice, Selection};
use crate::policy::{All, invoice, project};

const CHANGED: &str = "An invoice changed in the meantime; read it and try again.";

/// A project's invoices, with the buttons to show for each.
#[protect(project::Read)]
#[utoipa::path(get, path = "/projects/{project}/invoices")]
pub async fn list(
    project: Permit<project::Read>,
    guard: Guard<All>,
    State(db): State<Db>,
) -> Result<Json<Value>> {
    let invoices = db.invoices(&project).await?;
    let actions = guard.actions(invoice::All, &invoices).await?;
    let each = invoices.iter().zip(actions.rows);
    Ok(Json(
        each.map(|(invoice, row)| json!({ "invoice": invoice, "actions": row.actions })).collect(),
    ))
}

/// Enters an invoice, from JSON or from a form.
#[protect(project::AddInvoice)]
#[utoipa::path(post, path = "/projects/{project}/invoices", responses((status = 201, body = Invoice)),
    request_body(content((NewInvoice = "application/json"), (NewInvoice = "application/x-www-form-urlencoded"))))]
pub async fn create(
    project: Permit<project::AddInvoice>,
    State(db): State<Db>,
) -> Result<(StatusCode, Json<Invoice>)> {
    let author = project.subject().principal().map_or("", |user| &user.id);
    Ok((StatusCode::CREATED, Json(db.add_invoice(&project, project.input(), author).await?)))
}

/// One invoice.
#[protect(invoice::Read)]
#[utoipa::path(get, path = "/projects/{project}/invoices/{number}", responses((status = 200, body = Invoice)))]
pub async fn read(invoice: Permit<invoice::Read>) -> Json<Invoice> {
    Json(invoice.into_row())
}

/// Attaches a file. To a paid invoice, that needs approval.
#[protect(invoice::Attach)]
#[utoipa::path(post, path = "/projects/{project}/invoices/{number}/attachments",
    request_body(content = Attachment, content_type = "multipart/form-data"))]
pub async fn attach(invoice: Permit<invoice::Attach>, State(db): State<Db>) -> Result<StatusCode> {
    db.attach(&invoice, &invoice.input().file).await?;
    Ok(StatusCode::CREATED)
}

/// Pays an invoice, exactly once.
#[protect(invoice::Pay)]
#[utoipa::path(post, path = "/projects/{project}/invoices/{number}/pay", responses((status = 200, body = Invoice)))]
pub async fn pay(invoice: Unspent<invoice::Pay>, State(db): State<Db>) -> Result<Json<Invoice>> {
    let mut transaction = db.0.begin().await?;
    let invoice = invoice.consume(&mut transaction).await?;
    let paid = invoice.settle("paid", &mut transaction).await?.ok_or(Error::conflict(CHANGED))?;
    transaction.commit().await?;
    Ok(Json(paid))
}

/// Voids up to 100 invoices, all or none. A large one needs its project's manager.
#[protect([invoice::Void; 100] = |input: Selection| input.invoices)]
#[utoipa::path(post, path = "/invoices/void", request_body = Selection, responses((status = 200, body = [Invoice])))]
pub async fn void(
    invoices: Vec<Unspent<invoice::Void>>,
    State(db): State<Db>,
) -> Result<Json<Vec<Invoice>>> {
    let (mut transaction, mut voided) = (db.0.begin().await?, Vec::new());
    for invoice in invoices {
        let invoice = invoice.consume(&mut transaction).await?;
        voided
            .push(invoice.settle("void", &mut transaction).await?.ok_or(Error::conflict(CHANGED))?);
    }
    transaction.commit().await?;
    Ok(Json(voided))
}

#[derive(Deserialize)]
pub struct Search {
    supplier: String,
}

/// A supplier's largest invoice. No path names the row, so the handler checks it.
#[protect(guard = [invoice::Read])]
#[utoipa::path(get, path = "/invoices/largest", params(("supplier" = String, Query)), responses((status = 200, body = Invoice)))]
pub async fn find(
    guard: Guard<All>,
    State(db): State<Db>,
    Path(path): Path<InOrg>,
    Query(search): Query<Search>,
) -> Result<Json<Invoice>> {
    let invoice = db.largest_from(&path.org, &search.supplier).await?;
    let invoice = invoice.ok_or_else(|| guard.not_found())?;
    guard.assert(invoice::Read, &invoice).await?;
    Ok(Json(invoice))
}
