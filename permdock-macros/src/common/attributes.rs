//! The attributes that a declaration or a rule may carry.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, MetaList};

use super::cfg::Cfg;
use super::errors::Errors;

#[derive(Clone, Default)]
pub struct Attributes {
    pub cfg: Cfg,
    pub docs: Vec<String>,
    /// `#[name = "…"]`.
    pub name: Option<LitStr>,
    /// The other accepted ones.
    pub others: Vec<Attribute>,
}

impl Attributes {
    /// Reads `attributes`. Beside docs and `cfg`, only those in `accepted` may appear.
    pub fn read(
        attributes: Vec<Attribute>,
        accepted: &[&'static str],
        errors: &mut Errors,
    ) -> Self {
        let mut read = Self::default();
        for attribute in attributes {
            let Some(first) = attribute.path().segments.first().map(|segment| &segment.ident)
            else {
                continue;
            };
            if attribute.path().segments.len() > 1 && first != "rustfmt" {
                errors.add(attribute.path(), "this attribute has no meaning here; remove it");
                continue;
            }
            let word = first.to_string();
            let known = [&["cfg", "doc"], accepted].concat();
            match (word.as_str(), &attribute.meta) {
                (word, _) if !known.contains(&word) => match home_of(word) {
                    Some(home) => {
                        errors.add(first, format!("`#[{word}]` goes on {home}; move it there"))
                    }
                    None => {
                        // Treat a typo as the attribute that was meant. Dropping it could change
                        // the action, and cause further errors.
                        let meant = errors.unknown(first, "attribute", &known);
                        if let Some(mark) = meant.filter(|meant| home_of(meant).is_some()) {
                            let path = Ident::new(mark, first.span()).into();
                            let meta = match attribute.meta.clone() {
                                Meta::List(list) => Meta::List(MetaList { path, ..list }),
                                _ => Meta::Path(path),
                            };
                            read.others.push(Attribute { meta, ..attribute });
                        }
                    }
                },
                ("cfg", Meta::List(list)) => read.cfg.0.push(list.tokens.clone()),
                ("doc", meta) => read.docs.extend(text(meta).map(|line| line.value())),
                ("name", meta) => match text(meta) {
                    Some(name) if read.name.is_none() => read.name = Some(name),
                    Some(_) => errors.add(&attribute, "`#[name]` is given twice; keep one"),
                    None => errors.add(&attribute, "expected `#[name = \"wire_name\"]`"),
                },
                ("cfg", _) => errors.add(&attribute, "expected `#[cfg(predicate)]`"),
                ("rustfmt", _) => {}
                (word, _) if word != "allow" && read.find(word).is_some() => {
                    errors.add(&attribute, format!("`#[{word}]` is given twice; keep one"));
                }
                _ => read.others.push(attribute),
            }
        }
        read
    }

    pub fn find(&self, name: &str) -> Option<&Attribute> {
        self.others.iter().find(|attribute| attribute.path().is_ident(name))
    }

    /// Whether a bare marker such as `#[hidden]` is there.
    pub fn flag(&self, name: &str, errors: &mut Errors) -> bool {
        let found = self.find(name);
        if let Some(attribute) = found.filter(|attribute| !matches!(attribute.meta, Meta::Path(_)))
        {
            errors.add(attribute, format!("`#[{name}]` takes no value"));
        }
        found.is_some()
    }

    pub fn description(&self) -> String {
        let lines: Vec<&str> = self.docs.iter().map(|line| line.trim()).collect();
        lines.join("\n").trim().to_owned()
    }

    /// The doc comment, or `fallback`, so that `missing_docs` is satisfied either way.
    pub fn docs_or(&self, fallback: &str) -> TokenStream {
        let docs = if self.docs.is_empty() { fallback.to_owned() } else { self.docs.join("\n") };
        quote!(#[doc = #docs])
    }
}

fn home_of(mark: &str) -> Option<&'static str> {
    match mark {
        "hidden" => Some("a resource"),
        "read_only" | "assignable" | "activates" | "support" | "scope" => Some("an action"),
        _ => None,
    }
}

pub fn text(meta: &Meta) -> Option<LitStr> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.clone()),
        _ => None,
    }
}
