//! Reads lists and `key: value` entries. After a mistake it carries on at the next comma.

use std::collections::HashSet;

use proc_macro2::TokenTree;
use syn::parse::ParseStream;
use syn::{Attribute, Ident, Token, braced, bracketed};

use crate::common::attributes::Attributes;
use crate::common::errors::Errors;
use crate::vocabulary::model::Declared;

/// Reads `[item, …]` into `items`.
pub fn array<T>(
    input: ParseStream<'_>,
    items: &mut Vec<T>,
    errors: &mut Errors,
    item: impl Fn(ParseStream<'_>, &mut Errors) -> syn::Result<T>,
) -> syn::Result<()> {
    let content;
    bracketed!(content in input);
    list(&content, errors, |input, errors| item(input, errors).map(|item| items.push(item)));
    Ok(())
}

/// Reads `{ key: value, … }`, and returns whether it was free of mistakes.
pub fn entries(
    input: ParseStream<'_>,
    known: &'static [&'static str],
    errors: &mut Errors,
    mut entry: impl FnMut(&str, ParseStream<'_>, &mut Errors) -> syn::Result<()>,
) -> bool {
    let before = errors.count();
    let mut keys = Keys::new(known);
    let mut read = || {
        let content;
        braced!(content in input);
        list(&content, errors, |input, errors| match keys.next(input, errors)? {
            Some(key) => entry(key, input, errors),
            None => {
                skip_entry(input);
                Ok(())
            }
        });
        Ok(())
    };
    let read: syn::Result<()> = read();
    errors.keep(read);
    errors.count() == before
}

pub struct Keys {
    known: &'static [&'static str],
    seen: HashSet<&'static str>,
}

impl Keys {
    pub fn new(known: &'static [&'static str]) -> Self {
        Self { known, seen: HashSet::new() }
    }

    /// Reads `key:`. A typo is treated as the key that was meant, so that its value is still
    /// declared.
    pub fn next(
        &mut self,
        input: ParseStream<'_>,
        errors: &mut Errors,
    ) -> syn::Result<Option<&'static str>> {
        let word: Ident = input.parse()?;
        let key = match self.known.iter().find(|known| word == known) {
            Some(key) if !self.seen.insert(key) => {
                errors.add(&word, format!("`{key}` is given twice; keep one"));
                Some(*key)
            }
            Some(key) => Some(*key),
            None => errors.unknown(&word, "key", self.known),
        };
        input.parse::<Token![:]>()?;
        Ok(key)
    }
}

/// Reads comma-separated items to the end of `input`.
pub fn list(
    input: ParseStream<'_>,
    errors: &mut Errors,
    mut item: impl FnMut(ParseStream<'_>, &mut Errors) -> syn::Result<()>,
) {
    while !input.is_empty() {
        let (start, before) = (input.cursor(), errors.count());
        if let Err(error) = item(input, errors) {
            errors.push(error);
        } else if !input.is_empty() && !input.peek(Token![,]) && errors.count() == before {
            errors.push(input.error("expected `,` before this"));
            if input.cursor() != start && (input.peek(Ident) || input.peek(Token![#])) {
                continue;
            }
        }
        skip_entry(input);
        _ = input.parse::<Option<Token![,]>>();
    }
}

pub fn skip_entry(input: ParseStream<'_>) {
    while !input.peek(Token![,]) && input.parse::<TokenTree>().is_ok() {}
}

/// Reads a name with its attributes.
pub fn declared(
    input: ParseStream<'_>,
    marks: &[&'static str],
    errors: &mut Errors,
) -> syn::Result<Declared> {
    let attributes =
        Attributes::read(input.call(Attribute::parse_outer)?, &[&["name"], marks].concat(), errors);
    Ok(Declared { ident: input.parse()?, attributes })
}
