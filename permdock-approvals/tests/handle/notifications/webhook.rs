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
        Self::asking_for("0", statuses)
    }

    fn asking_for(retry_after: &'static str, statuses: &[u16]) -> Self {
        let (statuses, received) = (statuses.to_vec(), Arc::new(Mutex::new(Vec::new())));
        let log = Arc::clone(&received);
        let receive = move |headers: HeaderMap, body: String| async move {
            let mut log = log.lock().unwrap();
            let status = statuses[log.len().min(statuses.len() - 1)];
            log.push((headers, body));
            (
                StatusCode::from_u16(status).unwrap(),
                [("location", "/moved"), ("retry-after", retry_after)],
            )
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

async fn event() -> ApprovalEvent {
    let (recorder, recording) = recorder();
    ask(&builder(&Clock::default()).notifier(recorder).build().unwrap(), 1).await;
    recording.all().await.remove(0)
}

#[test]
fn a_stock_library_verifies_every_event_and_retries_keep_the_order() {
    run_case(async {
        let receiver = Receiver::start(&[503, 204]);
        let permdock = builder(&Clock::default()).notifier(receiver.webhook()).build().unwrap();
        let request = run(&permdock, 1).await;
        permdock.flush().await;

        let bodies = receiver.verified();
        let kinds = ["asked", "asked", "signed", "signed", "approved", "resumed"];
        assert_eq!(bodies.len(), kinds.len());
        for (body, kind) in bodies.iter().zip(kinds) {
            assert_eq!(body["type"], format!("approval.{kind}"));
            assert_eq!(body["timestamp"], "2030-01-01T00:00:00Z");
            assert_eq!(body["token"], request.token.to_string());
        }
        assert_eq!((&bodies[0]["data"], &bodies[0]), (&json!(request), &bodies[1]));
    });
}

#[test]
fn every_failure_but_410_is_retried_and_no_redirect_is_followed() {
    run_case(async {
        let mut cases =
            vec![(vec![200], 1, 0), (vec![500, 429, 202], 3, 0), (vec![503, 410], 2, 1)];
        cases.extend([302, 307, 401, 404, 408, 429, 500].map(|status| (vec![status], 3, 1)));
        for (statuses, attempts, given_up) in cases {
            let receiver = Receiver::start(&statuses);
            let permdock = builder(&Clock::default()).notifier(receiver.webhook()).build().unwrap();
            ask(&permdock, 1).await;
            permdock.flush().await;
            let found = (receiver.verified().len(), permdock.dropped_events());
            assert_eq!(found, (attempts, given_up), "{statuses:?}");
        }
    });
}

#[test]
fn retry_after_is_honoured_in_seconds_or_as_a_date_up_to_a_day() {
    run_case(async {
        for (asked, too_soon) in [("3600", "59m"), ("Fri, 31 Dec 2100 23:59:59 GMT", "23h 59m")] {
            let (clock, receiver) = (Clock::default(), Receiver::asking_for(asked, &[429, 204]));
            let permdock = builder(&clock).notifier(receiver.webhook()).build().unwrap();
            run(&permdock, 1).await;
            for (time, attempts) in [("1s", 1), (too_soon, 1), ("1m 1s", 6)] {
                permdock.flush().await;
                clock.advance(time);
                permdock.flush().await;
                assert_eq!(receiver.verified().len(), attempts, "{asked}, {time}");
            }
        }
    });
}

#[test]
fn a_receiver_that_hangs_up_is_tried_again_after_the_backoff() {
    run_case(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let webhook = Webhook::new(&url, SECRET).unwrap().backoff([Duration::from_millis(20)]);
        let permdock = builder(&Clock::default()).notifier(webhook).build().unwrap();
        ask(&permdock, 1).await;
        for _ in 0..2 {
            drop(listener.accept().await.unwrap());
        }
        permdock.flush().await;
        assert_eq!(permdock.dropped_events(), 1);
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
        let receiver = Receiver::start(&[500]);
        let permdock = builder(&Clock::default()).notifier(receiver.webhook()).build().unwrap();
        run(&permdock, 1).await;
        permdock.flush().await;
        for event in receiver.verified() {
            assert!(logs::lines_with(event["id"].as_str().unwrap())[0].contains("status 500"));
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
