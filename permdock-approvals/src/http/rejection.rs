//! What it means when the app's own extractor turns a request away.

use permdock_core::{Policy, Subject};

use crate::error::BoxError;

/// A server error is an outage. Any other answer, such as a 401 or a redirect to a sign-in page,
/// says that nobody is signed in.
pub fn rejected_by<Extractor, V: Policy>(status: u16) -> Result<Subject<V>, BoxError> {
    match status {
        ..500 => Ok(Subject::anonymous()),
        _ => {
            let extractor = std::any::type_name::<Extractor>();
            Err(format!("the extractor `{extractor}` failed with status {status}").into())
        }
    }
}
