//! Calls a [`Server`], and checks what every answer of a kind must hold.

use std::collections::BTreeMap;
use std::pin::Pin;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::server::Server;

impl Server {
    pub fn call(&self, method: &str, target: &str) -> Call {
        let url = format!("{}{target}", self.origin());
        Call(self.client.request(method.parse().unwrap(), url))
    }

    pub fn get(&self, target: &str) -> Call {
        self.call("GET", target)
    }

    pub fn post(&self, target: &str) -> Call {
        self.call("POST", target)
    }

    pub fn approve(&self, ask: &Ask) -> Call {
        self.post(&format!("/approvals/{}/approve", ask.id))
    }

    pub fn reject(&self, ask: &Ask) -> Call {
        self.post(&format!("/approvals/{}/reject", ask.id))
    }

    pub fn request(&self, ask: &Ask) -> Call {
        self.get(&format!("/approvals/{}", ask.id))
    }

    /// Sends `call`, and has each of `approvers` sign the request that it opens.
    pub async fn approved(&self, call: Call, approvers: &[&str]) -> Ask {
        let ask = call.await.ask();
        for approver in approvers {
            self.approve(&ask).by(approver).await.expect(200);
        }
        ask
    }

    /// Sends a request as written, for framing that a client library would not produce.
    pub async fn raw(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Answer {
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let request =
            format!("{method} {path} HTTP/1.1\r\nhost: {}\r\n{headers}\r\n{body}", self.address);
        let mut socket = self.connect().await;
        socket.write_all(request.as_bytes()).await.unwrap();
        Answer::read(path, socket).await
    }

    pub async fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address).await.unwrap()
    }
}

/// A request under construction. Await it to send it.
#[must_use]
pub struct Call(reqwest::RequestBuilder);

impl Call {
    pub fn by(self, user: &str) -> Self {
        self.header("authorization", format!("Bearer {user}"))
    }

    /// Adds a header, beside any of the same name.
    pub fn header(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        Self(self.0.header(name, value.as_ref()))
    }

    pub fn resuming(self, ask: &Ask) -> Self {
        self.header("permdock-approval", &ask.token)
    }

    /// A body labelled as JSON, whether or not it is.
    pub fn json(self, body: impl ToString) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    pub fn form(self, body: &str) -> Self {
        self.header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    /// Each part is the rest of its `Content-Disposition` with any further headers, and its content.
    pub fn multipart(self, boundary: &str, parts: &[(&str, &str)]) -> Self {
        let part = |(head, content): &(&str, &str)| {
            format!("--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n{content}\r\n")
        };
        let body = String::from_iter(parts.iter().map(part)) + &format!("--{boundary}--\r\n");
        self.header("content-type", format!("multipart/form-data; boundary={boundary}")).body(body)
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self(self.0.body(body.into()))
    }
}

impl IntoFuture for Call {
    type Output = Answer;
    type IntoFuture = Pin<Box<dyn Future<Output = Answer> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async {
            let response = self.0.send().await.unwrap();
            let (path, status) = (response.url().path().to_owned(), response.status().as_u16());
            let headers = (response.headers().iter())
                .map(|(name, value)| (name.to_string(), value.to_str().unwrap().to_owned()))
                .collect();
            Answer::new(&path, status, headers, response.text().await.unwrap())
        })
    }
}

/// What an `approval-required` answer hands the requester.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ask {
    pub id: String,
    pub token: String,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    path: String,
    pub status: u16,
    /// Without those that describe the connection or the time.
    pub headers: BTreeMap<String, String>,
    pub text: String,
    /// `null` unless the body is JSON.
    pub json: Value,
}

impl Answer {
    fn new(path: &str, status: u16, mut headers: BTreeMap<String, String>, text: String) -> Self {
        headers.retain(|name, _| name != "date" && name != "connection");
        let json = serde_json::from_str(&text).unwrap_or_default();
        Self { path: path.to_owned(), status, headers, text, json }
    }

    /// Reads the answer to a request for `path` that was written to `socket`.
    pub async fn read(path: &str, socket: TcpStream) -> Self {
        let mut socket = BufReader::new(socket);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(socket.read_line(&mut head).await.unwrap() > 0, "closed after {head:?}");
        }
        let headers: BTreeMap<String, String> = (head.lines())
            .filter_map(|line| line.split_once(": "))
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
        socket.read_exact(&mut body).await.unwrap();
        Self::new(path, head[9..12].parse().unwrap(), headers, String::from_utf8(body).unwrap())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}: {}", self.path, self.text);
        self
    }

    /// Asserts well-formed Problem Details of the named type, or of `about:blank`.
    #[track_caller]
    pub fn problem(self, status: u16, name: &str) -> Self {
        let answer = self.expect(status);
        let (json, kind) = match name {
            "about:blank" => (&answer.json, name.to_owned()),
            _ => (&answer.json, format!("https://permdock.com/problems/{name}")),
        };
        assert_eq!(json["type"], kind, "{}", answer.text);
        assert_eq!((&json["status"], &json["instance"]), (&json!(status), &json!(answer.path)));
        assert!(json["title"].is_string(), "{json}");
        assert!(json["detail"].as_str().is_some_and(|detail| detail.ends_with('.')), "{json}");
        assert_eq!(answer.header("content-type"), Some("application/problem+json"));
        assert_eq!(answer.header("cache-control"), Some("no-store"));
        answer
    }

    /// Asserts a problem of type `about:blank`, whose title is the status phrase.
    #[track_caller]
    pub fn blank(self, status: u16) -> Self {
        let answer = self.problem(status, "about:blank");
        let phrase = match status {
            413 => Some("Content Too Large"),
            _ => reqwest::StatusCode::from_u16(status).unwrap().canonical_reason(),
        };
        assert_eq!(answer.json["title"].as_str(), phrase);
        answer
    }

    /// Asserts a denial with this among its reasons.
    #[track_caller]
    pub fn denied(self, reason: &str) -> Self {
        let answer = self.problem(403, "denied");
        let denials = answer.json["denials"].as_array().unwrap();
        assert!(denials.iter().any(|denial| denial["reason"] == reason), "{}", answer.text);
        answer
    }

    /// Asserts a failed resume, such as `approval-consumed`.
    #[track_caller]
    pub fn not_resumed(self, detail: &str) -> Self {
        let answer = self.problem(403, "denied");
        let expected = json!([{ "role": null, "reason": "approval", "detail": detail }]);
        assert_eq!(answer.json["denials"], expected);
        answer
    }

    /// Asserts a refused approver.
    #[track_caller]
    pub fn ineligible(self, reason: &str) {
        assert_eq!(self.problem(403, "approver-not-eligible").json["reason"], reason);
    }

    /// Asserts a 500 that names `fix`, and that the log names it too.
    #[track_caller]
    pub fn misconfigured(self, fix: &str) {
        let answer = self.blank(500);
        assert!(answer.text.contains(fix), "{}", answer.text);
        assert!(!crate::logs::lines_with(fix).is_empty(), "nothing was logged about {fix}");
    }

    /// Asserts `approval-required`.
    #[track_caller]
    pub fn ask(self) -> Ask {
        let json = self.problem(403, "approval-required").json;
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Ask { id: text(&json["approval"]["id"]), token: text(&json["token"]) }
    }

    /// The request ids of a page.
    #[track_caller]
    pub fn ids(&self) -> Vec<&str> {
        let items = self.json["items"].as_array().unwrap_or_else(|| panic!("{}", self.text));
        items.iter().map(|item| item["id"].as_str().unwrap()).collect()
    }
}
