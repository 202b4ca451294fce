//! Approves the call that a test has just made.

use permdock_core::{Policy, Subject};

use crate::error::BoxError;
use crate::handle::{Paging, PermDock, Purpose};
use crate::request::Status;
use crate::store::Selection;

/// Has each of `approvers` sign the one request that is pending in their tenant, and returns the
/// value of the `PermDock-Approval` header that resumes its call. The real verdict rules apply.
///
/// # Panics
/// Unless there is exactly one such request and they approve it, saying why.
#[allow(clippy::panic, reason = "it fails a test")]
pub async fn approve<V: Policy>(permdock: &PermDock<V>, approvers: &[&Subject<V>]) -> String {
    let signed = sign(permdock, approvers).await;
    signed.unwrap_or_else(|cause| panic!("the call could not be approved: {cause}"))
}

async fn sign<V: Policy>(
    permdock: &PermDock<V>,
    approvers: &[&Subject<V>],
) -> Result<String, BoxError> {
    let first = approvers.first().ok_or("no approver was given")?;
    let tenant = first.identity().ok_or("the first approver is anonymous")?.tenant;
    let now = permdock.shared.ledger.now().as_millisecond();
    let pending = Selection::Pending { tenant: tenant.as_deref(), now };
    let found = permdock
        .shared
        .page(pending, Paging::default(), first, Purpose::Listing, |_, _| true)
        .await?
        .items;
    let [mut request] = <[_; 1]>::try_from(found).map_err(|found| match found.len() {
        0 => "no request is pending in the approvers' tenant; make the call first",
        _ => "several requests are pending; name one to `PermDock::approve` instead",
    })?;
    for approver in approvers {
        let name = approver.identity().map_or("an anonymous approver".to_owned(), |who| who.id);
        let signed = permdock.approve(approver, request.id, None).await;
        request = signed.map_err(|error| format!("{name} was told: {error}"))?;
    }
    match request.status {
        Status::Approved => Ok(request.token.to_string()),
        _ => Err(format!("it needs more signatures. {}", request.detail).into()),
    }
}
