//! Each mistake in `ui/` fails to compile, with the one error that its `.stderr` file holds.

use std::fs;
use std::path::{Path, PathBuf};

fn snapshots() -> Vec<(PathBuf, String)> {
    let ui = Path::new(env!("CARGO_MANIFEST_DIR")).join("ui");
    let cases =
        fs::read_dir(ui).unwrap().flat_map(|group| fs::read_dir(group.unwrap().path()).unwrap());
    let cases =
        cases.map(|case| case.unwrap().path()).filter(|case| case.extension().unwrap() == "rs");
    let snapshots: Vec<_> = cases
        .map(|case| (case.clone(), fs::read_to_string(case.with_extension("stderr")).unwrap()))
        .collect();
    assert!(!snapshots.is_empty());
    snapshots
}

/// Each error's code, if it has one, and its message.
fn errors(snapshot: &str) -> Vec<(&str, &str)> {
    snapshot.lines().filter_map(|line| line.strip_prefix("error")?.split_once(": ")).collect()
}

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots hold the wording of Rust 1.95")]
fn mistakes_do_not_compile() {
    trybuild::TestCases::new().compile_fail("ui/*/*.rs");
}

#[test]
fn one_mistake_gives_one_error_and_independent_ones_come_together() {
    for (case, snapshot) in snapshots() {
        let (several, errors) = (case.ends_with("several_together.rs"), errors(&snapshot).len());
        assert!(if several { errors >= 3 } else { errors == 1 }, "{case:?} gives {errors} errors");
    }
}

#[test]
fn a_const_gives_the_same_error_as_a_literal() {
    let mut compared = 0;
    for (case, snapshot) in snapshots() {
        let literal = case.to_str().unwrap().replace("_from_const.rs", ".stderr");
        // Only a literal name can be quoted in the message about a repeated one.
        if literal.ends_with(".stderr") && !case.parent().unwrap().ends_with("rules") {
            assert_eq!(errors(&snapshot), errors(&fs::read_to_string(literal).unwrap()));
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn the_reference_lists_every_message() {
    let reference = include_str!("../../../docs/compile-errors.md").replace("\\|", "|");
    for (case, snapshot) in
        snapshots().iter().filter(|(case, _)| !case.ends_with("several_together.rs"))
    {
        for (_, message) in errors(snapshot) {
            let message = message.trim_start_matches("evaluation panicked: ");
            assert!(reference.contains(message), "{case:?} gives an unlisted message: {message}");
        }
    }
}
