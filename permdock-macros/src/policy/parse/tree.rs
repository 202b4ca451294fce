//! Takes a condition apart into tests of the row's fields, for SQL filters.
//!
//! Only syntax is read here. Whether a test's types allow it is left to the compiler.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{BinOp, Expr, ExprBinary, ExprIf, ExprMethodCall, Member, Pat, RangeLimits, UnOp};

use super::chain::any_token;
use super::condition::mentions;
use super::expressions::{
    bare, callee, is_field_path, is_of_option, is_variant, matches, may_bind, may_return,
    only_expr, unwrapped, viewed,
};
use crate::policy::model::tree::{Column, Scope, Scopes, Test, Tree};
use crate::policy::model::{Condition, Parameter};

/// The tree, or the part that has none.
type Read = Result<Tree, TokenStream>;

pub fn read(condition: &Condition, row: &Parameter) -> Read {
    let whole = || condition.body.clone();
    let name = match &row.pattern {
        Pat::Ident(name) if name.subpat.is_none() && !may_return(whole()) => name.ident.to_string(),
        _ => return Err(whole()),
    };
    let body = syn::parse2(whole()).map_err(|_| whole())?;
    Reader { row: name, scopes: Scopes::default() }.tree(&body)
}

#[derive(Clone)]
struct Reader {
    row: String,
    scopes: Scopes,
}

fn not(tree: Tree) -> Tree {
    Tree::Not(Box::new(tree))
}

impl Reader {
    /// The names that stand for the row or a field of it, with their labels, innermost first.
    fn names(&self) -> impl Iterator<Item = (String, &str)> {
        let bound = self.scopes.on_row.iter().rev();
        let bound = bound
            .filter_map(|(scope, label)| Some((scope.name.as_ref()?.to_string(), label.as_str())));
        bound.chain([(self.row.clone(), "")])
    }

    fn is_row_free(&self, expr: &impl ToTokens) -> bool {
        !self.names().any(|(name, _)| mentions(expr.to_token_stream(), &name))
    }

    fn label(&self, place: &Expr) -> Option<String> {
        match bare(place) {
            Expr::Path(path) => self
                .names()
                .find(|(name, _)| path.path.is_ident(name))
                .map(|(_, label)| label.to_owned()),
            Expr::Field(field) => {
                let member = match &field.member {
                    Member::Named(name) => name.unraw().to_string(),
                    Member::Unnamed(index) => index.index.to_string(),
                };
                let base = self.label(&field.base)?;
                Some(if base.is_empty() { member } else { format!("{base}.{member}") })
            }
            _ => None,
        }
    }

    fn column(&self, expr: &Expr) -> Option<Column> {
        let place = viewed(expr);
        let label = self.label(place).filter(|label| !label.is_empty())?;
        Some(Column { label, place: place.to_token_stream(), written: expr.to_token_stream() })
    }

    /// A column as one side of a comparison, where it may be wrapped in `Some`.
    fn operand(&self, expr: &Expr) -> Option<Column> {
        Some(Column { written: expr.to_token_stream(), ..self.column(unwrapped(expr))? })
    }

    fn leaf(&self, test: Test) -> Tree {
        Tree::Leaf(Box::new(test), self.scopes.clone())
    }

    fn absent(&self, column: &Column) -> Tree {
        self.leaf(Test::Alone(column.clone(), "absent"))
    }

    fn tree(&self, expr: &Expr) -> Read {
        let expr = bare(expr);
        if self.is_row_free(expr) {
            return Ok(self.leaf(Test::RowFree(expr.to_token_stream())));
        }
        let read = match expr {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                Some(self.tree(&unary.expr).map(not))
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                Some(self.chain(both))
            }
            Expr::Binary(both) => self.comparison(both).map(Ok),
            Expr::If(choice) => self.choice(choice),
            Expr::Macro(call) => self.matches(&call.mac),
            _ if let Some(column) = self.column(expr) => {
                Some(Ok(self.leaf(Test::Alone(column, "flag"))))
            }
            Expr::MethodCall(call) => self.method(call),
            _ => None,
        };
        read.unwrap_or_else(|| Err(expr.to_token_stream()))
    }

    fn chain(&self, both: &ExprBinary) -> Read {
        let (left, right) = (self.tree(&both.left)?, self.tree(&both.right)?);
        let any = matches!(both.op, BinOp::Or(_));
        let mut parts = match (left, any) {
            (Tree::Any(parts), true) | (Tree::All(parts), false) => parts,
            (left, _) => vec![left],
        };
        parts.push(right);
        Ok(if any { Tree::Any(parts) } else { Tree::All(parts) })
    }

    fn choice(&self, choice: &ExprIf) -> Option<Read> {
        let is_let = |token: &TokenTree| token.to_string() == "let";
        if any_token(choice.cond.to_token_stream(), &is_let) {
            return None;
        }
        let (then, otherwise) = (only_expr(&choice.then_branch)?, &choice.else_branch.as_ref()?.1);
        Some(self.tree(&choice.cond).and_then(|test| {
            let then = Tree::All(vec![test.clone(), self.tree(then)?]);
            Ok(Tree::Any(vec![then, Tree::All(vec![not(test), self.tree(otherwise)?])]))
        }))
    }

    fn comparison(&self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Option<Tree> {
        use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};

        let is_none = |expr| matches!(op, Eq(_) | Ne(_)) && is_variant(expr, "None");
        let tree = match (self.operand(left), self.operand(right)) {
            _ if !matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)) => return None,
            (Some(_), _) if is_none(right) => self.absent(&self.column(left)?),
            (_, Some(_)) if is_none(left) => self.absent(&self.column(right)?),
            (Some(a), Some(b)) => self.leaf(Test::Columns(a, *op, b)),
            (Some(column), None) if self.is_row_free(right) => {
                self.leaf(Test::ColumnFirst(column, *op, Expr::clone(right)))
            }
            (None, Some(column)) if self.is_row_free(left) => {
                self.leaf(Test::ValueFirst(Expr::clone(left), *op, column))
            }
            _ => return None,
        };
        Some(if matches!(op, Ne(_)) { not(tree) } else { tree })
    }

    fn method(&self, call: &ExprMethodCall) -> Option<Read> {
        let (method, arguments) = (call.method.to_string(), Vec::from_iter(&call.args));
        let tree = match (method.as_str(), self.column(&call.receiver), &arguments[..]) {
            ("is_none", Some(column), []) => self.absent(&column),
            ("is_some", Some(column), []) => not(self.absent(&column)),
            ("is_empty", Some(column), []) => self.leaf(Test::Alone(column, "blank")),
            ("is_some_and" | "is_none_or", column, [_]) => return self.optional(call, column),
            ("any", None, [_]) => self.any(call)?,
            ("contains", None, [item]) if self.is_row_free(&call.receiver) => {
                self.leaf(Test::Within(self.operand(item)?, call.clone()))
            }
            (_, Some(column), [part]) if self.is_row_free(part) => {
                let searches =
                    [("contains", "Anywhere"), ("starts_with", "Start"), ("ends_with", "End")];
                let (_, search) = searches.into_iter().find(|(name, _)| *name == method)?;
                self.leaf(Test::Search(column, callee(call), Expr::clone(part), search))
            }
            _ => return None,
        };
        Some(Ok(tree))
    }

    /// Enters a closure whose parameter does not come from the row.
    fn entering(&self, scope: Scope) -> Option<Self> {
        let mut inner = self.is_row_free(&scope.name).then(|| self.clone())?;
        inner.scopes.row_free.push(scope);
        Some(inner)
    }

    fn optional(&self, call: &ExprMethodCall, column: Option<Column>) -> Option<Read> {
        let (scope, body) = Scope::of(call)?;
        let needs_some = call.method == "is_some_and";
        let (guard, inner) = match column {
            Some(column) => {
                let (absent, mut inner) = (self.absent(&column), self.clone());
                inner.scopes.on_row.push((scope, column.label));
                (if needs_some { not(absent) } else { absent }, inner)
            }
            None if self.is_row_free(&call.receiver) && is_field_path(&call.receiver) => {
                let callee = &scope.call;
                (self.leaf(Test::RowFree(quote!(#callee(|_| #needs_some)))), self.entering(scope)?)
            }
            None => return None,
        };
        let join = if needs_some { Tree::All } else { Tree::Any };
        Some(inner.tree(&body).map(|body| join(vec![guard, body])))
    }

    /// `list.iter().any(|item| item == column)`, which is one leaf that collects every item.
    fn any(&self, call: &ExprMethodCall) -> Option<Tree> {
        let (scope, body) = Scope::of(call)?;
        let is_iter =
            matches!(bare(&call.receiver), Expr::MethodCall(inner) if inner.method == "iter");
        let Expr::Binary(both) = bare(&body) else {
            return None;
        };
        let is_simple = [&both.left, &both.right].iter().all(|side| is_field_path(unwrapped(side)));
        let fits = is_iter
            && is_simple
            && matches!(both.op, BinOp::Eq(_))
            && self.is_row_free(&call.receiver);
        self.entering(scope).filter(|_| fits)?.comparison(both)
    }

    fn matches(&self, call: &syn::Macro) -> Option<Read> {
        let (scrutinee, pattern, guard) = matches(call)?;
        let tree = self.pattern(&self.column(&scrutinee)?, &pattern)?;
        match guard {
            None => Some(Ok(tree)),
            Some(guard) if may_bind(&pattern, &guard) => None,
            Some(guard) => Some(self.tree(&guard).map(|guard| Tree::All(vec![tree, guard]))),
        }
    }

    fn pattern(&self, column: &Column, pattern: &Pat) -> Option<Tree> {
        let compared = |op, value: &dyn ToTokens| {
            self.leaf(Test::Pattern(column.clone(), op, value.to_token_stream()))
        };
        let equal = |value| compared(BinOp::Eq(Default::default()), value);
        Some(match pattern {
            Pat::Wild(_) => self.leaf(Test::RowFree(quote!(true))),
            Pat::Paren(inner) => self.pattern(column, &inner.pat)?,
            Pat::Reference(inner) => self.pattern(column, &inner.pat)?,
            Pat::Or(or) => Tree::Any(
                or.cases.iter().map(|case| self.pattern(column, case)).collect::<Option<_>>()?,
            ),
            Pat::Lit(literal) => equal(literal),
            Pat::Path(path) if is_of_option(&path.path, "None") => self.absent(column),
            Pat::Path(path) => equal(path),
            Pat::Ident(name) if name.subpat.is_some() => return None,
            Pat::Ident(name) if name.ident == "None" => self.absent(column),
            Pat::Ident(name) if name.ident.to_string().starts_with(char::is_uppercase) => {
                equal(&name.ident)
            }
            Pat::TupleStruct(some) if is_of_option(&some.path, "Some") && some.elems.len() == 1 => {
                Tree::All(vec![not(self.absent(column)), self.pattern(column, &some.elems[0])?])
            }
            Pat::Range(range) => {
                let below = match range.limits {
                    RangeLimits::HalfOpen(_) => BinOp::Lt(Default::default()),
                    RangeLimits::Closed(_) => BinOp::Le(Default::default()),
                };
                let start =
                    range.start.iter().map(|start| compared(BinOp::Ge(Default::default()), start));
                Tree::All(start.chain(range.end.iter().map(|end| compared(below, end))).collect())
            }
            _ => return None,
        })
    }
}
