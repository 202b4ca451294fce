//! What an MCP tool shares with an HTTP route: the reading of its input, and its problems.

use permdock_core::{Permission, Problem};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::exchange::BodyError;
use super::input::{canonical, parse};
use super::problems;
use crate::flow::{Arrival, Envelope, Presented};
use crate::handle::{PermDock, Refusal, RequestError};
use crate::request::ResumeBy;

/// Reads a call's input, and notes in `arrival` all that its token binds.
///
/// `input` is the part of `arguments` that holds the declared input, or null if there is none.
pub fn read<P: Permission<Input: DeserializeOwned>>(
    permdock: &PermDock<P::Policy>,
    tool: &str,
    arguments: &Value,
    input: &Value,
    arrival: &mut Arrival,
) -> Result<P::Input, Box<Problem>> {
    let (arguments, limit) = (arguments.to_string(), permdock.shared.http.body_limits.bytes);
    if arguments.len() > limit {
        return Err(problems::bad_body(BodyError::TooLarge, limit));
    }
    let arguments = canonical(arguments.as_bytes())?;
    let (input, sent) = parse(input.to_string().as_bytes())?;
    // Two tools may share a permission, and do different things with the same arguments.
    let extras = vec![("tool".to_owned(), tool.into()), ("arguments".to_owned(), arguments)];
    arrival.sent = Some(sent);
    arrival.envelope =
        Some(Envelope { presented: Presented::Itself, extras, ..Envelope::default() });
    Ok(input)
}

/// The problem of a refused call, worded for a client that carries no token.
pub fn refusal(refusal: Refusal) -> Box<Problem> {
    match refusal {
        Refusal::ApprovalRequired(request) => {
            problems::approval_required(&request, ResumeBy::SameArguments).into()
        }
        refusal => problems::refusal(&refusal, ""),
    }
}

/// The problem of a request that could not be read.
pub fn request_error(error: RequestError) -> Box<Problem> {
    problems::request_error(error, "")
}
