//! Rules that are in force for a while.

use jiff::Timestamp;
// The macro runs this at compile time, where a test cannot feed it thousands of dates.
use permdock_core::codegen::instant;
use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{DOC, Doc, User, json, said_at, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Editor],
    doc: Doc { id: id, actions: [Read, Edit, Send, Keep] },
}

const OPENS: &str = "2020-03-01T01:00:00+01:00";
const FROM: u64 = 1_583_020_800;
const UNTIL: u64 = FROM + 86_400;

#[policy]
fn docs() {
    allow(doc::Read).to(Role::Editor).valid_from(OPENS).valid_until("2020-03-02T00:00:00Z");
    allow([doc::Edit, doc::Send]).to(Role::Editor);
    deny(doc::Edit).valid_from(OPENS).named("freeze");
    ask(doc::Send).valid_until(OPENS).named("trial").approval(human());
    allow(doc::Send).to(Role::Editor).valid_until("2000-01-01T00:00:00Z").waives("trial");
    allow(doc::Keep).to(Role::Editor).valid_from(OPENS);
}

fn editor() -> Subject {
    Subject::new(user(&["editor"]))
}

#[test]
fn a_window_includes_its_start_and_not_its_end() {
    let read = |now| said_at(&editor(), Check::new(doc::Read, &DOC), now);
    assert_eq!([FROM, UNTIL - 1].map(read), ["granted"; 2]);
    assert_eq!([FROM - 1, UNTIL].map(read), ["editor: inactive-grant"; 2]);
}

#[test]
fn denies_asks_and_waivers_have_windows_too() {
    let edit = |now| said_at(&editor(), Check::new(doc::Edit, &DOC), now);
    assert_eq!([FROM - 1, FROM].map(edit), ["granted", "deny 'freeze'"]);
    let send = |now| said_at(&editor(), Check::new(doc::Send, &DOC), now);
    assert_eq!([0, FROM - 1, FROM].map(send), ["granted", "ask", "granted"]);
}

#[test]
fn a_plain_check_is_as_of_now_and_names_the_window() {
    assert!(editor().can(doc::Keep, &DOC));
    let explained = json(editor().explain(doc::Read, &DOC));
    assert_eq!(explained["denials"][0]["detail"], json!({ "from": FROM, "until": UNTIL }));
    assert_eq!(explained["trace"]["skipped"][0]["why"], "validity");
}

#[test]
fn the_date_parser_agrees_with_jiff() {
    let mut rng = fastrand::Rng::with_seed(3339);
    let mut refused = 0;
    for _ in 0..20_000 {
        let year = if rng.bool() { rng.u32(1970..9999) } else { rng.u32(20..99) * 100 };
        let day = if rng.bool() { rng.u32(0..=32) } else { rng.u32(28..=31) };
        let (month, hour, minute, second) =
            (rng.u32(0..=13), rng.u32(0..=24), rng.u32(0..=60), rng.u32(0..60));
        let zone = match rng.choice(['Z', '+', '-']).unwrap() {
            'Z' => "Z".to_owned(),
            sign => format!("{sign}{:02}:{:02}", rng.u32(0..24), rng.u32(0..=60)),
        };
        let text = format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}");
        let expected = text.parse().ok().map(Timestamp::as_second);
        assert_eq!(instant(&text), expected, "{text}");
        refused += u32::from(expected.is_none());
    }
    assert!((2_000..10_000).contains(&refused), "{refused} were not real dates");
}

#[test]
fn the_date_parser_takes_whole_instants_only() {
    for text in [
        "",
        "2027-03-01",
        "2027-03-01T00:00:00",
        "2027-03-01T00:00:00.5Z",
        "2027-03-01T00:00:00Z ",
        "2027-03-01T00:00:00+0100",
        "2027-03-01T00:00:60Z",
        "1969-12-31T23:59:59Z",
        "2é7-03-01T00:00:00Z",
    ] {
        assert_eq!(instant(text), None, "{text:?}");
    }
}
