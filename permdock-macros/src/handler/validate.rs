//! The mistakes in how `#[protect]` and `#[public]` are applied.

use proc_macro2::TokenStream;

use super::model::{Handler, Parameters};
use super::parse::is_named;
use crate::common::errors::Errors;

/// Reports and removes every further `#[protect]` or `#[public]`.
pub fn remove_repeats(handler: &mut Handler, errors: &mut Errors) {
    handler.attributes.retain(|attribute| {
        let repeats = is_named(attribute, "protect") || is_named(attribute, "public");
        if repeats {
            errors.add(
                attribute,
                "a handler has one `#[protect]` or one `#[public]`; remove this one",
            );
        }
        !repeats
    });
}

/// `#[public]` takes no arguments, and its handler gets no permit.
pub fn public(arguments: &TokenStream, parameters: &Parameters, errors: &mut Errors) {
    if !arguments.is_empty() {
        errors.add(arguments, "`#[public]` takes no arguments");
    } else if let Some((_, permit)) = &parameters.permit {
        errors.add(permit, "a `#[public]` handler gets no permit; write `#[protect(…)]` instead, or remove this parameter");
    }
}
