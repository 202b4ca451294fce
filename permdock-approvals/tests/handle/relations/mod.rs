//! Relations: from fields and from a source, how they are loaded, and how they fail.

mod batches;
mod failures;
mod fields;
mod gaps;
mod limits;
mod loading;
mod oracle;
mod stored;
mod world;
