//! Collects mistakes, so that independent ones are reported together.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::cfg::Cfg;

#[derive(Default)]
pub struct Errors {
    reported: Vec<TokenStream>,
    /// Errors that are raised only in builds where some `#[cfg]` holds.
    conditional: Vec<TokenStream>,
    topics: HashSet<&'static str>,
}

impl Errors {
    pub fn add(&mut self, at: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(at, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.reported.push(error.into_compile_error());
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.reported.len()
    }

    /// Whether `topic` is raised for the first time.
    pub fn first_time(&mut self, topic: &'static str) -> bool {
        self.topics.insert(topic)
    }

    /// Reports a word that is none of `known`, and returns the one that was probably meant.
    pub fn unknown(
        &mut self,
        word: &syn::Ident,
        kind: &str,
        known: &[&'static str],
    ) -> Option<&'static str> {
        let meant = nearest(&word.to_string(), known.iter().copied());
        let advice = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("expected one of `{}`", known.join("`, `")),
        };
        self.add(word, format!("unknown {kind} `{word}`; {advice}"));
        meant
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.reported.iter().chain(&self.conditional).cloned());
    }
}

/// The candidate that `word` is most likely a typo of.
pub fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .map(|known| (strsim::damerau_levenshtein(&word, &known.to_lowercase()), known))
        .filter(|(distance, known)| *distance <= (known.len() / 3).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, known)| known)
}

/// Finds names that are declared twice in the same build.
#[derive(Default)]
pub struct Names(HashMap<String, Vec<Cfg>>);

impl Names {
    /// Returns false, having reported it, if the name is certainly taken.
    pub fn claim(
        &mut self,
        name: &str,
        cfg: &Cfg,
        at: impl ToTokens,
        message: impl Display,
        errors: &mut Errors,
    ) -> bool {
        let earlier = self.0.entry(name.to_owned()).or_default();
        if cfg.is_always() && earlier.iter().any(Cfg::is_always) {
            errors.add(at, message);
            return false;
        }
        if !earlier.is_empty() {
            let both = cfg.and(&Cfg::any(earlier.iter()));
            let error = syn::Error::new_spanned(at, message).into_compile_error();
            errors.conditional.push(quote!(#both const _: () = { #error };));
        }
        earlier.push(cfg.clone());
        true
    }
}
