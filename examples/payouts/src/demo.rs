//! For the demo only: sign-in without a password, settings, and a guided tour.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::{env, fs, io};

use permdock_approvals::evidence::SigningKey;
use permdock_approvals::{BoxError, Builder, PermDock, Webhook};
use permdock_core::Actor;
use tokio::signal;

use crate::model::User;
use crate::policy::{All, Subject};

/// A page of buttons, each of which posts to `/sign-in/<name>`.
pub const SIGN_IN_PAGE: &str = include_str!("sign_in.html");

/// The `Set-Cookie` value that signs a browser in as `name`, or out if there is no such user.
pub fn cookie(name: &str) -> String {
    let name = if named(name).principal().is_some() { name } else { "" };
    format!("demo_user={name}; Path=/; HttpOnly; SameSite=Lax")
}

/// DEMO AUTHENTICATION: believes the bearer token, or else the cookie. Never ship this.
pub fn authenticate_browser(authorization: Option<&[u8]>, cookies: Option<&[u8]>) -> Subject {
    let cookies = cookies.and_then(|header| str::from_utf8(header).ok()).unwrap_or_default();
    match cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix("demo_user=")) {
        Some(name) if authorization.is_none() => named(name),
        _ => authenticate(authorization),
    }
}

/// DEMO AUTHENTICATION: believes `Authorization: Bearer <name>`. Never ship this.
pub fn authenticate(authorization: Option<&[u8]>) -> Subject {
    let name =
        authorization.and_then(|header| str::from_utf8(header.strip_prefix(b"Bearer ")?).ok());
    named(name.unwrap_or_default())
}

fn named(name: &str) -> Subject {
    let user = |id: &str, org: &str, roles: &[&str]| {
        let roles = roles.iter().map(|&role| role.to_owned()).collect();
        Subject::new(User { id: id.to_owned(), org: org.to_owned(), roles })
    };
    match name {
        "alice" => user("alice", "acme", &["clerk"]).human(),
        id @ ("bob" | "carol") => user(id, "acme", &["finance"]).human(),
        "dana" => user("dana", "acme", &["cfo"]).human(),
        "erin" => user("erin", "acme", &["clerk", "finance"]).human(),
        "victor" => user("victor", "acme", &["viewer"]).human(),
        "gina" => user("gina", "globex", &["clerk", "finance"]).human(),
        id @ "alice-agent" => {
            user("alice", "acme", &["clerk"]).with_actor(Actor::agent(id)).with_all_scopes()
        }
        id @ "bob-agent" => {
            user("bob", "acme", &["finance"]).with_actor(Actor::agent(id)).with_all_scopes()
        }
        "ci-key" => user("ci-key", "acme", &["finance"]),
        _ => Subject::anonymous(),
    }
}

/// `DATABASE_URL`, or a file under `target/`.
pub fn database_url() -> String {
    env::var("DATABASE_URL").unwrap_or_else(|_| "sqlite://target/payouts.db".to_owned())
}

/// Applies `SIGNING_KEY`, which names a PEM file, and `WEBHOOK_URL` with `WEBHOOK_SECRET`.
pub fn configure(mut builder: Builder<All>) -> Result<Builder<All>, BoxError> {
    if let Some(path) = env::var_os("SIGNING_KEY") {
        let pem = fs::read_to_string(&path)
            .map_err(|error| format!("cannot read the SIGNING_KEY {path:?}: {error}"))?;
        let key = SigningKey::from_pem(&pem).map_err(|error| format!("SIGNING_KEY: {error}"))?;
        builder = builder.signing_key(key);
    }
    match (env::var("WEBHOOK_URL"), env::var("WEBHOOK_SECRET")) {
        (Ok(url), Ok(secret)) => {
            Ok(builder.notifier(Webhook::new(&url, &secret).map_err(|error| error.to_string())?))
        }
        (Err(_), Err(_)) => Ok(builder),
        _ => Err("set both WEBHOOK_URL and WEBHOOK_SECRET, or neither".into()),
    }
}

/// Ends after Ctrl-C or SIGTERM, once the handle has answered those who wait on a request.
pub fn stopping(permdock: PermDock<All>) -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut terminate = signal::unix::signal(signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! {
            _ = signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
        permdock.shutdown().await;
    })
}

/// Listens on 127.0.0.1 at `PORT` or 3000, and prints the tour.
pub fn listen() -> Result<TcpListener, BoxError> {
    let port = env::var("PORT").map_or(Ok(3000), |port| port.parse());
    let address =
        SocketAddr::from((Ipv4Addr::LOCALHOST, port.or(Err("PORT must be a number up to 65535"))?));
    let listener = TcpListener::bind(address).map_err(|error| {
        format!("cannot listen on {address} ({error}); set PORT to a free port")
    })?;
    listener.set_nonblocking(true)?;
    print!("{}", tour(listener.local_addr()?));
    Ok(listener)
}

/// Shell commands that walk through two approvals.
pub fn tour(address: SocketAddr) -> String {
    include_str!("tour.txt").replace("ADDRESS", &address.to_string())
}
