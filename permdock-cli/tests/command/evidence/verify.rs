use sqlx::{Connection, Executor, SqliteConnection};

use crate::evidence::bank::Bank;

const KEY: &str = "--public-key key.pub";

fn changed(export: &str, change: impl FnOnce(&mut Vec<String>)) -> String {
    let mut lines = export.lines().map(str::to_owned).collect();
    change(&mut lines);
    lines.join("\n") + "\n"
}

#[tokio::test]
async fn the_first_bad_record_is_named() {
    type Change = fn(&mut Vec<String>);
    let (bank, _) = Bank::with_history().await;
    let export = bank.export("");
    let cases: [(Change, u8, &str); 8] = [
        (|lines| lines[3] = lines[3].replace("tess", "mallory"), 2, "was edited (line 4)"),
        (|lines| lines[3] = "not JSON".into(), 2, "was edited"),
        (|lines| lines[3] = "x".repeat(2 << 20), 2, "was edited"),
        (|lines| _ = lines.remove(2), 1, "was removed"),
        (|lines| _ = lines.remove(9), 8, "was removed"),
        (|lines| lines.swap(4, 7), 3, "is out of order"),
        (|lines| lines.insert(5, lines[4].clone()), 3, "is out of order"),
        (|lines| _ = lines.remove(10), 9, "belongs to another tenant"),
    ];
    for (change, position, flaw) in cases {
        let named = format!(r#"record {position} of tenant "acme" {flaw}"#);
        bank.verify(changed(&export, change), "").says(1, &named);
    }
}

#[tokio::test]
async fn damaged_bytes_are_broken_evidence() {
    let (bank, _) = Bank::with_history().await;
    let export = bank.export("");
    let signer = export.find("tess").unwrap();
    bank.verify(&export[..signer], KEY).says(1, "the file is cut short at line 4");
    for kept in [7, 13] {
        bank.verify(changed(&export, |lines| lines.truncate(kept)), KEY)
            .says(1, "file is cut short");
    }
    bank.verify(export.repeat(2), KEY).says(1, "more after");
    bank.verify("", KEY).says(1, "not a PermDock evidence export");
    let mut bytes = export.into_bytes();
    bytes[signer] = 0xff;
    bank.verify(bytes, KEY).says(1, r#"record 2 of tenant "acme" was edited"#);
}

#[tokio::test]
async fn one_of_the_keys_must_have_signed() {
    let (bank, _) = Bank::with_history().await;
    let export = bank.export("");
    bank.verify(&export, "--public-key other.pub").says(1, "none of these keys has signed");
    bank.verify(&export, "--public-key other.pub --public-key key.pub")
        .says(0, "Every chain is signed");
    let stripped = changed(&export, |lines| {
        lines[1] = format!("{}}}}}", lines[1].split_once(r#","signature""#).unwrap().0);
    });
    bank.verify(stripped, KEY).says(1, "none of these keys has signed");
}

#[tokio::test]
async fn a_seal_shows_a_chain_dropped_from_the_file() {
    let (bank, _) = Bank::with_history().await;
    let (export, strict) = (bank.export("--signing-key key.pem"), format!("{KEY} --sealed"));
    bank.verify(&export, &strict).says(0, "the export is sealed");
    let dropped = changed(&export, |lines| _ = lines.drain(10..13))
        .replace(r#""chains":2,"records":10"#, r#""chains":1,"records":8"#);
    bank.verify(dropped, KEY).says(1, "the seal covers other chains");
    bank.verify(bank.export(""), &strict).says(1, "no seal");
    bank.verify(bank.export("--signing-key other.pem"), KEY).says(1, "none of these keys made");
}

#[tokio::test]
async fn being_unable_to_check_has_its_own_exit_code() {
    let bank = Bank::new().await;
    bank.run("evidence verify missing.jsonl").says(2, "cannot open missing.jsonl");
    bank.verify(bank.export(""), "--public-key key.pem").says(2, "expected an Ed25519 public key");
    bank.verify(r#"{"permdock-evidence":{"v":3}}"#, "").says(2, "upgrade PermDock");
}

#[tokio::test]
async fn files_that_went_through_windows_verify() {
    let (bank, _) = Bank::with_history().await;
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let key = std::fs::read_to_string(bank.path("key.pub")).unwrap();
    std::fs::write(bank.path("key.pub"), windows(key)).unwrap();
    bank.verify(windows(bank.export("")), KEY).says(0, "10 records");
}

#[tokio::test]
async fn text_from_the_file_stays_text() {
    let bank = Bank::new().await;
    let text = r"\u001b[2J\u009b\u202e\r\nVerified";
    for line in [
        format!(r#"{{"head":{{"tenant":"{text}","length":1,"hash":""}}}}"#),
        format!(r#"{{"{text}":1}}"#),
    ] {
        let ran = bank.verify(format!("{{\"permdock-evidence\":{{\"v\":1}}}}\n{line}\n{{}}\n"), "");
        ran.says(1, r"\u{1b}[2J");
        assert!(
            ran.err.trim_end().bytes().all(|byte| (b' '..=b'~').contains(&byte)),
            "{:?}",
            ran.err
        );
    }
}

#[tokio::test]
async fn an_earlier_export_shows_a_chain_that_was_rolled_back_or_dropped() {
    let bank = Bank::new().await;
    let url = format!("sqlite://{}", bank.path("bank.db").display());
    let mut database = SqliteConnection::connect(&url).await.unwrap();
    bank.ask("acme", 1).await;
    bank.ask("globex", 1).await;
    bank.seal().await;
    database.execute("CREATE TABLE saved AS SELECT * FROM permdock_chains").await.unwrap();
    bank.ask("acme", 2).await;
    bank.seal().await;
    std::fs::write(bank.path("old.jsonl"), bank.export("")).unwrap();
    let since = format!("{KEY} --since old.jsonl");
    bank.verify(bank.export(""), &since).says(0, "holds all of the earlier export");
    bank.verify(bank.export("--tenant acme"), &since).says(1, r#"1 of tenant "globex" is not as"#);

    let restore = "REPLACE INTO permdock_chains SELECT * FROM saved; DELETE FROM permdock_evidence WHERE position > 1";
    database.execute(restore).await.unwrap();
    // First it is shorter, and then as long again.
    for cents in [3, 4] {
        bank.verify(bank.export(""), KEY).says(0, "Every chain is signed");
        bank.verify(bank.export(""), &since).says(1, r#"record 2 of tenant "acme" is not as"#);
        bank.ask("acme", cents).await;
        bank.seal().await;
    }
    std::fs::write(bank.path("old.jsonl"), "{}").unwrap();
    bank.verify(bank.export(""), &since).says(2, "in the earlier export, line 1");
}
