//! Reads a vocabulary. After a mistake it carries on at the next comma.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Token, Type, braced, bracketed, parenthesized, token};

use super::model::{Action, Declared, Principal, Resource, Role, Vocabulary};
use crate::attributes::Attributes;
use crate::errors::{Errors, nearest};

const TOP_KEYS: &[&str] = &["principal", "roles", "global_roles", "approval_window"];
const PRINCIPAL_KEYS: &[&str] = &["id", "issuer", "tenant", "roles", "global_roles"];
const RESOURCE_KEYS: &[&str] = &["id", "tenant", "version", "actions", "collection"];

pub fn vocabulary(tokens: TokenStream, errors: &mut Errors) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    let has_principal = (tokens.clone().into_iter())
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "principal"));
    let mut keys = Keys::new(TOP_KEYS);
    let parser = |input: ParseStream<'_>| {
        list(input, errors, |input, errors| {
            let ahead = input.fork();
            ahead.call(Attribute::parse_outer)?;
            let word = ahead.parse::<Ident>()?.to_string();
            let holds_value = ahead.peek2(token::Bracket) || ahead.peek2(LitStr);
            let is_key = TOP_KEYS.contains(&word.as_str())
                || holds_value
                || !has_principal && nearest(&word, ["principal"].into_iter()).is_some();
            if is_key {
                Attributes::read(input.call(Attribute::parse_outer)?, &[], errors)
                    .refuse_cfg(&word, input)?;
                top_entry(keys.next(input, errors)?, input, &mut vocabulary, errors)
            } else {
                vocabulary.resources.push(resource(input, errors)?);
                Ok(())
            }
        });
        Ok(())
    };
    let parsed = parser.parse2(tokens);
    errors.keep(parsed);
    vocabulary
}

impl Attributes {
    fn refuse_cfg(&self, key: &str, input: ParseStream<'_>) -> syn::Result<()> {
        if self.cfg.is_always() {
            return Ok(());
        }
        Err(input
            .error(format!("`#[cfg]` goes on a role, a resource or an action, not on `{key}`")))
    }
}

fn top_entry(
    key: Option<&str>,
    input: ParseStream<'_>,
    vocabulary: &mut Vocabulary,
    errors: &mut Errors,
) -> syn::Result<()> {
    match key {
        Some("principal") => vocabulary.principal = Some(principal(input, errors)?),
        Some("approval_window") => vocabulary.window = Some(input.parse()?),
        Some(key) => {
            let content;
            bracketed!(content in input);
            list(&content, errors, |input, errors| {
                vocabulary.roles.push(role(input, key == "global_roles", errors)?);
                Ok(())
            });
        }
        None => skip_entry(input),
    }
    Ok(())
}

fn principal(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Principal> {
    let mut principal = Principal {
        ty: input.parse()?,
        id: None,
        issuer: None,
        tenant: None,
        roles: None,
        global_roles: None,
        complete: false,
    };
    principal.complete = entries(input, PRINCIPAL_KEYS, errors, |key, input, _| {
        let slot = match key {
            "id" => &mut principal.id,
            "issuer" => &mut principal.issuer,
            "tenant" => &mut principal.tenant,
            "roles" => &mut principal.roles,
            _ => &mut principal.global_roles,
        };
        *slot = Some(input.parse()?);
        Ok(())
    });
    Ok(principal)
}

fn role(input: ParseStream<'_>, global: bool, errors: &mut Errors) -> syn::Result<Role> {
    let declared = declared(input, errors)?;
    let mut parents = Vec::new();
    if input.parse::<Option<Token![:]>>()?.is_some() {
        parents.extend(Punctuated::<Ident, Token![+]>::parse_separated_nonempty(input)?);
    }
    Ok(Role { declared, parents, global, holds: Vec::new() })
}

fn resource(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Resource> {
    let mut resource = Resource {
        declared: declared(input, errors)?,
        row: input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<Type>()).transpose()?,
        id: None,
        tenant: None,
        version: None,
        actions: Vec::new(),
        complete: false,
    };
    resource.complete = entries(input, RESOURCE_KEYS, errors, |key, input, errors| {
        match key {
            "id" => resource.id = Some(input.parse()?),
            "tenant" => resource.tenant = Some(input.parse()?),
            "version" => resource.version = Some(input.parse()?),
            _ => {
                let content;
                bracketed!(content in input);
                list(&content, errors, |input, errors| {
                    resource.actions.push(action(input, key == "actions", errors)?);
                    Ok(())
                });
            }
        }
        Ok(())
    });
    Ok(resource)
}

fn action(input: ParseStream<'_>, on_row: bool, errors: &mut Errors) -> syn::Result<Action> {
    let declared = declared(input, errors)?;
    let mut action = Action { declared, on_row, input: None, input_tenant: None };
    if input.peek(token::Paren) {
        let content;
        parenthesized!(content in input);
        action.input = errors.keep(content.parse());
        if content.peek(token::Brace) {
            entries(&content, &["tenant"], errors, |_, input, _| {
                action.input_tenant = Some(input.parse()?);
                Ok(())
            });
        }
        if action.input.is_some() && !content.is_empty() {
            errors
                .push(content.error("an action has one input type; gather the values in a struct"));
        }
        content.parse::<TokenStream>()?;
    }
    Ok(action)
}

fn declared(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Declared> {
    let attributes = Attributes::read(input.call(Attribute::parse_outer)?, &["name"], errors);
    Ok(Declared { ident: input.parse()?, attributes })
}

/// Reads `{ key: value, … }`, and returns whether it was free of mistakes.
fn entries(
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

struct Keys {
    known: &'static [&'static str],
    seen: HashSet<&'static str>,
}

impl Keys {
    fn new(known: &'static [&'static str]) -> Self {
        Self { known, seen: HashSet::new() }
    }

    /// Reads `key:`. A slip counts as the key that was meant, so its value is still declared.
    fn next(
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
fn list(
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

fn skip_entry(input: ParseStream<'_>) {
    while !input.peek(Token![,]) && input.parse::<TokenTree>().is_ok() {}
}
