//! How the adapters load a row.

use std::str::FromStr;

use crate::error::BoxError;

/// Loads the row that a route's id names, using some of the app's state.
///
/// Implement it once for each row type. In axum, `State` is the router's state or anything
/// `FromRef` it; in actix-web, it is registered as `web::Data<State>`.
///
/// ```
/// # use permdock_approvals::{BoxError, Load};
/// # struct Db;
/// # impl Db { async fn payout(&self, _: i64) -> std::io::Result<Option<Payout>> { Ok(None) } }
/// # struct Payout;
/// impl Load<Db> for Payout {
///     type Id = i64;
///
///     async fn load(db: &Db, id: i64) -> Result<Option<Self>, BoxError> {
///         Ok(db.payout(id).await?)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no loader, so a route cannot be protected by one of its permissions",
    label = "this permission is decided on a row of type `{Self}`",
    note = "add `impl Load<YourState> for {Self}`, with `type Id` and `async fn load`"
)]
pub trait Load<State>: Sized {
    /// The path parameter's type. A value that does not parse is a 404.
    type Id: FromStr + Send;

    /// `None` is a 404 and an error a 503. Do not filter by tenant: the policy does that.
    fn load(
        state: &State,
        id: Self::Id,
    ) -> impl Future<Output = Result<Option<Self>, BoxError>> + Send;
}
