//! Every way to show someone else's text agrees on which characters are unsafe.

use std::collections::HashSet;

use permdock_agents::ToolCall;
use permdock_approvals::http::Reply;
use permdock_approvals::legible::{Piece, inert, inert_name, inert_prose, is_unseen, pieces};
use serde_json::json;

/// What names and notes keep on purpose.
const PROSE: &[char] = &['\u{a0}', '\u{200c}', '\u{200d}', '\u{3000}', '\u{fe0f}'];

fn reply(text: &str) -> String {
    String::from_utf8(Reply::json(200, &text).body).unwrap()
}

fn field(text: &str) -> String {
    let texts = pieces(text).into_iter().map(|piece| match piece {
        Piece::Text(text) => text.into_owned(),
        Piece::Gap { blanks, .. } => blanks.to_owned(),
    });
    texts.collect()
}

fn summary(text: &str) -> String {
    ToolCall::new("note", json!({ "text": text })).summary()
}

/// The planes that hold all the format characters and fillers. Values keep tabs and line breaks.
fn characters() -> impl Iterator<Item = char> {
    ('\0'..='\u{1ffff}').chain('\u{e0000}'..='\u{e0fff}').filter(|c| !matches!(c, '\t' | '\n'))
}

#[test]
fn each_escaper_spells_out_exactly_the_unseen_characters() {
    type Escaper = (&'static str, fn(&str) -> String, &'static [char]);
    let escapers: [Escaper; 6] = [
        ("a terminal's line", inert, &[]),
        ("the inbox's prose", inert_prose, PROSE),
        ("a request's detail", inert_name, &['\u{fe0f}']),
        ("a shown field", field, &[]),
        ("a JSON answer", reply, &[]),
        ("the gate's summary", summary, &[]),
    ];
    for batch in Vec::from_iter(characters()).chunks(256) {
        // Each follows a letter, as an accent would.
        let text = String::from_iter(batch.iter().flat_map(|&c| ['a', c]));
        for (name, escape, kept) in escapers {
            let shown = HashSet::<char>::from_iter(escape(&text).chars());
            for &c in batch {
                let is_safe = !is_unseen(c) || kept.contains(&c);
                assert_eq!(shown.contains(&c), is_safe, "{name}, for {}", c.escape_unicode());
            }
        }
    }
}

#[test]
fn marks_of_direction_and_fillers_are_unseen_and_letters_are_not() {
    assert!("\u{1b}\u{9b}\u{61c}\u{200e}\u{200f}\u{202e}\u{3164}\u{fffc}".chars().all(is_unseen));
    assert!(!"a \\\"é\u{301}हिंदी漢🙂".chars().any(is_unseen));
}

#[test]
fn a_json_answer_keeps_its_meaning() {
    let text = String::from_iter(characters());
    assert_eq!(serde_json::from_str::<String>(&reply(&text)).unwrap(), text);
}
