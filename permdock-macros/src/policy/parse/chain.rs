//! Splits a policy into statements, and a statement into calls: `head(…).method(…).method(…)`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use crate::common::errors::Errors;
use crate::policy::model::Call;

pub struct Statement {
    pub attributes: TokenStream,
    pub tokens: TokenStream,
}

impl Statement {
    /// Whether it stops at a dot, as in `user.`. The compiler parses a function before it runs an
    /// attribute on it, so it has reported this already, and the build fails without our help.
    pub fn is_half_typed(&self) -> bool {
        fn dangles(tokens: TokenStream) -> bool {
            let tokens = flattened(tokens);
            tokens.iter().enumerate().any(|(at, token)| match token {
                TokenTree::Group(group) => {
                    let is_macro_input =
                        tokens[..at].last().is_some_and(|last| is_punct(last, '!'));
                    !is_macro_input && dangles(group.stream())
                }
                _ => {
                    let is_dot =
                        |at: usize| tokens.get(at).is_some_and(|token| is_punct(token, '.'));
                    let is_lone_dot = is_dot(at) && !is_dot(at + 1) && !is_dot(at.wrapping_sub(1));
                    is_lone_dot && matches!(tokens.get(at + 1), None | Some(TokenTree::Punct(_)))
                }
            })
        }
        dangles(self.tokens.clone()) && syn::parse2::<Expr>(self.tokens.clone()).is_err()
    }
}

pub fn statements(body: TokenStream) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut tokens = flattened(body).into_iter().peekable();
    while tokens.peek().is_some() {
        let (mut attributes, mut own) = (TokenStream::new(), TokenStream::new());
        while let Some(pound) = tokens.next_if(|token| is_punct(token, '#')) {
            attributes.extend([pound]);
            attributes.extend(tokens.next_if(|token| is_punct(token, '!')));
            attributes.extend(tokens.next());
        }
        while let Some(token) = tokens.next().filter(|token| !is_punct(token, ';')) {
            let closes_block =
                matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            own.extend([token]);
            if closes_block
                && !matches!(tokens.peek(), Some(TokenTree::Ident(word)) if word == "else")
            {
                break;
            }
        }
        if !own.is_empty() {
            statements.push(Statement { attributes, tokens: own });
        }
    }
    statements
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Opens the invisible groups that `macro_rules!` puts around its fragments.
pub fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let opened = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            flattened(group.stream())
        }
        token => vec![token],
    });
    opened.collect()
}

/// Whether `matches` holds for any token, however deeply nested.
pub fn any_token(tokens: TokenStream, matches: &impl Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => any_token(group.stream(), matches),
        token => matches(token),
    })
}

pub struct Chain {
    pub head: Call,
    pub methods: Vec<Call>,
    /// What follows the last whole call.
    pub rest: TokenStream,
}

impl Chain {
    /// `None` unless the tokens start with a call.
    pub fn parse(tokens: TokenStream) -> Option<Self> {
        fn call(tokens: &[TokenTree]) -> Option<(Call, &[TokenTree])> {
            let [TokenTree::Ident(name), TokenTree::Group(arguments), rest @ ..] = tokens else {
                return None;
            };
            let call = Call { name: name.clone(), arguments: arguments.clone() };
            (arguments.delimiter() == Delimiter::Parenthesis).then_some((call, rest))
        }

        let tokens = flattened(tokens);
        let (head, mut rest) = call(&tokens)?;
        let mut methods = Vec::new();
        while let [dot, after @ ..] = rest
            && let Some((method, after)) = call(after).filter(|_| is_punct(dot, '.'))
        {
            methods.push(method);
            rest = after;
        }
        Some(Self { head, methods, rest: rest.iter().cloned().collect() })
    }

    /// The methods that are `known`, each once. Reports the others, and any stray tokens.
    pub fn known_methods(
        &self,
        known: &[&'static str],
        errors: &mut Errors,
    ) -> Vec<(&'static str, &Call)> {
        let mut methods: Vec<(&str, &Call)> = Vec::new();
        for method in &self.methods {
            match known.iter().find(|known| method.name == known) {
                Some(name) if methods.iter().any(|(earlier, _)| earlier == name) => {
                    errors.add(
                        &method.name,
                        format!("`.{name}` is given twice; {}", how_to_combine(name)),
                    );
                }
                Some(name) => methods.push((name, method)),
                None => _ = errors.unknown(&method.name, "method", known),
            }
        }
        if self.rest.clone().into_iter().any(|token| !is_punct(&token, ',')) {
            errors.add(&self.rest, format!("expected a call of `.{}(…)`", known.join("(…)`, `.")));
        }
        methods
    }
}

fn how_to_combine(method: &str) -> &'static str {
    match method {
        "when" => "join the conditions with `&&` or `||`",
        "to" => "combine them with `any_of([…])` or `all_of([…])`",
        "show" | "waives" | "fields" | "obligations" | "purposes" | "lifts" | "acr" | "amr" => {
            "list everything in one array"
        }
        _ => "keep one",
    }
}

impl Call {
    /// Exactly `N` arguments. `example` shows the call as it should be.
    pub fn exactly<const N: usize>(&self, example: &str, errors: &mut Errors) -> Option<[Expr; N]> {
        let tokens = self.arguments.stream();
        if any_token(tokens.clone(), &|token| is_punct(token, '#')) {
            errors.add(tokens, "attributes such as `#[cfg]` go on a whole rule, not inside one");
            return None;
        }
        let arguments =
            errors.keep(Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens))?;
        let arguments: Vec<Expr> = arguments.into_iter().map(ungrouped).collect();
        <[Expr; N]>::try_from(arguments)
            .map_err(|_| errors.add(self, format!("expected a call like `{example}`")))
            .ok()
    }
}

fn ungrouped(expr: Expr) -> Expr {
    match expr {
        Expr::Group(group) => ungrouped(*group.expr),
        expr => expr,
    }
}

/// The items of an array, or the one value. An empty array is reported.
pub fn one_or_many(expr: Expr, errors: &mut Errors) -> Vec<Expr> {
    match expr {
        Expr::Array(array) if array.elems.is_empty() => {
            errors.add(array, "this list is empty; name at least one item");
            Vec::new()
        }
        Expr::Array(array) => array.elems.into_iter().map(ungrouped).collect(),
        expr => vec![expr],
    }
}
