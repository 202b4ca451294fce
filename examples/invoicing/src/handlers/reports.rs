//! A route that still has its hand-written check, beside which the policy is being tried.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use permdock_axum::prelude::*;

use super::error::{Error, Result};
use crate::db::Db;
use crate::model::InOrg;
use crate::policy::{All, report};

/// The sum of the open invoices. The old check also admits admins, and the log shows where the
/// policy would not.
#[observe(report::Owed)]
#[utoipa::path(get, path = "/reports/owed", responses((status = 200, body = i64)))]
pub async fn owed(
    caller: Guard<All>,
    State(db): State<Db>,
    Path(path): Path<InOrg>,
) -> Result<Json<i64>> {
    let user = caller.subject().principal().ok_or_else(|| caller.not_found())?;
    let roles = db.roles_of(&path.org, &user.id).await?;
    if !roles.iter().any(|role| role == "finance" || role == "admin") {
        return Err(Error::Client(StatusCode::FORBIDDEN, "This report is for finance.".into()));
    }
    Ok(Json(db.owed(&path.org).await?))
}
