//! Transfers between an organisation's accounts.

use axum::Json;
use axum::extract::State;
use permdock_axum::prelude::*;
use serde_json::{Value, json};

use super::error::{Error, Result};
use crate::db::Db;
use crate::model::Transfer;
use crate::policy::account;

/// Moves money from the account in the path to the one in the body.
#[protect(account::Debit, account::Credit = |input: Transfer| input.to)]
#[utoipa::path(post, path = "/accounts/{id}/transfers", request_body = Transfer)]
pub async fn transfer(
    from: Unspent<account::Debit>,
    to: Unspent<account::Credit>,
    State(db): State<Db>,
) -> Result<Json<Value>> {
    let mut transaction = db.0.begin().await?;
    let (from, to) = (from.consume(&mut transaction).await?, to.consume(&mut transaction).await?);
    let amount = i64::from(from.input().amount);
    let balances =
        from.add(-amount, &mut transaction).await?.zip(to.add(amount, &mut transaction).await?);
    let (left, reached) =
        balances.ok_or(Error::conflict("There is not enough money, or an account was closed."))?;
    transaction.commit().await?;
    Ok(Json(json!({ &from.name: left, &to.name: reached })))
}
