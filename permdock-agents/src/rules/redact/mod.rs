//! Hides secrets from approvers, without letting a requester hide what a call does.
//!
//! `commands`, `pairs` and `shapes` each say where a secret could be, and `text` decides how much
//! of it may be hidden. That is never an operator, a substitution, a program, an option, a path or
//! a line break. Where the two aims conflict, the text is shown.

mod commands;
mod input;
mod pairs;
mod programs;
mod shapes;
mod syntax;
mod text;
mod words;

use std::ops::Range;

use permdock_approvals::secrets::REDACTED;

pub(crate) use self::input::Redacted;
use self::syntax::Syntax;
use self::text::Text;
use super::visible::visible;

/// Whether a shell command spells out a secret.
pub(super) fn has_secret(command: &str) -> bool {
    !secrets(&Text::new(command, Syntax::Command)).is_empty()
}

/// The places to hide, ordered by their start. They may overlap.
fn secrets(text: &Text<'_>) -> Vec<Range<usize>> {
    let mut found = [commands::find(text), pairs::find(text), shapes::find(text)].concat();
    found.sort_by_key(|secret| secret.start);
    found
}

/// `source` with each of `secrets` redacted, and unseen characters spelled out.
fn without(source: &str, secrets: &[Range<usize>]) -> String {
    let (mut shown, mut at) = (String::with_capacity(source.len()), 0);
    for secret in secrets {
        if secret.start >= at {
            shown.extend([&visible(&source[at..secret.start]), REDACTED]);
        }
        at = at.max(secret.end);
    }
    shown + &visible(&source[at..])
}
