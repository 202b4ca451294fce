//! A server on loopback that answers from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tokio::net::TcpSocket;

pub const ID: &str = "0b9f6c52-7c1e-4f0a-9d57-3a5a1c0e8b11";
const TOKEN: &str = "pd1.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

#[derive(Clone)]
pub enum Reply {
    Bytes(String),
    HangUp,
    Silence,
}

pub fn reply(status: u16, body: impl ToString) -> Reply {
    let body = body.to_string();
    Reply::Bytes(format!("HTTP/1.1 {status} -\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
}

pub fn problem(status: u16) -> Reply {
    reply(status, json!({ "status": status, "detail": "Scripted." }))
}

pub fn granted() -> Reply {
    reply(200, json!({ "outcome": "granted" }))
}

pub fn held(status: &str) -> Reply {
    let approval = json!({ "id": ID, "status": status });
    reply(403, json!({ "status": 403, "detail": "Ask.", "token": TOKEN, "approval": approval }))
}

#[derive(Clone)]
pub struct Heard {
    pub head: String,
    pub body: Value,
}

pub struct Mock {
    pub port: u16,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Mock {
    /// Gives the replies in turn, and then the last one forever.
    pub fn answering(script: impl Into<Vec<Reply>>) -> Self {
        let (script, listener) = (script.into(), TcpListener::bind("127.0.0.1:0").unwrap());
        let mock = Self { port: listener.local_addr().unwrap().port(), heard: Arc::default() };
        let heard = mock.heard.clone();
        thread::spawn(move || {
            let mut silent = Vec::new();
            for (turn, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let request = hear(&stream);
                heard.lock().unwrap().push(request);
                match &script[turn.min(script.len() - 1)] {
                    Reply::Bytes(bytes) => _ = stream.write_all(bytes.as_bytes()),
                    Reply::HangUp => {}
                    Reply::Silence => silent.push(stream),
                }
            }
        });
        mock
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }
}

fn hear(stream: &TcpStream) -> Heard {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    // A TLS handshake has no lines to wait for.
    if reader.fill_buf().unwrap().first().is_some_and(u8::is_ascii_uppercase) {
        while reader.read_line(&mut head).unwrap() > 2 {}
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    Heard { head, body: serde_json::from_slice(&body).unwrap_or_default() }
}

/// An address that refuses connections, and that nobody else can take while the socket lives.
pub fn closed_port() -> (String, TcpSocket) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    (format!("http://{}", socket.local_addr().unwrap()), socket)
}
