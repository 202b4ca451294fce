//! For the demo only: sign-in without a password, settings, and a guided tour.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use permdock_approvals::BoxError;
use permdock_core::Actor;

use crate::model::User;
use crate::policy::Subject;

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
