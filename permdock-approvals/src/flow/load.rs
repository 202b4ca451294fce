//! How the adapters load a row.

use super::key::RowKey;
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
    /// The type of the path parameter that holds the id. A value that does not parse is a 404.
    ///
    /// For a row that several parameters name, it is [`Params`](super::Params). For an id that is
    /// unique only within a tenant, it is [`InTenant`](super::InTenant).
    type Id: RowKey;

    /// `None` is a 404 and an error a 503. You need not check the row's tenant: the policy does.
    fn load(
        state: &State,
        id: Self::Id,
    ) -> impl Future<Output = Result<Option<Self>, BoxError>> + Send;
}

/// Loads several rows with one query, for a bulk action or a page's buttons.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no loader for several rows",
    label = "this loads rows of type `{Self}` in one batch",
    note = "add `impl LoadMany<YourState> for {Self}`, with `async fn load_many`"
)]
pub trait LoadMany<State>: Load<State> {
    /// The rows that exist among these ids, in any order. There is always at least one id.
    fn load_many(
        state: &State,
        ids: Vec<Self::Id>,
    ) -> impl Future<Output = Result<Vec<Self>, BoxError>> + Send;
}
