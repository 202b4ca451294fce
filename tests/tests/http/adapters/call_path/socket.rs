//! A client that sends its body when the test says so, or hangs up.

use std::pin::Pin;

use futures_util::Stream;
use futures_util::stream::poll_fn;
use permdock_tests::{Answer, Ask};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::depot::{Depot, Running};

/// Marks a request whose body the server counts its waits for.
pub const HELD_BACK: &str = "x-held-back";
pub const LABEL: &str = r#"{"text":"x"}"#;

pub fn counting_stalls<S: Stream + Unpin>(
    depot: &Depot,
    mut body: S,
) -> impl Stream<Item = S::Item> + use<S> {
    let seen = depot.seen.clone();
    poll_fn(move |context| {
        let polled = Pin::new(&mut body).poll_next(context);
        if polled.is_pending() {
            seen.send_modify(|seen| seen.stalls += 1);
        }
        polled
    })
}

#[derive(Clone, Copy, Debug)]
pub enum Framing {
    Length,
    Chunked,
}

/// One of alice's calls, on a connection of its own.
pub struct Sending {
    socket: TcpStream,
    path: String,
    /// What is still to be sent.
    rest: String,
}

impl Sending {
    /// Sends the whole call at once.
    pub async fn whole(app: &Running, path: &str, ask: Option<&Ask>, body: &str) -> Self {
        let head = format!("content-length: {}\r\n\r\n{body}", body.len());
        Self::open(app, path, ask, &head, String::new()).await
    }

    /// Sends the headers, and returns once the server is waiting for the body.
    pub async fn held_back(
        app: &Running,
        path: &str,
        ask: Option<&Ask>,
        body: &str,
        framing: Framing,
    ) -> Self {
        let (header, rest) = match framing {
            Framing::Length => (format!("content-length: {}", body.len()), body.to_owned()),
            Framing::Chunked => (
                "transfer-encoding: chunked".to_owned(),
                format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len()),
            ),
        };
        let stalls = app.depot.seen().stalls;
        let sending =
            Self::open(app, path, ask, &format!("{HELD_BACK}: 1\r\n{header}\r\n\r\n"), rest).await;
        app.depot.until(|seen| seen.stalls > stalls).await;
        sending
    }

    async fn open(app: &Running, path: &str, ask: Option<&Ask>, tail: &str, rest: String) -> Self {
        let token =
            ask.map(|ask| format!("permdock-approval: {}\r\n", ask.token)).unwrap_or_default();
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: depot\r\nauthorization: Bearer alice\r\ncontent-type: application/json\r\n{token}{tail}"
        );
        let mut socket = app.connect().await;
        socket.write_all(head.as_bytes()).await.unwrap();
        Self { socket, path: path.to_owned(), rest }
    }

    pub async fn answer(mut self) -> Answer {
        self.socket.write_all(self.rest.as_bytes()).await.unwrap();
        Answer::read(&self.path, self.socket).await
    }

    /// Resets the connection, and returns once the server has dropped the call or answered it.
    pub async fn hang_up(self, depot: &Depot) {
        let ended = depot.seen().ended;
        self.socket.set_zero_linger().unwrap();
        drop(self);
        depot.until(|seen| seen.ended > ended).await;
    }
}
