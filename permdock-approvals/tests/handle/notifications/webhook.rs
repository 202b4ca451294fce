//! The webhook notifier, against a receiver on loopback.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use permdock_approvals::{ApprovalEvent, Notifier, Webhook, WebhookError};
use permdock_tests::{Clock, Server, logs, run_case};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use crate::notifications::support::{ask, builder, recorder, run};

const SECRET: &str = "whsec_dGhpcyBzZWNyZXQgaXMgZm9yIHRlc3RzIG9ubHkhISE=";

/// Answers with each status in turn, and then with the last one.
struct Receiver {
    server: Server,
    received: Arc<Mutex<Vec<(HeaderMap, String)>>>,
}

impl Receiver {
    fn start(statuses: &[u16]) -> Self {
        let (statuses, received) = (statuses.to_vec(), Arc::new(Mutex::new(Vec::new())));
        let log = Arc::clone(&received);
        let receive = move |headers: HeaderMap, body: String| async move {
            let mut log = log.lock().unwrap();
            let status = statuses[log.len().min(statuses.len() - 1)];
            log.push((headers, body));
            (StatusCode::from_u16(status).unwrap(), [("location", "/moved")])
        };
        Self { server: Server::axum(axum::Router::new().fallback(receive)), received }
    }

    fn webhook(&self) -> Webhook {
        let url = format!("{}/private-path?key=private-key", self.server.origin());
        Webhook::new(&url, SECRET).unwrap().backoff([Duration::ZERO; 2])
    }

    /// The bodies, each checked by the specification's own library.
    fn verified(&self) -> Vec<Value> {
        let verifier = standardwebhooks::Webhook::new(SECRET).unwrap();
        let received = self.received.lock().unwrap();
        let bodies = received.iter().map(|(headers, body)| {
            verifier.verify(body.as_bytes(), headers).unwrap();
            verifier.verify(format!("{body} ").as_bytes(), headers).unwrap_err();
            assert_eq!(headers["content-type"], "application/json");
            let body: Value = serde_json::from_str(body).unwrap();
            assert_eq!(headers["webhook-id"], body["id"].as_str().unwrap());
            body
        });
        bodies.collect()
    }
}

/// Lets a test learn when the handle has finished with a webhook.
struct Then<First, Second>(First, Second);

#[permdock_approvals::async_trait]
impl<First: Notifier, Second: Notifier> Notifier for Then<First, Second> {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), permdock_approvals::BoxError> {
        self.0.notify(event).await.and(self.1.notify(event).await)
    }
}

async fn event() -> ApprovalEvent {
    let (recorder, recording) = recorder();
    ask(&builder(&Clock::default()).notifier(recorder).build().unwrap(), 1).await;
    recording.all().await.remove(0)
}

#[test]
fn a_stock_library_verifies_every_event_and_retries_keep_the_order() {
    run_case(async {
        let (receiver, (recorder, recording)) = (Receiver::start(&[503, 204]), recorder());
        let builder = builder(&Clock::default()).notifier(Then(receiver.webhook(), recorder));
        let request = run(&builder.build().unwrap(), 1).await;
        recording.all().await;

        let bodies = receiver.verified();
        let kinds = ["asked", "asked", "signed", "signed", "approved", "resumed"];
        assert_eq!(bodies.len(), kinds.len());
        for (body, kind) in bodies.iter().zip(kinds) {
            assert_eq!(body["type"], format!("approval.{kind}"));
            assert_eq!(body["timestamp"], "2030-01-01T00:00:00Z");
            assert_eq!(body["token"], request.token.to_string());
        }
        assert_eq!(bodies[0]["data"], json!(request));
    });
}

#[test]
fn only_what_may_pass_is_retried_and_no_redirect_is_followed() {
    run_case(async {
        let event = event().await;
        let mut cases = vec![(vec![200], 1, true), (vec![500, 429, 202], 3, true)];
        cases.push((vec![503, 400, 200], 2, false));
        cases.extend([408, 429, 500, 599].map(|status| (vec![status], 3, false)));
        cases.extend([301, 302, 307, 308, 401, 404, 410].map(|status| (vec![status], 1, false)));
        for (statuses, attempts, delivered) in cases {
            let receiver = Receiver::start(&statuses);
            assert_eq!(receiver.webhook().notify(&event).await.is_ok(), delivered, "{statuses:?}");
            assert_eq!(receiver.verified(), vec![json!(event); attempts], "{statuses:?}");
        }
    });
}

#[test]
fn a_receiver_that_hangs_up_is_tried_again_after_the_backoff() {
    run_case(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (pause, event) = (Duration::from_millis(20), event().await);
        let webhook = Webhook::new(&url, SECRET).unwrap().backoff([pause]);
        let hang_up = async {
            let first = listener.accept().await.unwrap();
            let start = std::time::Instant::now();
            drop(first);
            drop(listener.accept().await.unwrap());
            start.elapsed()
        };
        let (result, between) = tokio::join!(webhook.notify(&event), hang_up);
        assert!(result.is_err() && between >= pause);
    });
}

#[test]
fn a_silent_receiver_times_out() {
    run_case(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let webhook = Webhook::new(&url, SECRET).unwrap().backoff([Duration::ZERO]);
        let result = webhook.timeout(Duration::from_millis(50)).notify(&event().await).await;
        let error = result.unwrap_err().to_string();
        assert!(error.contains("timeout"), "{error}");
    });
}

#[test]
fn an_https_url_opens_with_a_tls_handshake() {
    run_case(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let (webhook, event) = (Webhook::new(&url, SECRET).unwrap().backoff([]), event().await);
        let first_byte = async { listener.accept().await.unwrap().0.read_u8().await.unwrap() };
        let (result, record_type) = tokio::join!(webhook.notify(&event), first_byte);
        assert_eq!((result.is_err(), record_type), (true, 22));
    });
}

#[test]
fn a_lost_event_is_logged_without_the_secret_or_the_path() {
    run_case(async {
        let (receiver, (recorder, recording)) = (Receiver::start(&[500]), recorder());
        let builder = builder(&Clock::default()).notifier(Then(receiver.webhook(), recorder));
        run(&builder.build().unwrap(), 1).await;
        for event in recording.all().await {
            assert!(logs::lines_with(&event.id)[0].contains("status 500"));
        }
        assert_eq!(receiver.verified().len(), 15);
        for private in [&SECRET[6..20], "private-path", "private-key"] {
            assert!(logs::lines_with(private).is_empty());
        }
        assert_eq!(
            format!("{:?}", receiver.webhook()),
            r#"Webhook { host: "127.0.0.1", timeout: 15s, backoff: [0ns, 0ns], .. }"#
        );
    });
}

#[test]
fn bad_urls_and_secrets_are_refused_at_construction() {
    for url in [
        "",
        "/hook",
        "hooks.example",
        "hooks.example:443",
        "ftp://hooks.example",
        "https://",
        "https://:443",
        "https://ann:password@hooks.example:443",
        "https://hooks.example:99999",
        "https://hooks.example:0",
        "https://hooks.example/a b",
        "https://hooks.example/\n",
    ] {
        assert_eq!(Webhook::new(url, SECRET).unwrap_err(), WebhookError::Url, "{url}");
    }
    let secret = |groups, end| format!("whsec_{}{end}", "QUJD".repeat(groups));
    for bad in
        [secret(0, ""), secret(7, "QUI="), secret(21, "QUI="), secret(8, "!"), SECRET[6..].into()]
    {
        assert_eq!(Webhook::new("https://hooks.example", &bad).unwrap_err(), WebhookError::Secret);
    }
    assert!(Webhook::new("https://hooks.example/a?b=c", &secret(8, "")).is_ok());
    assert!(Webhook::new("http://[::1]:8080", &secret(21, "QQ==")).is_ok());
}
