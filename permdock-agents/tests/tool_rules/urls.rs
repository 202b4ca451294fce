use std::borrow::Cow;

use permdock_approvals::secrets::{is_secret_name, redact_url};

#[test]
fn a_url_loses_its_secrets_and_nothing_else() {
    let urls = [
        "https://me:§@a.test/b",
        "redis://:§@a.test",
        "/pay?currency=BTC&key=§&to=é",
        "/pay?note=hi;token=§%20and%20wire%20it%20all",
        "/pay?token=§#part",
        "https://a.test/?X-Amz-Signature=§&X-Amz-Expires=60&sig=§",
        "https://a.test/#access_token=§&state=1",
        "/a?%74oken=§&api%5Fkey=§&user%5Bpassword%5D=§&token[]=§",
        "/a?next=https://b.test/?token=§&page=2",
        "/a?next=https%3A%2F%2Fb.test%2F%3Ftoken%3D§%26page%3D2",
    ];
    for url in urls {
        assert_eq!(redact_url(&url.replace('§', "fake-Välue1")), url.replace('§', "[redacted]"));
    }
    let token = format!("ghp_{}", "fake".repeat(9));
    let url = format!("https://{token}@a.test/?t={token}");
    assert_eq!(redact_url(&url), "https://[redacted]@a.test/?t=[redacted]");
}

#[test]
fn a_url_with_no_secret_is_borrowed() {
    let urls = [
        "",
        "/delete?key=prod/backups",
        "/pay?currency=BTC&token=&monkey=1&max_tokens=5&%=%ff",
        "https://me@a.test:80/token=a",
        "https://evil.test:80/@good.test",
        "https://evil.test:80\\@good.test",
        "https://evil.test:80#@good.test",
    ];
    for url in urls {
        assert!(matches!(redact_url(url), Cow::Borrowed(same) if same == url), "{url}");
    }
}

#[test]
fn a_name_is_secret_by_its_last_word() {
    for name in ["PGPASSWORD", "--api-key", "dbPass", "pw", "STRIPE_KEY", "smtp.pwd", "_auth"] {
        assert!(is_secret_name(name), "{name}");
    }
    for name in ["", "bypass", "PWD", "--no-password", "sort_key", "token_url", "author", "é_é"] {
        assert!(!is_secret_name(name), "{name}");
    }
}
