//! Answers the inbox's path when it is typed with a trailing slash.

use axum::http::Uri;
use axum::response::Redirect;

/// Redirects the inbox's address with a trailing slash to the one without. Serving it here would
/// skip the inbox's own layers. The redirect is relative, so it stays on this site.
pub(crate) async fn drop_slash(uri: Uri) -> Redirect {
    let name = uri.path().rsplit('/').nth(1).unwrap_or_default();
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Redirect::permanent(&format!("../{name}{query}"))
}
