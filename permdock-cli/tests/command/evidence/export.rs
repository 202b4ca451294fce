use sqlx::{Connection, Executor, SqliteConnection};

use crate::evidence::bank::{Bank, DATABASE, IBAN, NOTE, entries};

#[tokio::test]
async fn every_change_is_in_the_chain_and_no_token_or_argument_is() {
    let (bank, requests) = Bank::with_history().await;
    let export = bank.export("");
    let expected = [
        (0, "asked", Some("carl")),
        (0, "signed", Some("tess")),
        (0, "approved", Some("tess")),
        (0, "resumed", Some("carl")),
        (1, "asked", Some("carl")),
        (1, "rejected", Some("tess")),
        (2, "asked", Some("carl")),
        (2, "expired", None),
        (3, "asked", Some("carl")),
        (3, "expired", None),
    ];
    assert_eq!(entries(&export).len(), expected.len(), "{export}");
    for (entry, (request, kind, by)) in entries(&export).iter().zip(expected) {
        assert_eq!(entry["type"], format!("approval.{kind}"));
        assert_eq!(entry["request"], requests[request].id.to_string());
        assert_eq!(entry["by"]["id"].as_str(), by);
        assert_eq!(entry["by"].get("issuer").is_some(), by.is_some());
    }
    let tokens = requests.map(|request| request.token.to_string());
    for secret in tokens.iter().map(String::as_str).chain([IBAN, NOTE, "111222333"]) {
        assert!(!export.contains(secret), "{secret}");
    }
    bank.verify(&export, "--public-key key.pub").says(0, "Verified 10 records in 2 chains.");
}

#[tokio::test]
async fn one_tenant_goes_to_a_new_file_with_the_url_from_the_environment() {
    let (bank, _) = Bank::with_history().await;
    let export = |args: &str| {
        bank.run_with(&format!("evidence export {args}"), |command| {
            command.env("PERMDOCK_DATABASE_URL", DATABASE)
        })
    };
    export("--tenant globex -o globex.jsonl").says(0, "");
    export("-o globex.jsonl").says(2, "cannot open globex.jsonl");
    bank.run("evidence verify globex.jsonl").says(0, "2 records in 1 chain.");
    export("--tenant glbex -o typo.jsonl").says(2, r#"no evidence of tenant "glbex""#);
    assert!(!bank.path("typo.jsonl").exists());
}

#[tokio::test]
async fn a_database_is_never_created_or_migrated() {
    let bank = Bank::new().await;
    bank.run("evidence export --database sqlite://new.db?mode=rwc")
        .says(2, "cannot open the database");
    assert!(!bank.path("new.db").exists());
    std::fs::write(bank.path("empty.db"), "").unwrap();
    bank.run("evidence export --database sqlite://empty.db").says(2, "run its migrations first");
    assert!(std::fs::read(bank.path("empty.db")).unwrap().is_empty());
}

#[tokio::test]
async fn a_password_is_never_printed() {
    let bank = Bank::new().await;
    // None of these gets as far as connecting.
    let url = "postgres://app:hunter2@localhost:port/app";
    for args in [
        "evidence export".to_owned(),
        "evidence export --help".to_owned(),
        "evidence export --database postgres://app:1/hunter2@localhost/app".to_owned(),
        format!("evidence export {url}"),
        format!("evidence export --url={url}"),
        format!("evidence verify {url}"),
        format!("migrations {url}"),
    ] {
        let ran = bank.run_with(&args, |command| command.env("PERMDOCK_DATABASE_URL", url));
        assert_eq!(ran.code, if args.ends_with("--help") { 0 } else { 2 }, "{args}");
        assert!(!(ran.out + &ran.err).contains("hunter2"), "{args}");
    }
}

#[tokio::test]
async fn sealing_does_not_bless_a_tail_cut_off_in_the_database() {
    let (bank, _) = Bank::with_history().await;
    let url = format!("sqlite://{}", bank.path("bank.db").display());
    let cut = "DELETE FROM permdock_evidence WHERE position = 8;
        UPDATE permdock_chains SET length = 7, hash = (SELECT hash FROM permdock_evidence WHERE position = 7) WHERE length = 8";
    SqliteConnection::connect(&url).await.unwrap().execute(cut).await.unwrap();
    let export = bank.export("--signing-key key.pem");
    bank.verify(&export, "").says(0, "No signature was checked");
    bank.verify(&export, "--public-key key.pub")
        .says(1, r#"record 8 of tenant "acme" was removed"#);
}

#[tokio::test]
async fn the_printed_migrations_make_a_database_that_exports() {
    let bank = Bank::new().await;
    let url = format!("sqlite://{}?mode=rwc", bank.path("own.db").display());
    let sql = sqlx::AssertSqlSafe(bank.run("migrations sqlite").out);
    SqliteConnection::connect(&url).await.unwrap().execute(sql).await.unwrap();
    let export = bank.run("evidence export --database sqlite://own.db").out;
    bank.verify(export, "").says(0, "0 records in 0 chains");
    bank.run("migrations postgres").says(0, &permdock_approvals::PostgresStore::migrations()[0]);
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupted_export_leaves_no_file() {
    use rustix::process::{Pid, Signal, kill_process};

    let (bank, _) = Bank::with_history().await;
    let url = format!("sqlite://{}", bank.path("bank.db").display());
    // Reading these links never ends.
    let endless = "ALTER TABLE permdock_evidence RENAME TO real; CREATE VIEW permdock_evidence AS
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT real.* FROM n CROSS JOIN real WHERE i = 0";
    SqliteConnection::connect(&url).await.unwrap().execute(endless).await.unwrap();
    std::fs::create_dir(bank.path("out")).unwrap();
    let files = || std::fs::read_dir(bank.path("out")).unwrap().count();
    let mut export = std::process::Command::new(env!("CARGO_BIN_EXE_permdock"));
    export
        .args(["evidence", "export", "--database", &url, "--output"])
        .arg(bank.path("out/all.jsonl"));
    let mut export = export.stderr(std::process::Stdio::null()).spawn().unwrap();
    permdock_tests::stores::until("the export's start", async || files() == 1).await;
    assert!(!bank.path("out/all.jsonl").exists());
    kill_process(Pid::from_child(&export), Signal::INT).unwrap();
    assert_eq!((export.wait().unwrap().code(), files()), (Some(130), 0));
}
