//! Emits a table's conditions as trees, for SQL filters.
//!
//! A leaf must compile whenever its condition does. So it repeats the original operation in a
//! branch that never runs, because a filter has no row. That makes the compiler infer the same
//! types for its values.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{BinOp, Expr};

use super::code::bind_all_but_data;
use crate::common::shown::read_data;
use crate::policy::model::tree::{Column, Scope, Scopes, Test, Tree};
use crate::policy::model::{Effect, Parameter, Rule};
use crate::policy::parse::expressions::is_place;
use crate::policy::parse::tree;

/// Nothing, if no rule reads the row.
pub fn table<'a>(
    rules: impl Iterator<Item = &'a Rule> + Clone,
    alias: &Ident,
) -> Option<TokenStream> {
    let trees: Vec<_> = rules.clone().map(|rule| entry(rule, alias)).collect();
    trees.iter().flatten().next()?;
    let entries = rules.zip(trees).map(|(rule, tree)| {
        let (cfg, tree) =
            (&rule.attributes.cfg, tree.unwrap_or(quote!(__permdock::sql::Tree::RowFree)));
        quote!(#cfg #tree)
    });
    Some(quote! {
        const OWN_TREES: &'static [__permdock::sql::TreeOf<#alias>] = {
            type __PermdockCompiled = __permdock::CheckedTarget<#alias, {
                __permdock::sql::compiles::<#alias>(<#alias as __permdock::Target>::CODE)
            }>;
            &[#(#entries),*]
        };
    })
}

fn entry(rule: &Rule, alias: &Ident) -> Option<TokenStream> {
    let condition = rule.when.as_ref().filter(|_| rule.effect != Effect::Broken)?;
    // A permission with an input has no filter.
    let [Some(row), _, None, _] = &condition.parameters else {
        return None;
    };
    let tree = match tree::read(condition, row) {
        Ok(tree) => tree,
        Err(part) => {
            let source = part.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            return Some(quote!(__permdock::sql::Tree::Opaque(#source)));
        }
    };
    let target = format_ident!("__PermdockCompiled");
    let tree = Leaves { row, others: bind_all_but_data(condition, &target), target }.tree(&tree);
    let lints = &rule.attributes.others;
    Some(quote!({
        #(#lints)*
        #[allow(unused_variables, unused_parens, unused_braces, unused_mut, unreachable_code)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        const __PERMDOCK_TREE: __permdock::sql::TreeOf<#alias> = #tree;
        __PERMDOCK_TREE
    }))
}

struct Leaves<'a> {
    row: &'a Parameter,
    /// Binds the other parameters.
    others: TokenStream,
    target: Ident,
}

impl Leaves<'_> {
    fn tree(&self, tree: &Tree) -> TokenStream {
        let list = |parts: &[Tree]| {
            let parts = parts.iter().map(|part| self.tree(part));
            quote!(&[#(#parts),*])
        };
        let (variant, inner) = match tree {
            Tree::Leaf(test, scopes) => return self.leaf(test, scopes),
            Tree::Not(inner) => {
                let inner = self.tree(inner);
                (quote!(Not), quote!(&#inner))
            }
            Tree::All(parts) => (quote!(All), list(parts)),
            Tree::Any(parts) => (quote!(Any), list(parts)),
        };
        quote!(__permdock::sql::Tree::#variant(#inner))
    }

    fn leaf(&self, test: &Test, scopes: &Scopes) -> TokenStream {
        let Self { others, target, .. } = self;
        let (label, code) = self.test(test, scopes);
        let code = scopes.row_free.iter().rfold(code, inside);
        quote! {
            __permdock::sql::TreeOf::<#target>::leaf(#label, &|__given| {
                #others
                let mut __leaf = __permdock::sql::leaf();
                #code
                ::core::result::Result::Ok(__leaf)
            })
        }
    }

    /// The label of the test's column, and the code that adds the test to `__leaf`.
    fn test<'t>(&self, test: &'t Test, scopes: &Scopes) -> (&'t str, TokenStream) {
        let column = match test {
            Test::RowFree(holds) => return ("", quote!(__leaf.known(#holds);)),
            Test::Alone(column, _)
            | Test::Columns(column, ..)
            | Test::ColumnFirst(column, ..)
            | Test::ValueFirst(.., column)
            | Test::Pattern(column, ..)
            | Test::Search(column, ..)
            | Test::Within(column, _) => column,
        };
        let Column { label, place, written } = column;
        let typed = |code| self.with_row(scopes, quote!(__column.is(&raw const #place); #code));
        let (own, value) =
            (quote!(__column.reader().column(#label)), quote!(__other.reader().value(__value)));
        let matched = |op| {
            // A packed struct's field can be pointed at, and not borrowed.
            let raw = syn::parse2(written.clone())
                .is_ok_and(|written| is_place(&written))
                .then(|| quote!(raw const));
            let typed = typed(quote!(__permdock::sql::matched(&#raw (#written), __value).unify();));
            let add = compare(&own, op, &value);
            quote!(#typed #add)
        };
        // Code that needs the row comes before or after the value, as it did in the condition.
        let (before, bound, then) = match test {
            Test::RowFree(_) => Default::default(),
            Test::Alone(_, name) => {
                let (typed, name) = (typed(quote!()), format_ident!("{name}"));
                return (
                    label,
                    quote!(let __column = __permdock::sql::infer(); #typed __leaf.#name(#own);),
                );
            }
            Test::Columns(_, op, Column { label, place, .. }) => {
                let add = compare(&own, op, &quote!(__other.reader().column(#label)));
                (typed(quote!(__other.is(&raw const #place);)), quote!(()), add)
            }
            // A variable or a field needs no help with inference, unless the path names a variant
            // of a generic enum.
            Test::ColumnFirst(_, op, other) if is_place(other) => {
                (quote!(), borrowed(other), matched(op))
            }
            Test::ColumnFirst(_, op, other) => {
                let original = quote! {
                    if let ::core::option::Option::Some(__value) = __other.borrowed() { let _ = (#written) #op *__value; }
                };
                (typed(original), borrowed(other), compare(&own, op, &value))
            }
            Test::ValueFirst(other, op, _) => {
                let (typed, add) =
                    (typed(quote!(let _ = (*__value) #op (#written);)), compare(&value, op, &own));
                (quote!(), borrowed(other), quote!(#typed #add))
            }
            Test::Pattern(_, op, other) => (quote!(), quote!(&__other.pass(#other)), matched(op)),
            Test::Search(_, callee, part, search) => {
                let original = quote! {
                    if let ::core::option::Option::Some(__value) = __other.owned() { let _ = #callee(__value); }
                };
                let search = format_ident!("{search}");
                let add = quote!(__leaf.search(#own, #value, __permdock::sql::Search::#search););
                (typed(original), quote!(&__other.pass(#part)), add)
            }
            Test::Within(_, call) => {
                let (list, item, turbofish) = (&call.receiver, &call.args, &call.turbofish);
                let typed = typed(match is_place(list) {
                    true => quote!(),
                    false => quote! {
                        if let ::core::option::Option::Some(mut __list) = __other.owned() {
                            let _ = __list.contains #turbofish(#item);
                        }
                    },
                });
                let add = quote! {
                    #typed
                    let __contents = __other.open(__value);
                    __leaf.within(#own, __contents.item().reader(), __contents);
                };
                (quote!(), borrowed(list), add)
            }
        };
        let code = quote! {
            let (__column, __other) = (__permdock::sql::infer(), __permdock::sql::infer());
            #before
            match #bound { __value => { #then } };
        };
        (label, code)
    }

    fn with_row(&self, scopes: &Scopes, code: TokenStream) -> TokenStream {
        let code = scopes.on_row.iter().map(|(scope, _)| scope).rfold(code, inside);
        let (pattern, ty) = (&self.row.pattern, self.row.ty.iter());
        let row = read_data(pattern, &self.target);
        quote! {
            if let ::core::result::Result::Ok(__row) = #row {
                let #pattern #(: #ty)* = __row;
                #code
            }
        }
    }
}

/// The closure answers false, so that `any` goes through every item.
fn inside(code: TokenStream, Scope { call, parameter, .. }: &Scope) -> TokenStream {
    quote!(let _ = #call(|#parameter| { #code false });)
}

fn borrowed(value: &Expr) -> TokenStream {
    if is_place(value) { quote!(__other.refer(&(#value))) } else { quote!(&__other.pass(#value)) }
}

/// `!=` is written as `==`, under a `Not`.
fn compare(left: &TokenStream, op: &BinOp, right: &TokenStream) -> TokenStream {
    let or_equal = matches!(op, BinOp::Le(_) | BinOp::Ge(_));
    match op {
        BinOp::Lt(_) | BinOp::Le(_) => quote!(__leaf.less(#left, #right, #or_equal);),
        BinOp::Gt(_) | BinOp::Ge(_) => quote!(__leaf.less(#right, #left, #or_equal);),
        _ => quote!(__leaf.equal(#left, #right);),
    }
}
