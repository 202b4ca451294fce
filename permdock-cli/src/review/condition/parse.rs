//! Reads a condition's source as a formula. An expression that it cannot take apart becomes one
//! opaque test, which implies only itself.

use std::collections::BTreeMap;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr, ExprBinary, ExprClosure, ExprLit, Lit, Pat, UnOp};

use super::formula::{Claim, Formula};
use super::{Condition, Parameters};

/// Limits a condition's punctuation marks and keywords. Each level of nesting needs at least one,
/// so this keeps the recursive parser from overflowing the stack.
const MOST_NESTING: usize = 200;

type Constants = BTreeMap<String, String>;

impl Condition {
    pub(in crate::review) fn parse(source: Option<&str>, constants: &Constants) -> Self {
        let (when_true, reads) = match source {
            None => (Formula::All(Vec::new()), [false; 4]),
            Some(source) => take_apart(source, constants).unwrap_or_else(|| {
                let topic = format!("{source} {constants:?}");
                (Formula::Test { topic, claim: Claim::Is(true), plain: false }, [true; 4])
            }),
        };
        Self { when_false: when_true.negated(), when_true, reads }
    }
}

pub(super) fn expression(source: &str) -> Option<Expr> {
    let marks = source.chars().filter(|&mark| mark.is_ascii_punctuation() && mark != '_').count();
    let keywords = ["as", "become", "break", "if", "match", "return", "while", "yield", "for"];
    let keywords =
        source.split(|mark: char| !mark.is_alphabetic()).filter(|word| keywords.contains(word));
    (marks + keywords.count() <= MOST_NESTING).then(|| syn::parse_str(source).ok())?
}

fn take_apart(source: &str, constants: &Constants) -> Option<(Formula, Parameters)> {
    let closure: ExprClosure = match expression(source)? {
        Expr::Closure(closure) => closure,
        Expr::Path(_) => {
            syn::parse_str(&format!("|__data, __user| {source}(__data, __user)")).ok()?
        }
        _ => return None,
    };
    let names: Vec<_> = closure.inputs.iter().map(name).collect::<Option<_>>()?;
    // Parameters are normally compared by position, so that renaming one is no change. That is
    // unsafe where a name may mean more: in a format string, a struct's shorthand, a path or a
    // macro.
    let body = source.replace("matches!", "");
    let is_more =
        |name: &String| body.contains(&format!("{name}::")) || body.contains(&format!("::{name}"));
    let pinned = body.contains('{') || has_macro(&body) || names.iter().flatten().any(is_more);
    let reader = Reader { pinned: pinned.then(|| format!("{names:?}")), names, constants };
    let words = reader.words(closure.body.to_token_stream());
    let reads = std::array::from_fn(|at| {
        let in_format = |name| {
            words
                .iter()
                .any(|word| word.starts_with(['"', 'r']) && word.contains(&format!("{{{name}")))
        };
        words.contains(&format!("${at}"))
            || reader.names.get(at).and_then(Option::as_ref).is_some_and(in_format)
    });
    Some((reader.formula(&closure.body), reads))
}

fn has_macro(source: &str) -> bool {
    source
        .match_indices('!')
        .any(|(at, _)| source[..at].ends_with(|last: char| last.is_alphanumeric() || last == '_'))
}

/// `Some(None)` for `_`, and `None` for a pattern that takes its value apart.
fn name(parameter: &Pat) -> Option<Option<String>> {
    match parameter {
        Pat::Wild(_) => Some(None),
        Pat::Ident(name) if name.subpat.is_none() && name.by_ref.is_none() => {
            Some(Some(name.ident.to_string()))
        }
        Pat::Type(typed) => name(&typed.pat),
        _ => None,
    }
}

struct Reader<'a> {
    names: Vec<Option<String>>,
    /// The parameters' names, where renaming them could change the meaning.
    pinned: Option<String>,
    constants: &'a Constants,
}

impl Reader<'_> {
    fn formula(&self, expr: &Expr) -> Formula {
        match expr {
            Expr::Paren(inner) => self.formula(&inner.expr),
            Expr::Lit(ExprLit { lit: Lit::Bool(value), .. }) if value.value => {
                Formula::All(Vec::new())
            }
            Expr::Lit(ExprLit { lit: Lit::Bool(_), .. }) => Formula::Any(Vec::new()),
            // `return` leaves the whole condition, so an expression that has one cannot be split
            // into parts.
            _ if self.words(expr.to_token_stream()).iter().any(|word| word == "return") => {
                self.opaque(expr)
            }
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => self.formula(&not.expr).negated(),
            Expr::Binary(both) => self.binary(both).unwrap_or_else(|| self.opaque(expr)),
            _ => self.opaque(expr),
        }
    }

    fn binary(&self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Option<Formula> {
        let plain = is_plain(left) && is_plain(right);
        let sides = || [left, right].map(|side| self.formula(side)).into_iter();
        let (small, large, gap) = match op {
            BinOp::And(_) => {
                let parts = sides().flat_map(|side| match side {
                    Formula::All(parts) => parts,
                    other => vec![other],
                });
                return Some(Formula::All(parts.collect()));
            }
            BinOp::Or(_) => {
                let parts = sides().flat_map(|side| match side {
                    Formula::Any(parts) => parts,
                    other => vec![other],
                });
                return Some(Formula::Any(parts.collect()));
            }
            BinOp::Eq(_) | BinOp::Ne(_) => {
                let mut sides = [left, right].map(|side| self.topic(side));
                sides.sort();
                let claim = Claim::Is(matches!(op, BinOp::Eq(_)));
                return Some(Formula::Test { topic: format!("{sides:?}"), claim, plain });
            }
            BinOp::Lt(_) => (left, right, 1),
            BinOp::Le(_) => (left, right, 0),
            BinOp::Gt(_) => (right, left, 1),
            BinOp::Ge(_) => (right, left, 0),
            _ => return None,
        };
        let (measured, claim) = match (self.integer(small), self.integer(large)) {
            (None, Some(bound)) => (small, Claim::AtMost(bound - gap)),
            (Some(bound), None) => (large, Claim::AtLeast(bound + gap)),
            _ => return None,
        };
        Some(Formula::Test { topic: self.topic(measured), claim, plain })
    }

    /// The value of an integer literal or constant. It must fit in 64 bits, so that adding one to a
    /// bound cannot overflow.
    fn integer(&self, expr: &Expr) -> Option<i128> {
        let value: i128 = match expr {
            Expr::Paren(inner) => self.integer(&inner.expr)?,
            Expr::Unary(minus) if matches!(minus.op, UnOp::Neg(_)) => -self.integer(&minus.expr)?,
            Expr::Lit(ExprLit { lit: Lit::Int(number), .. })
                if !number.suffix().starts_with('f') =>
            {
                number.base10_parse().ok()?
            }
            Expr::Path(path) => self
                .constants
                .get(&path.to_token_stream().to_string().replace(' ', ""))?
                .parse()
                .ok()?,
            _ => return None,
        };
        (value.unsigned_abs() <= u64::MAX.into()).then_some(value)
    }

    fn opaque(&self, expr: &Expr) -> Formula {
        Formula::Test { topic: self.topic(expr), claim: Claim::Is(true), plain: is_plain(expr) }
    }

    /// A key for an expression. Two expressions have the same key only if they have the same value.
    fn topic(&self, expr: &Expr) -> String {
        let words = self.words(expr.to_token_stream());
        let constants = self.constants.iter().filter(|(path, _)| {
            let last = path.rsplit("::").next().unwrap_or_default();
            words.iter().any(|word| word == last)
        });
        format!("{} {:?} {:?}", words.join(" "), constants.collect::<Vec<_>>(), self.pinned)
    }

    /// The tokens as words, with each parameter replaced by its position, such as `$0`.
    fn words(&self, tokens: TokenStream) -> Vec<String> {
        let mut words: Vec<String> = Vec::new();
        for token in tokens {
            if let TokenTree::Group(group) = token {
                words.push(format!("<{:?}", group.delimiter()));
                words.extend(self.words(group.stream()));
                words.push("/>".to_owned());
                continue;
            }
            let word = token.to_string();
            // After one dot, a name is a field or a method. After two it ends a range, and may be a
            // parameter.
            let is_member = words.iter().rev().take_while(|word| *word == ".").count() == 1;
            let position = self.names.iter().position(|name| name.as_ref() == Some(&word));
            words.push(position.filter(|_| !is_member).map_or(word, |at| format!("${at}")));
        }
        words
    }
}

/// Whether an expression only compares fields, names and literals. A call, an index or arithmetic
/// could panic.
fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_plain(&field.base),
        Expr::Paren(inner) => is_plain(&inner.expr),
        Expr::Binary(ExprBinary { left, op, right, .. }) => {
            matches!(op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
                && is_plain(left)
                && is_plain(right)
        }
        _ => false,
    }
}
