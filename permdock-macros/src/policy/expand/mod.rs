//! Groups the rules by target, and emits each target's table and its checks.

mod code;
pub mod editor;
mod emitter;
mod grantee;
mod rule;
mod terms;
mod tree;

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, ExprLit, Lit, Path};

use super::model::{Effect, Policy, Rule, key};
use crate::common::cfg::Cfg;
use crate::common::errors::{Errors, Names};
use crate::common::spans::located;

struct Table<'a> {
    path: &'a Path,
    /// Stands for the path everywhere else, so that an unknown permission is reported once.
    alias: Ident,
    /// Each rule with its position in the policy.
    rules: Vec<(usize, &'a Rule)>,
}

pub fn policy(policy: &Policy, errors: &mut Errors) -> TokenStream {
    let mut tables: Vec<Table<'_>> = Vec::new();
    let mut positions = HashMap::new();
    let mut aliases: Vec<Vec<Ident>> = Vec::new();
    for (number, rule) in policy.rules.iter().enumerate() {
        let of_rule = rule.targets.iter().map(|path| {
            let position = *positions.entry(key(path)).or_insert_with(|| {
                let alias = format_ident!("__PermdockTarget{}", tables.len());
                tables.push(Table { path, alias, rules: Vec::new() });
                tables.len() - 1
            });
            tables[position].rules.push((number, rule));
            tables[position].alias.clone()
        });
        aliases.push(of_rule.collect());
    }

    let mut items = TokenStream::new();
    for (number, rule) in
        policy.rules.iter().enumerate().filter(|(_, rule)| rule.effect != Effect::Broken)
    {
        items.extend(rule::rule(rule, number, &aliases[number]));
    }
    for table in &mut tables {
        items.extend(name_checks(table, errors));
        // The check of each allow reads only the denies without a condition, so they come first.
        table.rules.sort_by_key(|(_, rule)| {
            (rule.effect, rule.effect == Effect::Deny && rule.when.is_some())
        });
        items.extend(implementation(table, &aliases, policy.incomplete));
    }
    items
}

fn implementation(table: &Table<'_>, aliases: &[Vec<Ident>], incomplete: bool) -> TokenStream {
    let Table { path, alias, rules } = table;
    let broken = (quote!(__permdock::Rule::BROKEN), quote!(__permdock::Code::NONE));
    let entries = rules.iter().map(|&(number, rule)| {
        let (cfg, constant, first) =
            (&rule.attributes.cfg, rule::constant(number), &aliases[number][0]);
        let (data, code) = match rule.effect {
            Effect::Broken => broken.clone(),
            _ if first == alias => (quote!(#constant), code::code(rule, alias)),
            _ => (
                quote!(__permdock::shared::<#first, #alias>(#constant)),
                code::code(rule, alias),
            ),
        };
        // An item of its own, because many closures in one body take quadratic time to check.
        let lints = &rule.attributes.others;
        let code =
            quote!({ #(#lints)* const __PERMDOCK_CODE: __permdock::CodeOf<#alias> = #code; __PERMDOCK_CODE });
        (quote!(#cfg #data), quote!(#cfg #code))
    });
    let (data, code): (Vec<_>, Vec<_>) =
        incomplete.then(|| broken.clone()).into_iter().chain(entries).unzip();
    let cfg = Cfg::any(rules.iter().map(|(_, rule)| &rule.attributes.cfg));
    let written = format_ident!("{alias}AsWritten");
    let is_target = located(path, quote!(__permdock::is_target::<#written>()));
    let trees = (cfg!(feature = "sea-query") && !incomplete)
        .then(|| tree::table(rules.iter().map(|&(_, rule)| rule), alias));
    let implementation = quote! {
        impl __permdock::OwnedByOnlyOnePolicyFunction for #written {
            type Checked = #alias;
            const OWN_RULES: &'static [__permdock::Rule] = &[#(#data),*];
            const OWN_CODE: &'static [__permdock::CodeOf<#alias>] = &[#(#code),*];
            #trees
        }
    };
    let implementation = located(path, implementation);
    quote! {
        #cfg type #written = #path;
        #cfg type #alias = __permdock::CheckedTarget<#written, { #is_target }>;
        #cfg #implementation
    }
}

/// Literal names are compared here, so that the compiler need not compare every pair.
fn name_checks(table: &Table<'_>, errors: &mut Errors) -> TokenStream {
    let named: Vec<(usize, &Rule, &Expr, Option<String>)> = (table.rules.iter())
        .filter(|(_, rule)| rule.effect != Effect::Broken)
        .filter_map(|&(number, rule)| {
            rule.name.as_ref().map(|name| (number, rule, name, literal(name)))
        })
        .collect();
    let mut literals = Names::default();
    let checks = named.iter().map(|(number, rule, name, literal)| {
        let cfg = &rule.attributes.cfg;
        let mut others = Vec::new();
        if let Some(literal) = literal {
            let message = format!(
                "another rule of this permission is already named \"{literal}\"; rename one"
            );
            literals.claim(literal, cfg, name, message, errors);
        } else {
            let rivals =
                named.iter().filter(|(other, _, _, literal)| literal.is_some() || other < number);
            others.extend(rivals.map(|(other, rule, ..)| {
                let (cfg, constant) = (&rule.attributes.cfg, rule::constant(*other));
                quote!(#cfg #constant)
            }));
        }
        let (alias, constant) = (&table.alias, rule::constant(*number));
        let check =
            located(name, quote!(__permdock::check_name::<#alias>(&#constant, &[#(#others),*])));
        quote!(#cfg const _: () = #check;)
    });
    checks.collect()
}

fn literal(name: &Expr) -> Option<String> {
    match name {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
