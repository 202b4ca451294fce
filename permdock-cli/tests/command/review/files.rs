use permdock_core::catalog::Catalog;
use serde_json::{Value, json};

use crate::review::support::{diff_json, json, run};

const SAVED: &str = include_str!("../../fixtures/catalog-v1.json");

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_cause() {
    let utf16 = |bom: &str| {
        Vec::from_iter(format!("{bom}{SAVED}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let edited = |from, to| SAVED.replacen(from, to, 1).into_bytes();
    let cases = [
        (b" \n".to_vec(), "is empty"),
        (br#"{"name": "a package"}"#.to_vec(), "not a PermDock catalog"),
        (b"[1]".to_vec(), "not a PermDock catalog"),
        (b"roles: [clerk]".to_vec(), "not a PermDock catalog"),
        (b"\x89PNG\r\n".to_vec(), "not UTF-8"),
        (edited(": 1,", ": 2, \"novel\": true,"), "of version 2, newer than"),
        (utf16("\u{feff}"), "UTF-16"),
        (utf16(""), "UTF-16"),
        (SAVED.as_bytes()[..9].to_vec(), "cut short"),
        (SAVED.as_bytes()[..SAVED.len() / 2].to_vec(), "cut short"),
        (
            edited("  \"approvalW", "<<<<<<< HEAD\n  \"approvalW"),
            "line 3 is a merge-conflict marker",
        ),
        (
            edited("\"principal\"", "\"owner\\u001b\""),
            "damaged at line 4: unknown field `owner\\u{1b}`",
        ),
        (edited(": 86400", &format!(": {}", "[".repeat(100_000))), "damaged"),
        (vec![b' '; Catalog::MAX_BYTES + 1], "larger than 64 MiB"),
        (b"{},".repeat(1_500_001), "more than 1500000 objects"),
    ];
    for (bytes, cause) in cases {
        for (run, name) in [
            (run("diff", &[SAVED.as_bytes(), &bytes]), "1.json"),
            (run("doctor", &[&bytes]), "0.json"),
        ] {
            assert_eq!((run.code, &*run.out), (2, ""));
            assert!(run.err.contains(cause) && run.err.contains(name), "{cause}: {}", run.err);
        }
    }
    assert!(run("doctor missing.json", &[]).err.contains("cannot open missing.json"));
    assert!(diff_json(SAVED, &format!("\u{feff}{}", SAVED.replace('\n', "\r\n"))).is_empty());
}

fn with_rules(rules: impl IntoIterator<Item = Value>) -> String {
    let mut catalog = json(&catalog! {});
    catalog["resources"]["bill"]["permissions"]["bill.pay"]["rules"] = rules.into_iter().collect();
    catalog.to_string()
}

#[test]
fn each_format_keeps_names_as_text() {
    let role = "a`\u{1b}[2J\n# <b>\u{202e}@all";
    let files =
        [with_rules([]), with_rules([json!({ "effect": "allow", "to": [{ "roles": [role] }] })])];
    let files = files.each_ref().map(String::as_bytes);
    let change = r"`bill.pay`: `` a`\u{1b}[2J\n# <b>\u{202e}@all `` gains access";
    let text = run("diff", &files);
    assert_eq!((text.code, text.out), (0, format!("Access widens.\n\nWidened (1)\n  {change}\n")));
    assert_eq!(
        run("diff --format markdown", &files).out,
        format!("Access widens.\n\n### Widened (1)\n\n- {change}\n")
    );
    assert_eq!(run("diff --fail-on-widening", &[files[1], files[0]]).code, 0);
    assert_eq!(run("diff", &[files[0], files[0]]).out, "Access does not change.\n");
}

#[test]
fn a_condition_too_deep_to_read_counts_as_widening() {
    for (open, close) in
        [("(", ")"), ("!", ""), ("return ", ""), ("{", "}"), ("|x| ", ""), ("[", "]")]
    {
        for depth in [95, 190, 100_000] {
            let [old, new] = ["a", "b"].map(|field| {
                let when =
                    format!("|row, _| {}row.{field}{}", open.repeat(depth), close.repeat(depth));
                with_rules([json!({ "effect": "allow", "to": [{ "anyone": true }], "when": when })])
            });
            assert!(diff_json(&old, &new)[0].starts_with("uncompared"));
        }
    }
}

#[test]
fn each_of_ten_thousand_edited_rules_finds_its_own() {
    let [old, new] = [200, 100].map(|limit| {
        with_rules((0..10_000).map(|id| {
            let when = format!("|bill, _| bill.payee == {id} && bill.amount < {limit}");
            json!({ "effect": "allow", "to": [{ "roles": ["clerk"] }], "when": when })
        }))
    });
    let changes = diff_json(&old, &new);
    assert_eq!(changes.len(), 10_000);
    assert!(changes.iter().all(|line| line.starts_with("narrowed")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_catalog_is_examined_in_little_memory() {
    let held = r#"{"scope":"s","rules":[{"effect":"allow","to":[{"roles":["clerk"]}]}]}"#;
    // Each permission that nobody holds is a finding.
    for (permission, count, format) in
        [(held, 50_000, "text"), (r#"{"scope":"s"}"#, 150_000, "json")]
    {
        let permissions = Vec::from_iter((0..count).map(|n| format!(r#""big.p{n}":{permission}"#)));
        let big =
            format!(r#""resources": {{"big":{{"permissions":{{{}}}}},"#, permissions.join(","));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, SAVED.replacen(r#""resources": {"#, &big, 1)).unwrap();
        let capped = r#"ulimit -v 200000 && exec "$0" doctor --format "$1" "$2""#;
        let mut doctor = std::process::Command::new("sh");
        doctor.args(["-c", capped, env!("CARGO_BIN_EXE_permdock"), format]);
        let output = doctor.arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{format}: {:?}", output.status);
        assert!(String::from_utf8_lossy(&output.stdout).contains("finding"));
    }
}
