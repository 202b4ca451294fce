//! What an organisation's admins can set: roles of their own, and a rule for payments.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use permdock_axum::prelude::*;
use permdock_axum::{ApprovalRule, Compare, CustomRole, Permission};
use serde_json::{Value, json};

use super::error::{Error, Result};
use crate::db::Db;
use crate::model::{InOrg, PaymentRule, RoleDefinition};
use crate::policy::{All, invoice, settings};

/// The organisation's roles, each with any key that has been retired, and what a role can hold.
#[protect(settings::Read)]
#[utoipa::path(get, path = "/roles")]
pub async fn roles(State(db): State<Db>, Path(path): Path<InOrg>) -> Result<Json<Value>> {
    let roles = db.custom_roles(&path.org).await?;
    let roles = Vec::from_iter(
        roles.iter().map(|it| json!({ "name": it.name(), "retired": it.retired() })),
    );
    Ok(Json(
        json!({ "roles": roles, "assignable": Vec::from_iter(CustomRole::<All>::assignable()) }),
    ))
}

/// Adds or replaces a role.
#[protect(settings::SaveRole)]
#[utoipa::path(put, path = "/roles", request_body = RoleDefinition)]
pub async fn save_role(
    permit: Permit<settings::SaveRole>,
    State(db): State<Db>,
    Path(path): Path<InOrg>,
) -> Result<StatusCode> {
    let role = permit.input();
    CustomRole::<All>::new(&path.org, &role.name, &role.permissions).map_err(Error::invalid)?;
    db.save_role(&path.org, role).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Has one of those roles approve payments over an amount.
#[protect(settings::SaveRule)]
#[utoipa::path(put, path = "/payment-rule", request_body = PaymentRule)]
pub async fn save_rule(
    permit: Permit<settings::SaveRule>,
    State(db): State<Db>,
    Path(path): Path<InOrg>,
) -> Result<StatusCode> {
    let (wanted, roles) = (permit.input(), db.custom_roles(&path.org).await?);
    let role = roles.iter().find(|role| role.name() == wanted.role);
    let rule = ApprovalRule::new(invoice::Pay::KEY).when("amount", Compare::Gt, wanted.over);
    let rule = rule.by_custom_role(role.ok_or(Error::invalid("There is no such role."))?);
    db.save_rule(&path.org, &rule).await?;
    Ok(StatusCode::NO_CONTENT)
}
