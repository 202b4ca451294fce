//! Finds names that are declared twice, or that cannot go on the wire.

use syn::ext::IdentExt;

use crate::common::cfg::Cfg;
use crate::common::errors::{Errors, Names};
use crate::vocabulary::model::Declared;

/// The Rust names and the wire names of one kind of declaration.
pub struct Namespace {
    kind: &'static str,
    idents: Names,
    wire_names: Names,
}

impl Namespace {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, idents: Names::default(), wire_names: Names::default() }
    }

    /// Returns false if the Rust name is taken.
    pub fn claim(&mut self, declared: &Declared, within: &Cfg, errors: &mut Errors) -> bool {
        let (kind, ident, wire) = (self.kind, declared.ident.unraw(), declared.wire_name());
        let cfg = within.and(&declared.attributes.cfg);
        let repeated = format!("the {kind} `{ident}` is declared twice; remove or rename one");
        if !self.idents.claim(&ident.to_string(), &cfg, &declared.ident, repeated, errors) {
            return false;
        }
        // The characters of an OAuth scope (RFC 6749), which are also safe in a header.
        let fits_scope = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
        if wire.is_empty() || !wire.bytes().all(fits_scope) {
            let message = "a wire name is printable ASCII without spaces, quotes or backslashes; \
                           set one with `#[name = \"…\"]`";
            errors.add(declared.wire_source(), message);
        }
        let taken = format!(
            "another {kind} already has the wire name `{wire}`; give one its own with `#[name = \"…\"]`"
        );
        self.wire_names.claim(&wire, &cfg, declared.wire_source(), taken, errors);
        true
    }
}

/// Finds `name` among `known`, or reports it with the nearest.
pub fn resolve<'a>(
    name: &syn::Ident,
    kind: &str,
    known: impl Iterator<Item = &'a Declared> + Clone,
    errors: &mut Errors,
) -> Option<usize> {
    let found = known.clone().position(|declared| declared.ident.unraw() == name.unraw());
    if found.is_none() {
        let names: Vec<String> = known.map(|declared| declared.ident.unraw().to_string()).collect();
        let advice = crate::common::errors::nearest(
            &name.unraw().to_string(),
            names.iter().map(String::as_str),
        )
        .map_or("declare it first".to_owned(), |meant| format!("did you mean `{meant}`?"));
        errors.add(name, format!("unknown {kind} `{}`; {advice}", name.unraw()));
    }
    found
}

/// For each item, itself and all that it reaches, as the words of a bit set. Reports each cycle.
pub fn closures(
    edges: &[Vec<(usize, syn::Ident)>],
    names: &[String],
    what: impl Fn(usize) -> &'static str,
    errors: &mut Errors,
) -> Vec<Vec<u64>> {
    let mut reached: Vec<Vec<u64>> = vec![Vec::new(); edges.len()];
    for root in 0..edges.len() {
        // Depth first with a stack of our own, so that a long chain cannot overflow the compiler's.
        let mut path = vec![(root, 0)];
        while let Some((item, next)) = path.pop() {
            if !reached[item].is_empty() {
                continue;
            }
            if let Some((target, written)) = edges[item].get(next) {
                path.push((item, next + 1));
                match path.iter().position(|(ancestor, _)| ancestor == target) {
                    Some(start) => {
                        let cycle = path[start..].iter().map(|&(item, _)| item).chain([*target]);
                        let cycle =
                            cycle.map(|item| names[item].as_str()).collect::<Vec<_>>().join(" -> ");
                        errors.add(
                            written,
                            format!("{} in a cycle: {cycle}; remove one step", what(item)),
                        );
                    }
                    None => path.push((*target, 0)),
                }
                continue;
            }
            let mut own = vec![0; edges.len().div_ceil(64)];
            own[item / 64] |= 1 << (item % 64);
            for (target, _) in &edges[item] {
                own.iter_mut().zip(&reached[*target]).for_each(|(own, other)| *own |= other);
            }
            reached[item] = own;
        }
    }
    reached
}
