//! Reads the arguments of `#[protect(…)]`.

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, Pat, Path, Token, bracketed, token};

use super::model::{Checks, Entry, Selector};

const MAX_ENTRIES: usize = 6;
const MAX_GUARDED: usize = 12;
const EXPECTED: &str = "expected one permission, as in `#[protect(payout::Release)]`";

impl Parse for Checks {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut checks = Self::default();
        loop {
            if input.peek2(Token![=])
                && input.fork().parse::<Ident>().is_ok_and(|word| word == "guard")
            {
                checks.read_guard(input)?;
            } else if checks.entries.len() < MAX_ENTRIES {
                checks.entries.push(input.parse()?);
            } else {
                return Err(input.error(format!("`#[protect]` takes at most {MAX_ENTRIES} checks; make more with `guard.assert_all(…)`")));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>().map_err(|error| Error::new(error.span(), EXPECTED))?;
            }
            if input.is_empty() {
                return Ok(checks);
            }
        }
    }
}

impl Checks {
    fn read_guard(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let (word, _): (Ident, Token![=]) = (input.parse()?, input.parse()?);
        let mut read = || {
            let content;
            bracketed!(content in input);
            self.guard.extend(Punctuated::<Path, Token![,]>::parse_terminated(&content)?);
            Ok(self.guard.len())
        };
        match read() {
            Ok(1..=MAX_GUARDED) => Ok(()),
            Ok(_) | Err(Error { .. }) => Err(Error::new(
                word.span(),
                format!(
                    "list from 1 to {MAX_GUARDED} permissions that the handler asserts, as in `guard = [payout::Read]`"
                ),
            )),
        }
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (permission, most): (Path, _) = if input.peek(token::Bracket) {
            let content;
            let brackets = bracketed!(content in input);
            let read = || {
                syn::Result::Ok((
                    content.parse()?,
                    content.parse::<Token![;]>().and_then(|_| content.parse()).map(Some)?,
                ))
            };
            let message = "state the most rows of a bulk action, as in `[payout::Cancel; 100]`";
            read().map_err(|_| Error::new(brackets.span.join(), message))?
        } else {
            (input.parse().map_err(|error| Error::new(error.span(), EXPECTED))?, None)
        };
        let selector = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        if most.is_some() && selector.is_none() {
            let message = "say where its ids come from, as in `= |input: Batch| input.ids`";
            return Err(Error::new_spanned(permission, message));
        }
        Ok(Self { permission, most, selector })
    }
}

impl Parse for Selector {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let message = "name the row with a closure of `input`, `path` or both, each with its type, as in `|input: Transfer| input.to`";
        let closure = match input.parse()? {
            Expr::Closure(closure) if closure.asyncness.is_none() => closure,
            other => return Err(Error::new_spanned(other, message)),
        };
        let mut selector = Self { input: None, path: None, body: *closure.body };
        for parameter in closure.inputs {
            let Pat::Type(typed) = parameter else {
                return Err(Error::new_spanned(parameter, message));
            };
            match &*typed.pat {
                Pat::Ident(name) if name.ident == "input" && selector.input.is_none() => {
                    selector.input = Some(typed)
                }
                Pat::Ident(name) if name.ident == "path" && selector.path.is_none() => {
                    selector.path = Some(typed)
                }
                other => return Err(Error::new_spanned(other, message)),
            }
        }
        Ok(selector)
    }
}
