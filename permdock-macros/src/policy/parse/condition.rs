//! Reads the argument of `.when(…)`.
//!
//! The closure's body stays raw tokens, so the compiler reports a half-typed one just once.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprPath, Pat, Token, UnOp};

use super::chain::{flattened, is_punct};
use super::spelling::spelling;
use crate::common::errors::Errors;
use crate::common::spans::located;
use crate::policy::model::{Call, Condition, Parameter};

pub fn parse(call: &Call, errors: &mut Errors) -> Option<Condition> {
    let mut tokens = flattened(call.arguments.stream());
    tokens.pop_if(|last| is_punct(last, ','));
    let written: TokenStream = tokens.into_iter().collect();
    let closure = match syn::parse2::<ExprPath>(written.clone()) {
        Ok(function) => {
            let arguments = located(&function, quote!((__data, __user)));
            quote!(|__data, __user| #function #arguments)
        }
        Err(_) => written.clone(),
    };
    let Some((parameters, body)) = split_closure(closure) else {
        errors.add(&call.arguments, "expected a closure such as `|payout, user| payout.author == user.id`, or a function's name");
        return None;
    };
    if let Some(extra) = parameters.get(4) {
        errors.add(
            &extra.pattern,
            "a condition has at most four parameters: `|data, user, input, context|`",
        );
        return None;
    }
    let mut read = parameters
        .into_iter()
        .map(|parameter| Some(parameter).filter(|parameter| parameter.is_read(&body)));
    let expr = syn::parse2::<Expr>(body.clone()).ok();
    Some(Condition {
        parameters: std::array::from_fn(|_| read.next().flatten()),
        parentheses: call.arguments.span(),
        source: source(call),
        spelling: spelling(written),
        constants: expr.as_ref().map(constants).unwrap_or_default(),
        plain: expr.as_ref().is_some_and(is_plain),
        body,
    })
}

/// The condition's source on one line. It is read from the call, because tokens lose their spacing
/// once a stream is split.
fn source(call: &Call) -> String {
    let text = call.arguments.stream().to_string();
    let lines: Vec<&str> = text.trim_end_matches(',').lines().map(str::trim).collect();
    lines.join(" ")
}

pub fn split_closure(closure: TokenStream) -> Option<(Vec<Parameter>, TokenStream)> {
    let parser = |input: ParseStream<'_>| {
        input.parse::<Option<Token![move]>>()?;
        input.parse::<Token![|]>()?;
        let mut parameters = Vec::new();
        while !input.peek(Token![|]) {
            let pattern = Pat::parse_single(input)?;
            let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
            parameters.push(Parameter { pattern, ty });
            if !input.peek(Token![|]) {
                input.parse::<Token![,]>()?;
            }
        }
        input.parse::<Token![|]>()?;
        Ok((parameters, input.parse()?))
    };
    parser.parse2(closure).ok()
}

impl Parameter {
    /// Whether the body uses this parameter. An unused one is not fetched, so a condition that
    /// ignores the user also works for an anonymous caller.
    fn is_read(&self, body: &TokenStream) -> bool {
        match &self.pattern {
            Pat::Wild(_) => false,
            Pat::Ident(name) if name.subpat.is_none() => {
                mentions(body.clone(), &name.ident.to_string())
            }
            _ => true,
        }
    }
}

pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(position, token)| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Literal(literal) => literal.to_string().contains(&format!("{{{name}")),
        TokenTree::Ident(ident) => {
            // After one dot, the name is a field or a method. After two, it is the end of a range,
            // and so a variable.
            let dots = tokens[..position].iter().rev().take_while(|token| is_punct(token, '.'));
            ident == name && dots.count() != 1
        }
        TokenTree::Punct(_) => false,
    })
}

/// Only fields, names and literals, compared and joined: no call, index or arithmetic.
fn is_plain(expr: &Expr) -> bool {
    use BinOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};

    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Paren(inner) => is_plain(&inner.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)) && is_plain(&unary.expr),
        Expr::Binary(both) => {
            matches!(both.op, And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
                && is_plain(&both.left)
                && is_plain(&both.right)
        }
        _ => false,
    }
}

/// The upper-case paths that the body reads from outside itself.
fn constants(body: &Expr) -> Vec<ExprPath> {
    #[derive(Default)]
    struct Search {
        found: Vec<ExprPath>,
        has_items: bool,
    }

    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Path(path) if is_upper_case(path) => self.found.push(path.clone()),
                Expr::Call(call) => call.args.iter().for_each(|argument| self.visit_expr(argument)),
                expr => syn::visit::visit_expr(self, expr),
            }
        }

        fn visit_item(&mut self, _: &syn::Item) {
            self.has_items = true;
        }
    }

    fn is_upper_case(path: &ExprPath) -> bool {
        let name = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
    }

    let mut search = Search::default();
    search.visit_expr(body);
    // If the body declares items, a path may refer to one of them, which generated code outside the
    // body cannot name.
    if search.has_items { Vec::new() } else { search.found }
}

#[cfg(test)]
mod tests {
    use super::is_plain;

    #[test]
    fn only_comparisons_of_fields_are_plain() {
        let plain = |body| is_plain(&syn::parse_str(body).unwrap());
        assert!(plain("!row.locked && (row.owner.id == user.id || row.amount <= LIMIT)"));
        for body in ["row.is_open()", "row.tags[0] == 1", "row.a / row.b > 1", "f(row).a", "m!()"] {
            assert!(!plain(body), "{body}");
        }
    }
}
