//! What the flow needs from a framework's request.

use bytes::Bytes;
use permdock_core::{Policy, Subject};

use super::reply::Reply;
use super::stacking::Passage;
use crate::error::BoxError;

/// Why a body could not be read.
#[derive(Clone)]
pub enum BodyError {
    /// It is over the limit.
    TooLarge,
    /// The connection broke, or the body does not decode.
    Unreadable(String),
}

/// One request, together with the app's authentication. An adapter implements it.
pub trait Exchange {
    /// The app's policy.
    type Policy: Policy;
    /// Names the adapter in requests and events, such as `axum`.
    const ADAPTER: &'static str;

    /// In upper case.
    fn method(&self) -> &str;
    /// As the client sent it, prefixes included.
    fn path(&self) -> &str;
    /// Without its `?`, and empty if there is none.
    fn query(&self) -> &str;
    /// The host of an HTTP/2 request.
    fn authority(&self) -> Option<&str>;
    /// Every value of the header with this lower-case name.
    fn headers(&self, name: &'static str) -> impl Iterator<Item = &[u8]>;
    /// Every header, with its name in lower case.
    fn all_headers(&self) -> impl Iterator<Item = (&str, &[u8])>;

    /// Whether the parameters are all that can vary in the path. They are not in front of a
    /// fallback, a nested service, or routes that have yet to be matched.
    fn is_routed(&self) -> bool;
    /// The mark that a layer further out has left.
    fn asking_layer(&self) -> Option<Passage>;
    /// Whether a body may follow the headers.
    fn has_body(&self) -> bool;
    /// The decoded path parameters in route order, unless one is not UTF-8.
    fn parameters(&mut self) -> impl Future<Output = Option<Vec<(String, String)>>>;
    /// Runs the app's authentication.
    fn subject(&mut self) -> impl Future<Output = Result<Subject<Self::Policy>, BoxError>>;
    /// The body as it was sent. The handler can still read it afterwards.
    fn body(&mut self, limit: usize) -> impl Future<Output = Result<Bytes, BodyError>>;
    /// The body as the framework's `Json` would see it.
    fn decoded_body(&mut self, limit: usize) -> impl Future<Output = Result<Bytes, BodyError>> {
        self.body(limit)
    }

    /// Says that a long poll goes on, and that `so_far` would be a true answer to it. This is for a
    /// server that notices a lost client only when it writes to it.
    fn is_held(&self, _so_far: Reply) {}

    /// Its first value.
    fn header(&self, name: &'static str) -> Option<&[u8]> {
        self.headers(name).next()
    }
}
