//! Describes the route that tells a front end which buttons to show.

use utoipa::openapi::path::ParameterIn::Query;
use utoipa::openapi::schema::{ArrayBuilder, Object, ObjectBuilder, Type};

use super::operation::{Draft, JSON};
use crate::http::problems::ProblemType::{TooLarge, Unauthenticated, Unavailable};

pub(super) fn describe(draft: &mut Draft<'_>) {
    let names = ["allowed", "needs-approval", "depends-on-input", "denied"];
    let availability = ObjectBuilder::new().schema_type(Type::String).enum_values(Some(names));
    let actions = ObjectBuilder::new().additional_properties(Some(availability)).build();
    let row = ObjectBuilder::new()
        .property("id", Object::with_type(Type::String))
        .property("actions", actions.clone())
        .required("id")
        .required("actions");
    let answer = ObjectBuilder::new()
        .property("rows", ArrayBuilder::new().items(row))
        .property("withoutRow", actions)
        .required("rows")
        .required("withoutRow");
    draft.title("actions", "List what the caller can do with some rows, and without one");
    draft.parameter(
        Query,
        "id",
        Object::with_type(Type::String),
        Some("A row's id. Repeat it for each row."),
    );
    draft.respond(200, "A row on which everything is denied is left out.", JSON, answer.into());
    draft.refuse(&[Unauthenticated, TooLarge, Unavailable]);
}
