//! The steps of the flow for a call to an MCP tool, which carries no token.

use permdock_core::__private::{
    Arguments, Evaluation, Facts, Loaded, Sent, Shape, features, has_row,
};
use permdock_core::{Permission, Policy, Problem, Reason, Subject};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::exchange::BodyError;
use super::flow::missing_row;
use super::input::{canonical, parse};
use super::permit::{Authorized, PermitFor, Unspent};
use super::problems;
use crate::deadline::within;
use crate::error::BoxError;
use crate::handle::{Attempt, Clearance, PermDock, Presented, Stop};
use crate::refusal::{Refusal, RequestError};

const ADAPTER: &str = "mcp";

pub async fn authenticate<V: Policy>(
    permdock: &PermDock<V>,
    subject: impl Future<Output = Result<Subject<V>, BoxError>>,
) -> Result<Subject<V>, Box<Problem>> {
    let subject = within(permdock.shared.ledger.deadline, "authentication", subject).await;
    subject.map_err(problems::unavailable)
}

/// Whether some row and input might be allowed. It records nothing.
pub fn could_use<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: &Subject<P::Policy>,
) -> bool {
    let call = permdock.call::<P>(subject);
    let denials = Evaluation::of(call).denials();
    let has = |reason| denials.iter().any(|denial| denial.reason == reason);
    // Only a row can tell whether a relation, or a membership of one team or row, holds.
    let awaits_row = has_row::<P>()
        && (has(Reason::RelationUnavailable) || has(Reason::Scope))
        && subject.undelegated(P::SCOPE, P::READ_ONLY).is_none();
    !has(Reason::Deny) && (Evaluation::of(call).could_allow() || awaits_row)
}

/// `loading` is `None` if the argument `name` holds no id.
pub async fn load<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: &Subject<P::Policy>,
    name: &str,
    loading: Option<impl Future<Output = Result<Option<Loaded<P>>, BoxError>>>,
) -> Result<Loaded<P>, Box<Problem>> {
    let rowless = permdock.call::<P>(subject);
    let missing = || missing_row(permdock, rowless, ADAPTER);
    if subject.principal().is_none() && !Evaluation::of(rowless).could_allow() {
        return Err(missing());
    }
    let Some(loading) = loading else {
        return Err(match could_use::<P>(permdock, subject) {
            true => invalid(name, &format!("give the id of the {}", P::RESOURCE)),
            false => missing(),
        });
    };
    let row = within(permdock.shared.ledger.deadline, "the row loader", loading).await;
    row.map_err(problems::unavailable)?.ok_or_else(missing)
}

/// A call whose caller some allow could match, so that its arguments are worth reading.
pub struct Admitted<P: Permission> {
    subject: Subject<P::Policy>,
    row: Loaded<P>,
    facts: Facts,
}

pub async fn admit<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: Subject<P::Policy>,
    row: Loaded<P>,
) -> Result<Admitted<P>, Refusal> {
    let mut call = permdock.call::<P>(&subject);
    call.row = P::Shape::row(&row);
    let facts = permdock.admit(call, ADAPTER).await?;
    Ok(Admitted { subject, row, facts })
}

/// A call's input, with all that its token binds.
pub struct Read<Input> {
    input: Input,
    sent: Vec<u8>,
    extras: [(String, Vec<u8>); 2],
}

/// `input` is the part of `arguments` that holds the declared input, or null if there is none.
pub fn read<P: Permission<Input: DeserializeOwned>>(
    permdock: &PermDock<P::Policy>,
    tool: &str,
    arguments: &Value,
    input: &Value,
) -> Result<Read<P::Input>, Box<Problem>> {
    let (arguments, limit) = (arguments.to_string(), permdock.shared.body_limits.bytes);
    if arguments.len() > limit {
        return Err(problems::bad_body(BodyError::TooLarge, limit));
    }
    let arguments = canonical(arguments.as_bytes())?;
    let (input, sent) = parse(input.to_string().as_bytes())?;
    // Two tools may share a permission, and do different things with the same arguments.
    let extras = [("tool".to_owned(), tool.into()), ("arguments".to_owned(), arguments)];
    Ok(Read { input, sent, extras })
}

/// Resumes the call if it is approved, and otherwise asks.
pub async fn judge<P: Permission, T: PermitFor<P>>(
    permdock: &PermDock<P::Policy>,
    Admitted { subject, row, mut facts }: Admitted<P>,
    Read { input, sent, extras }: Read<P::Input>,
) -> Result<T, Refusal> {
    let mut call = permdock.call::<P>(&subject);
    (call.row, call.input) = (P::Shape::row(&row), Some(&input));
    facts.sent = const { features::<P>().fields }.then(|| Sent::of(&sent));
    let mut attempt = Attempt {
        adapter: ADAPTER,
        presented: Presented::Itself,
        arguments: Arguments { input: Some(&sent), extras: &extras, ..Arguments::default() },
        imposed: None,
    };
    let due = permdock.prepare(call, facts, &mut attempt).await;
    let due = due.map_err(|Stop::Refused(refusal)| refusal)?;
    let (clearance, unspent) = if T::CONSUMES {
        let (permdock, now) = (permdock.clone(), call.now());
        (Clearance::default(), Some(Box::new(Unspent { permdock, due, now, path: String::new() })))
    } else {
        (permdock.finish(call, due, None).await?, None)
    };
    Ok(T::from_authorized(Authorized { subject, row, input, clearance, unspent }))
}

// A tool's result has no headers, so the next two need no challenge.

pub fn refusal(refusal: Refusal) -> Box<Problem> {
    let next_step = match &refusal {
        Refusal::ApprovalRequired(request) => Some(request.next_step()),
        _ => None,
    };
    let mut problem = problems::refusal(refusal, "");
    if let Some(next_step) = next_step {
        problem.detail = next_step.replace("with its token", "with the same arguments");
    }
    problem
}

pub fn request_error(error: RequestError) -> Box<Problem> {
    problems::request_error(error, "")
}

pub fn invalid(path: &str, message: &str) -> Box<Problem> {
    problems::invalid(path, message)
}
