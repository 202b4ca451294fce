//! The path of a call: fresh rows, one decision, spending last, and running to the end.

mod conditions;
mod depot;
mod elevated;
mod freshness;
mod hang_ups;
mod model;
mod multipart;
mod on_actix;
mod on_axum;
mod socket;
mod spending;
mod unspent;
