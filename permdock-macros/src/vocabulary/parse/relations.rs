//! Reads relations and links. One with a mistake is still declared, so that its uses resolve.

use syn::parse::ParseStream;
use syn::{Ident, Token};

use super::lenient::declared;
use crate::common::errors::Errors;
use crate::common::field::Field;
use crate::vocabulary::model::{Declared, Link, Relation};

pub fn relation(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Relation> {
    let declared = declared_as("relation", "stored", input, errors)?;
    let stored = !input.peek(Token![=]) && !input.peek(Token![:]);
    let (fields, siblings, through, includes, hops) = Default::default();
    let mut relation = Relation { declared, stored, fields, siblings, through, includes, hops };
    if !stored {
        errors.keep(holders(input, &mut relation));
    }
    Ok(relation)
}

fn holders(input: ParseStream<'_>, relation: &mut Relation) -> syn::Result<()> {
    let expected = |error: syn::Error| {
        let message = "say who holds the relation, as in \
                       `Viewer = stored | row.author | Editor | parent.Viewer`";
        syn::Error::new(error.span(), message)
    };
    input.parse::<Token![=]>().map_err(expected)?;
    loop {
        let first: Ident = input.parse().map_err(expected)?;
        match input.parse::<Option<Token![.]>>()? {
            None if first == "stored" => relation.stored = true,
            None => relation.siblings.push(first),
            Some(_) if first == "row" => relation.fields.push(input.parse()?),
            Some(_) => {
                let far = input.parse().map_err(expected)?;
                if input.peek(Token![.]) {
                    let message = "a relation follows one link; declare the rest of the path as a \
                                   relation of the linked resource";
                    return Err(syn::Error::new_spanned(far, message));
                }
                relation.through.push((first, far));
            }
        }
        if input.peek(Token![&]) || input.peek(Token![+]) || input.peek(Token![-]) {
            return Err(input.error(
                "the holders of a relation are joined with `|` only; to need two relations, write \
                 `all_of([…])` in the rule, and to exclude one, a `deny`",
            ));
        }
        if input.parse::<Option<Token![|]>>()?.is_none() {
            return Ok(());
        }
    }
}

pub fn link(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Link> {
    let declared = declared_as("link", "row", input, errors)?;
    let target = input.parse::<Token![:]>().and_then(|_| input.parse()).ok();
    if target.is_none() {
        let message = "say which resource the link leads to, as in `parent: folder` or \
                       `parent: folder = row.folder_id`";
        errors.add(&declared.ident, message);
    }
    let mut link = Link { declared, target, field: None, target_name: String::new() };
    if link.target.is_some()
        && input.parse::<Option<Token![=]>>()?.is_some()
        && let Some(field) = errors.keep(input.parse::<Field>())
    {
        link.field = field.after("row");
        if link.field.is_none() {
            errors.add(field, "expected a field of the row, such as `row.folder_id`");
        }
    }
    Ok(link)
}

fn declared_as(
    kind: &str,
    reserved: &str,
    input: ParseStream<'_>,
    errors: &mut Errors,
) -> syn::Result<Declared> {
    let declared = declared(input, &[], errors)?;
    // Relations and links are found by position, so every build must have them all.
    if !declared.attributes.cfg.is_always() {
        errors.add(
            &declared.ident,
            "`#[cfg]` cannot go on a relation or a link; put it on the rules that use it",
        );
    }
    if declared.ident == reserved {
        let message = format!("`{reserved}` has its own meaning in a relation; rename the {kind}");
        errors.add(&declared.ident, message);
    }
    Ok(declared)
}
