//! Turns a refusal into a response: Problem Details, or what the app's own hook makes of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use permdock_core::Problem;

use super::exchange::Exchange;
use super::problems;
use super::reply::Reply;
use crate::handle::{PermDock, Refusal};

pub(super) type Hook = Box<dyn Fn(&Refusal, &RequestHead) -> Option<Reply> + Send + Sync>;

/// The request that was refused, for [`on_refusal`](crate::Builder::on_refusal).
#[derive(Clone, Default)]
pub struct RequestHead {
    method: String,
    path: String,
    query: String,
    headers: Vec<(String, Vec<u8>)>,
}

impl RequestHead {
    /// In upper case.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// As the client sent it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Without its `?`, and empty if there is none.
    pub fn query(&self) -> &str {
        &self.query
    }

    /// The first value of this header, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        str::from_utf8(value).ok()
    }
}

/// Prints no query and no header, since they may hold credentials.
impl std::fmt::Debug for RequestHead {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.method, self.path)
    }
}

/// A refusal, with the response that answers it.
#[derive(Debug)]
pub struct Rendered {
    /// As far as the caller may know of it.
    pub refusal: Refusal,
    /// What to send.
    pub reply: Reply,
}

/// Words the refusals of one request.
#[derive(Clone, Default)]
pub struct Responder {
    challenge: String,
    /// It has only the path, unless there is a hook.
    head: RequestHead,
    hook: Option<Arc<Hook>>,
}

impl Responder {
    /// For the request of this exchange.
    #[cold]
    pub fn of<X: Exchange>(permdock: &PermDock<X::Policy>, exchange: &X) -> Self {
        let mut responder = Self::standard(permdock, exchange);
        responder.hook =
            permdock.shared.http.on_refusal.clone().and_then(|hook| hook.downcast().ok());
        if responder.hook.is_some() {
            let RequestHead { method, query, headers, .. } = &mut responder.head;
            (*method, *query) = (exchange.method().to_owned(), exchange.query().to_owned());
            headers.extend(
                exchange.all_headers().map(|(name, value)| (name.to_owned(), value.to_vec())),
            );
        }
        responder
    }

    /// For a route whose clients speak PermDock's own protocol, and so must get Problem Details.
    pub fn standard<X: Exchange>(permdock: &PermDock<X::Policy>, exchange: &X) -> Self {
        Self { challenge: permdock.shared.http.challenge.clone(), ..Self::at(exchange.path()) }
    }

    /// For a mistake in the wiring that leaves the handle out of reach.
    pub fn at(path: &str) -> Self {
        Self {
            head: RequestHead { path: path.to_owned(), ..RequestHead::default() },
            ..Self::default()
        }
    }

    /// The refusal with its response.
    #[cold]
    pub fn refuse(&self, why: Refusal) -> Box<Rendered> {
        let refusal = why.disclosable();
        let problem = *problems::refusal(&refusal, &self.challenge);
        let own = self.hook.as_ref().and_then(|hook| {
            catch_unwind(AssertUnwindSafe(|| hook(&refusal, &self.head))).ok().flatten()
        });
        let reply = match own {
            Some(own) => completed(own, problem),
            None => Reply::problem(problem, &self.head.path),
        };
        Box::new(Rendered { refusal, reply })
    }
}

/// The hook's reply, made to read as a refusal to any client, proxy or cache.
fn completed(mut reply: Reply, problem: Problem) -> Reply {
    if !(300..600).contains(&reply.status) {
        reply.status = problem.status;
    }
    let advice = problem.headers.into_iter().filter(|_| reply.status == problem.status);
    for (name, value) in Vec::from_iter(advice.chain([("cache-control", "no-store".to_owned())])) {
        if !reply.headers.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)) {
            reply.headers.push((name, value));
        }
    }
    reply
}

/// Whether a handler's status says that its work was done. After a refusal a redirect does not,
/// since that may be how the app renders it.
pub fn is_success(status: u16, was_refused: bool) -> bool {
    status < if was_refused { 300 } else { 400 }
}
