//! Waiting on a request, and being told about it.

mod events;
mod support;
mod waiting;
mod webhook;
