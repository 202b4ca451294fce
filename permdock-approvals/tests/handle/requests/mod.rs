//! The life of an approval request, as a background job sees it, against every store.

mod damage;
mod lifecycle;
mod listing;
mod outages;
mod policy;
mod races;
mod sqlite;
mod stages;
mod time;
mod verdicts;
mod world;
