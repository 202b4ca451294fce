//! Declared inputs that come as forms.

use permdock_tests::{Call, Framework, Server, on_both};
use serde_json::json;

use super::desk::Desk;

on_both!(
    a_form_is_decided_and_shown_as_json_is,
    a_file_is_bound_by_its_content,
    a_page_resumes_with_the_token_in_its_query,
    a_malformed_form_spends_nothing,
    another_sites_page_cannot_send_one,
);

const PATH: &str = "/projects/web/tickets/1/log";
const FILE: &str = "name=\"file\"; filename=\"a.txt\"\r\nContent-Type: Text/Plain; charset=utf-8";

fn log(server: &Server) -> Call {
    server.post(PATH).by("ann")
}

async fn a_form_is_decided_and_shown_as_json_is(framework: Framework) {
    let (_, server) = Desk::start(framework);
    let answer =
        log(&server).form("hours=1.5&note=&tags=a+b&tags=%C3%A9&is_urgent=on&csrf=x").await;
    assert_eq!(answer.text, r#"1.5 None ["a b", "é"] true None"#);
    log(&server).form("hours=25").await.denied("condition");

    let ask = server.approved(log(&server).form("hours=9&note=late"), &["fay"]).await;
    let request = server.request(&ask).by("fay").await.json;
    assert_eq!(
        (&request["summary"]["input.hours"], &request["unshown"]),
        (&json!(9.0), &json!(["note"]))
    );
    log(&server).form("hours=9&note=other").resuming(&ask).await.not_resumed("approval-mismatch");
    log(&server).form("note=l%61te&hours=9").resuming(&ask).await.expect(200);
}

async fn a_page_resumes_with_the_token_in_its_query(framework: Framework) {
    let (_, server) = Desk::start(framework);
    let send = |query: &str| server.post(&format!("{PATH}{query}")).by("ann").form("hours=9");
    for (asked, before) in [("", "?"), ("?tab=1", "?tab=1&")] {
        let ask = server.approved(send(asked), &["fay"]).await;
        let resuming = format!("{before}permdock-approval={}", ask.token);
        send(&format!("{resuming}&tab=2")).await.not_resumed("approval-mismatch");
        send(&resuming).resuming(&ask).await.not_resumed("approval-mismatch");
        send(&resuming).await.expect(200);
        send(&resuming).await.not_resumed("approval-consumed");
    }

    // This call has no input, so only its token is refused for where it comes from.
    let path = "/projects/web/tickets/2/escalate";
    let ask = server.approved(server.post(path).by("ann"), &["fay"]).await;
    let from = |site| {
        let call = server.post(&format!("{path}?permdock-approval={}", ask.token));
        call.by("ann").header("sec-fetch-site", site)
    };
    from("cross-site").await.not_resumed("approval-mismatch");
    from("same-origin").await.expect(200);
}

async fn a_file_is_bound_by_its_content(framework: Framework) {
    let (_, server) = Desk::start(framework);
    let upload = |boundary, content| {
        log(&server).multipart(boundary, &[("name=hours", "9"), (FILE, content)])
    };
    let ask = server.approved(upload("one", "abc"), &["fay"]).await;
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let shown = json!({ "name": "a.txt", "size": 3, "type": "text/plain", "sha256": sha256 });
    assert_eq!(server.request(&ask).by("fay").await.json["summary"]["input.file"], shown);
    upload("one", "abd").resuming(&ask).await.not_resumed("approval-mismatch");
    assert!(upload("two", "abc").resuming(&ask).await.text.ends_with(r#"Some(("a.txt", b"abc"))"#));

    let none_chosen = [("name=hours", "1"), ("name=file; filename=\"\"", "")];
    assert!(log(&server).multipart("x", &none_chosen).await.text.ends_with("None"));
    log(&server).json(json!({ "hours": 1, "file": shown })).await.problem(400, "validation");
}

async fn a_malformed_form_spends_nothing(framework: Framework) {
    let (desk, server) = Desk::start_with(framework, |builder| builder.body_limit(300));
    let ask = server.approved(log(&server).form("hours=9"), &["fay"]).await;
    let cut_short = log(&server)
        .header("content-type", "multipart/form-data; boundary=x")
        .body("--x\r\nContent-");
    for (call, cause) in [
        (log(&server).form("hours=9&hours=1"), "at `hours`: it is given more than once"),
        (log(&server).form("hours=NaN"), "at `hours`: expected a number"),
        (log(&server).form("note=x"), "missing field `hours`"),
        (log(&server).form("hours=9&note=%FF"), "not UTF-8"),
        (log(&server).form("hours=9&file=a.txt"), "expected a file"),
        (log(&server).form(r#"{"hours":9}"#), "application/json"),
        (log(&server).multipart("x", &[("name=hours; filename=h", "9")]), "got a file"),
        (log(&server).header("content-type", "multipart/form-data").body("x"), "malformed"),
        (cut_short, "malformed"),
    ] {
        let answer = call.resuming(&ask).await.problem(400, "validation");
        assert!(answer.text.contains(cause), "{}", answer.text);
    }
    log(&server).multipart("x", &[(FILE, &"a".repeat(300))]).resuming(&ask).await.blank(413);
    assert_eq!(desk.runs(), 0);
    log(&server).form("hours=9").resuming(&ask).await.expect(200);
}

async fn another_sites_page_cannot_send_one(framework: Framework) {
    let (desk, server) =
        Desk::start_with(framework, |builder| builder.trust_origin("https://ours.example"));
    // A browser repeats these credentials by itself, as it does cookies.
    let from = |origin| {
        server
            .post(PATH)
            .header("authorization", "Basic ann")
            .header("origin", origin)
            .form("hours=1")
    };
    from("https://theirs.example").await.blank(403);
    from("null").await.blank(403);
    assert_eq!(desk.runs(), 0);
    from("https://ours.example").await.expect(200);
    from(&server.origin()).await.expect(200);
    log(&server).header("origin", "https://theirs.example").form("hours=1").await.expect(200);
}
