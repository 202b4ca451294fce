//! Answers the inbox's path when it is typed with a trailing slash.

use axum::http::Uri;
use axum::response::Redirect;

/// A redirect, so that the inbox's own layers still run. It is relative, and stays on this site.
pub(crate) async fn drop_slash(uri: Uri) -> Redirect {
    let name = uri.path().rsplit('/').nth(1).unwrap_or_default();
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Redirect::permanent(&format!("../{name}{query}"))
}
