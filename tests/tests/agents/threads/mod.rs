//! Threads of an agent in the app's own process. Their commands are only ever parsed.

mod changes;
mod checks;
mod showing;
mod upgrade;
mod world;
