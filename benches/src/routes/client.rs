//! One way to send a request, whichever framework serves it and whether or not over a socket.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Result;

#[derive(Clone)]
pub struct Call {
    pub method: &'static str,
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Call {
    pub fn get(user: &str, path: impl Into<String>) -> Self {
        let headers = vec![("authorization", format!("Bearer {user}"))];
        Self { method: "GET", path: path.into(), headers, body: String::new() }
    }

    pub fn post(user: &str, path: impl Into<String>) -> Self {
        Self { method: "POST", ..Self::get(user, path) }
    }

    pub fn json(mut self, body: Value) -> Self {
        self.headers.push(("content-type", "application/json".to_owned()));
        Self { body: body.to_string(), ..self }
    }

    pub fn resuming(mut self, token: &str) -> Self {
        self.headers.push(("permdock-approval", token.to_owned()));
        self
    }

    pub fn into_http(self, origin: &str) -> Result<axum::http::Request<String>> {
        let mut request = axum::http::Request::builder().method(self.method);
        for (name, value) in self.headers {
            request = request.header(name, value);
        }
        Ok(request.uri(format!("{origin}{}", self.path)).body(self.body)?)
    }
}

type Transport = dyn Fn(Call) -> Result<(u16, Vec<u8>)>;

pub struct Client(Box<Transport>);

impl Client {
    pub fn new(send: impl Fn(Call) -> Result<(u16, Vec<u8>)> + 'static) -> Self {
        Self(Box::new(send))
    }

    /// Keeps one connection open.
    pub fn over_loopback(origin: String) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.build().new_agent();
        Self::new(move |call| {
            let mut response = agent.run(call.into_http(&origin)?)?;
            Ok((response.status().as_u16(), response.body_mut().read_to_vec()?))
        })
    }

    /// The time until the whole answer is read, and its body.
    pub fn send(&self, call: Call, expected: u16) -> Result<(Duration, String)> {
        let start = Instant::now();
        let (status, body) = self.0(call)?;
        let (time, body) = (start.elapsed(), String::from_utf8(body)?);
        if status != expected {
            return Err(format!("expected {expected}, got {status}: {body}").into());
        }
        Ok((time, body))
    }

    /// The times of asking, approving and resuming.
    pub fn cycle(&self, call: Call) -> Result<[Duration; 3]> {
        let (ask, problem) = self.send(call.clone(), 403)?;
        let problem: Value = serde_json::from_str(&problem)?;
        let held = problem["approval"]["id"].as_str().zip(problem["token"].as_str());
        let (id, token) = held.ok_or_else(|| format!("not held for approval: {problem}"))?;
        let (approve, _) = self.send(Call::post("bob", format!("/approvals/{id}/approve")), 200)?;
        Ok([ask, approve, self.send(call.resuming(token), 200)?.0])
    }
}
