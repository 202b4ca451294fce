//! A condition as tests of the row's fields, for SQL filters.

use proc_macro2::TokenStream;
use syn::{BinOp, Expr, ExprMethodCall, Ident};

#[derive(Clone)]
pub enum Tree {
    Leaf(Box<Test>, Scopes),
    Not(Box<Tree>),
    All(Vec<Tree>),
    Any(Vec<Tree>),
}

/// The closures that a test stands in, outermost first.
#[derive(Clone, Default)]
pub struct Scopes {
    /// Those that bind a field of the row, with that field's label.
    pub on_row: Vec<(Scope, String)>,
    pub row_free: Vec<Scope>,
}

/// A method call whose argument is a closure of one parameter, such as `is_some_and(|x| …)`.
#[derive(Clone)]
pub struct Scope {
    /// The call up to its arguments.
    pub call: TokenStream,
    pub parameter: TokenStream,
    pub name: Option<Ident>,
}

#[derive(Clone)]
pub struct Column {
    pub label: String,
    /// The field itself.
    pub place: TokenStream,
    /// The field, or a view of it, as the condition has it.
    pub written: TokenStream,
}

#[derive(Clone)]
pub enum Test {
    RowFree(TokenStream),
    /// A test of one column, with the name of the method of core's `Leaf` that adds it.
    Alone(Column, &'static str),
    Columns(Column, BinOp, Column),
    ColumnFirst(Column, BinOp, Expr),
    ValueFirst(Expr, BinOp, Column),
    Pattern(Column, BinOp, TokenStream),
    /// The call up to its argument, the argument, and the name of the `Search`.
    Search(Column, TokenStream, Expr, &'static str),
    Within(Column, ExprMethodCall),
}
