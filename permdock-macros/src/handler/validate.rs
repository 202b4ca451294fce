//! The mistakes in how `#[protect]` and `#[public]` are applied.

use proc_macro2::TokenStream;
use quote::quote;

use super::model::{Checks, Handler, Parameters};
use super::parse::{element, is_generic_named, is_named, is_observed};
use crate::common::errors::Errors;

/// Reports and removes every further `#[protect]` or `#[public]`.
pub fn remove_repeats(handler: &mut Handler, errors: &mut Errors) {
    handler.attributes.retain(|attribute| {
        let repeats = ["protect", "public", "observe"].iter().any(|name| is_named(attribute, name));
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
    } else if let Some((_, permit)) = parameters.permits.first() {
        errors.add(permit, "a `#[public]` handler gets no permit; write `#[protect(…)]` instead, or remove this parameter");
    }
}

/// A handler takes a permit for each check or for none, and a `Guard` if it has a `guard` list.
pub fn protected(checks: &Checks, parameters: &Parameters, errors: &mut Errors) {
    let (Checks { entries, guard }, permits) = (checks, &parameters.permits);
    let is_unspent = |ty| is_generic_named(element(ty).unwrap_or(ty), &["Unspent"]);
    let mismatched = entries
        .iter()
        .zip(permits)
        .find(|(entry, (_, ty))| entry.most.is_some() != element(ty).is_some());
    if let Some(first) = guard.first().filter(|_| !parameters.has_guard) {
        errors
            .add(first, "the handler must assert this itself, so give it a `Guard<All>` parameter");
    } else if let Some((pattern, ty)) = permits.get(entries.len()) {
        let message = match entries.len() {
            0 => {
                "nothing is checked before this handler, so it gets no permit; remove this parameter"
            }
            1 => "a handler gets one permit, for the permission in `#[protect]`; remove this one",
            _ => "a handler gets one permit for each check in `#[protect]`; remove this one",
        };
        errors.add(quote!(#pattern: #ty), message);
    } else if let Some(entry) = entries.get(permits.len()).filter(|_| !permits.is_empty()) {
        errors.add(
            &entry.permission,
            "take a permit for each check, in their order, or for none; this check has none",
        );
    } else if let Some((_, (_, ty))) = mismatched {
        errors.add(ty, "a bulk check gives a `Vec` of permits, and any other check one permit; take them in the order of the checks");
    } else if let Some([_, (_, ty)]) =
        permits.windows(2).find(|pair| is_unspent(&pair[0].1) != is_unspent(&pair[1].1))
    {
        errors.add(ty, "these checks are spent together, so take a `Permit` for each, or an `Unspent` for each");
    }
}

/// An observed handler has been granted nothing.
pub fn observed(parameters: &Parameters, errors: &mut Errors) {
    let mut handed = parameters.permits.iter().enumerate();
    if let Some((_, (_, ty))) = handed.find(|(position, (_, ty))| *position > 0 || !is_observed(ty))
    {
        errors.add(ty, "`#[observe]` refuses nothing, so it gives no permit; load the row yourself, or write `#[protect(…)]`");
    }
}
