//! The inbox, over HTTP and in a real browser.

mod browser;
mod chromium;
mod forms;
mod mounting;
mod pages;

use permdock_tests::{Answer, Call, Server};

/// A form as a browser on the app's own page sends it. The client follows the redirect.
fn form(app: &Server, path: &str, body: &str) -> Call {
    app.post(path)
        .header("origin", app.origin())
        .header("content-type", "application/x-www-form-urlencoded")
        .body(body)
}

/// Asserts that the page's words, without their markup, hold each phrase.
#[track_caller]
fn says(page: &Answer, phrases: &[&str]) {
    assert_eq!(page.header("content-type"), Some("text/html; charset=utf-8"), "{}", page.text);
    let body = page.text.split_once("<body>").unwrap().1;
    let text: String = body.split('<').map(|it| it.split_once('>').map_or(it, |it| it.1)).collect();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(words.contains(phrase), "no {phrase:?} in {words:?}");
    }
}
