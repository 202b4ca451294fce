//! What an app serves over HTTP, on both adapters.

mod adapters;
mod inbox;
mod real_routes;
mod standards;
