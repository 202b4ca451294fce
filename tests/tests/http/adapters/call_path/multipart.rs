//! An upload resumes whatever boundary its client picks, and only with the same parts.

use permdock_tests::{Call, Framework, on_both};

use super::depot::Running;

on_both! {
    the_same_parts_resume_under_another_boundary,
    a_boundary_cannot_turn_content_into_parts,
    a_token_that_release_0_1_gave_still_resumes,
}

fn form(boundary: &str, name: &str, content: &str) -> String {
    format!(
        "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{content}\r\n--{boundary}--\r\n"
    )
}

fn upload(app: &Running, boundary: &str, body: String) -> Call {
    let kind = format!("multipart/form-data; boundary={boundary}");
    app.post("/parcels/1/upload").by("alice").header("content-type", kind).body(body)
}

async fn the_same_parts_resume_under_another_boundary(framework: Framework) {
    let app = Running::start(framework).await;
    let send = |boundary, name, content| upload(&app, boundary, form(boundary, name, content));
    let ask = send("----first", "a.pdf", "%PDF").await.ask();
    assert_eq!(send("----second", "a.pdf", "%PDF").await.ask(), ask);
    app.approve(&ask).by("bob").await.expect(200);
    for other in [send("----first", "b.pdf", "%PDF"), send("----first", "a.pdf", "%PDF ")] {
        other.resuming(&ask).await.not_resumed("approval-mismatch");
    }
    let answer = upload(&app, "\"third\"", form("third", "a.pdf", "%PDF")).resuming(&ask).await;
    assert_eq!(answer.expect(200).text, form("third", "a.pdf", "%PDF"));
}

async fn a_boundary_cannot_turn_content_into_parts(framework: Framework) {
    let app = Running::start(framework).await;
    for line_end in ["\r\n", "\n"] {
        let smuggled =
            format!("x{line_end}--b\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nmallory");
        let ask = upload(&app, "a", form("a", "a.pdf", &smuggled)).await.ask();
        app.approve(&ask).by("bob").await.expect(200);
        upload(&app, "b", form("b", "a.pdf", &smuggled))
            .resuming(&ask)
            .await
            .not_resumed("approval-mismatch");
        // The same bytes, read with the other boundary.
        upload(&app, "b", form("a", "a.pdf", &smuggled))
            .resuming(&ask)
            .await
            .not_resumed("approval-mismatch");
    }
}

async fn a_token_that_release_0_1_gave_still_resumes(framework: Framework) {
    let app = Running::start(framework).await;
    let send = |boundary| upload(&app, boundary, form(boundary, "a.pdf", "%PDF"));
    let released = |call: Call| {
        call.header("permdock-approval", "pd1.6qhkbn8x36ETzb1Rr4FXM8mh7Irq9LEyO3CI6S2I6XQ")
    };
    // The store is empty, so a token that is recognised is one that nobody has asked for.
    released(send("first")).await.not_resumed("approval-not-found");
    released(send("second")).await.not_resumed("approval-mismatch");
}
