//! The handle and its stores, as an app calls them without a web framework.
#![cfg(test)]

mod enforcement;
mod journal;
mod notifications;
mod relations;
mod requests;
mod stores;
mod test_support;
mod workflow;
