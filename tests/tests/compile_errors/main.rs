//! Each mistake in `ui/` fails to compile, with the one error that its `.stderr` file holds.
//!
//! A case includes its set-up from `ui/fixtures/`. `PERMDOCK_UPDATE_SNAPSHOTS=1` rewrites the
//! `.stderr` files.

mod compiler;
mod snapshot;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use self::compiler::Compiler;

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn cases() -> Vec<PathBuf> {
    let within = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let groups = within(&workspace().join("tests/ui")).filter(|group| !group.ends_with("fixtures"));
    let files = groups.flat_map(|group| within(&group));
    let cases: Vec<_> = files.filter(|file| file.extension().unwrap() == "rs").collect();
    assert!(!cases.is_empty());
    cases
}

fn snapshots() -> Vec<(PathBuf, String)> {
    let read = |case: &Path| fs::read_to_string(case.with_extension("stderr")).unwrap();
    cases().into_iter().map(|case| (case.clone(), read(&case))).collect()
}

/// Each error's code, if it has one, and its message.
fn errors(snapshot: &str) -> Vec<(&str, &str)> {
    snapshot.lines().filter_map(|line| line.strip_prefix("error")?.split_once(": ")).collect()
}

/// Says how the case departs from its snapshot, if it does.
fn mismatch(compiler: &Compiler, case: &Path) -> Option<String> {
    let relative = case.strip_prefix(workspace()).unwrap();
    let Some(diagnostics) = compiler.diagnostics(relative) else {
        return Some(format!("{} compiles\n", case.display()));
    };
    let (file, actual) = (case.with_extension("stderr"), snapshot::of(relative, &diagnostics));
    let expected = fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
    if actual == expected {
        None
    } else if env::var_os("PERMDOCK_UPDATE_SNAPSHOTS").is_some_and(|update| update == "1") {
        fs::write(file, actual).unwrap();
        None
    } else {
        Some(format!("{} holds:\n{expected}\nbut rustc says:\n{actual}", file.display()))
    }
}

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots hold the wording of Rust 1.95")]
fn mistakes_do_not_compile() {
    let (compiler, cases) = (Compiler::new(), cases());
    let check = |cases: &[PathBuf]| -> Vec<_> {
        cases.iter().filter_map(|case| mismatch(&compiler, case)).collect()
    };
    let share = cases.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let mismatches: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = cases.chunks(share).map(|it| scope.spawn(|| check(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        mismatches.is_empty(),
        "{}\n{} of {} cases differ. PERMDOCK_UPDATE_SNAPSHOTS=1 accepts new wording.",
        mismatches.join("\n"),
        mismatches.len(),
        cases.len(),
    );
}

#[test]
fn one_mistake_gives_one_error_and_independent_ones_come_together() {
    for (case, snapshot) in snapshots() {
        let (several, errors) = (case.ends_with("several_together.rs"), errors(&snapshot).len());
        assert!(if several { errors >= 3 } else { errors == 1 }, "{case:?} gives {errors} errors");
    }
}

#[test]
fn each_mistake_is_underlined_in_its_case_and_not_in_a_fixture() {
    for (case, snapshot) in snapshots() {
        let place = snapshot.lines().find_map(|line| line.strip_prefix("  --> ")).unwrap();
        assert!(case.ends_with(place.split(':').next().unwrap()), "{case:?} fails at {place}");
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
