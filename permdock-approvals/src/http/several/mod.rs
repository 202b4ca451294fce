//! A route that checks several rows as one call.
//!
//! The closures that name the rows stand in the handler's body, where the request and the app's
//! state are out of reach. So an extractor first [opens](Opened::of) the request, which reads all
//! that the caller could keep it waiting for. The body then hands over the closures, as [`Rows`].

mod entries;
mod opened;
mod rows;

pub use self::entries::{Entries, Joint};
pub use self::opened::{Opened, Ready};
pub use self::rows::{AllRows, Rows};
