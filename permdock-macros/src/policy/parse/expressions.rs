//! Recognises the shapes of expression that a condition's tree is made of.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::visit::Visit;
use syn::{Block, Expr, ExprMethodCall, Macro, Pat, Path, Stmt, Token, UnOp};

use super::chain::is_punct;
use super::condition::{mentions, split_closure};
use crate::policy::model::tree::Scope;

/// Methods that give another view of the same value.
const VIEWS: &[&str] = &["as_deref", "as_ref", "as_str", "clone", "cloned", "copied"];

/// Macros that cannot hide a `return`, and the keywords that `!(…)` may follow.
const TRANSPARENT: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "concat",
    "env",
    "format",
    "matches",
    "option_env",
    "panic",
    "stringify",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "if",
    "match",
    "while",
];

/// Without parentheses, or braces around a single expression.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        Expr::Block(inner) if inner.label.is_none() => only_expr(&inner.block).map_or(expr, bare),
        _ => expr,
    }
}

pub fn only_expr(block: &Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(expr, None)] => Some(expr),
        _ => None,
    }
}

/// What is left without `&`, `*` and the methods that only give a view.
pub fn viewed(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Reference(inner) => viewed(&inner.expr),
        Expr::Unary(inner) if matches!(inner.op, UnOp::Deref(_)) => viewed(&inner.expr),
        Expr::MethodCall(call)
            if call.args.is_empty() && VIEWS.iter().any(|view| call.method == view) =>
        {
            viewed(&call.receiver)
        }
        expr => expr,
    }
}

/// The argument of `Some(…)`, or else the expression itself.
pub fn unwrapped(expr: &Expr) -> &Expr {
    match viewed(expr) {
        Expr::Call(call) if call.args.len() == 1 && is_variant(&call.func, "Some") => &call.args[0],
        _ => expr,
    }
}

pub fn is_variant(expr: &Expr, name: &str) -> bool {
    matches!(bare(expr), Expr::Path(path) if is_of_option(&path.path, name))
}

pub fn is_of_option(path: &Path, name: &str) -> bool {
    let mut segments = path.segments.iter().rev();
    segments.next().is_some_and(|last| last.ident == name)
        && segments.next().is_none_or(|parent| parent.ident == "Option")
}

/// Whether using it by value could move out of something.
pub fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Group(inner) => is_place(&inner.expr),
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// A name, or fields of one. Its type is known wherever it stands, and reading it cannot panic.
pub fn is_field_path(expr: &Expr) -> bool {
    match viewed(expr) {
        Expr::Field(field) => is_field_path(&field.base),
        expr => matches!(expr, Expr::Path(_)),
    }
}

/// Whether the tokens may contain a `return`. Such a condition cannot be split into parts, since
/// the `return` would leave only its part.
pub fn may_return(tokens: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(position, token)| match (token, &tokens[position + 1..]) {
        (TokenTree::Group(group), _) => may_return(group.stream()),
        (TokenTree::Ident(word), _) if word == "return" => true,
        (TokenTree::Ident(word), [bang, TokenTree::Group(_), ..]) if is_punct(bang, '!') => {
            !TRANSPARENT.iter().any(|known| word == known)
        }
        _ => false,
    })
}

impl Scope {
    /// With the closure's body.
    pub fn of(call: &ExprMethodCall) -> Option<(Self, Expr)> {
        let (parameters, body) = split_closure(call.args.first()?.to_token_stream())?;
        let ([parameter], 1) = (&parameters[..], call.args.len()) else {
            return None;
        };
        let mut inner = &parameter.pattern;
        while let Pat::Reference(reference) = inner {
            inner = &reference.pat;
        }
        let name = match inner {
            Pat::Ident(name) if name.subpat.is_none() => Some(name.ident.clone()),
            Pat::Wild(_) => None,
            _ => return None,
        };
        let (pattern, ty) = (&parameter.pattern, parameter.ty.iter());
        let scope = Self { call: callee(call), parameter: quote!(#pattern #(: #ty)*), name };
        Some((scope, syn::parse2(body).ok()?))
    }
}

pub fn callee(ExprMethodCall { receiver, method, turbofish, .. }: &ExprMethodCall) -> TokenStream {
    quote!((#receiver).#method #turbofish)
}

/// The scrutinee, the pattern and the guard of `matches!`.
pub fn matches(call: &Macro) -> Option<(Expr, Pat, Option<Expr>)> {
    call.path.segments.last().filter(|last| last.ident == "matches")?;
    let parser = |input: ParseStream<'_>| {
        let scrutinee = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok((scrutinee, pattern, guard))
    };
    call.parse_body_with(parser).ok()
}

/// Whether the guard uses a name from the pattern. That name may then be a binding, even if it is
/// capitalised like a constant.
pub fn may_bind(pattern: &Pat, guard: &Expr) -> bool {
    struct Names(Vec<String>);

    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0.push(name.ident.to_string());
        }
    }

    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0.iter().any(|name| name != "None" && mentions(guard.to_token_stream(), name))
}
