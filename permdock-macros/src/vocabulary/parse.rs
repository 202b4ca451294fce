//! Reads a vocabulary.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Token, Type, parenthesized, token};

use super::lenient::{Keys, array, entries, list, skip_entry};
use super::model::{
    Action, Declared, Elevation, Kind, Link, Principal, Relation, Resource, Role, Vocabulary,
};
use crate::attributes::Attributes;
use crate::errors::{Errors, nearest};
use crate::field::Field;
use crate::shown::MAX_SHOWN;

const TOP_KEYS: &[&str] =
    &["principal", "roles", "global_roles", "plans", "context", "approval_window"];
const PRINCIPAL_KEYS: &[&str] = &["id", "issuer", "tenant", "roles", "global_roles", "plans"];
const RESOURCE_KEYS: &[&str] =
    &["id", "tenant", "team", "version", "actions", "collection", "relations", "links"];

pub fn vocabulary(tokens: TokenStream, errors: &mut Errors) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    let has_principal = (tokens.clone().into_iter())
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "principal"));
    let mut keys = Keys::new(TOP_KEYS);
    let parser = |input: ParseStream<'_>| {
        list(input, errors, |input, errors| {
            let ahead = input.fork();
            ahead.call(Attribute::parse_outer)?;
            let word = ahead.parse::<Ident>()?.to_string();
            let holds_value = ahead.peek2(token::Bracket) || ahead.peek2(LitStr);
            let is_key = TOP_KEYS.contains(&word.as_str()) && !ahead.peek(token::Brace)
                || holds_value
                || !has_principal && nearest(&word, ["principal"].into_iter()).is_some();
            if is_key {
                Attributes::read(input.call(Attribute::parse_outer)?, &[], errors)
                    .refuse_cfg(&word, input)?;
                top_entry(keys.next(input, errors)?, input, &mut vocabulary, errors)
            } else {
                vocabulary.resources.push(resource(input, errors)?);
                Ok(())
            }
        });
        Ok(())
    };
    let parsed = parser.parse2(tokens);
    errors.keep(parsed);
    vocabulary
}

impl Attributes {
    fn refuse_cfg(&self, key: &str, input: ParseStream<'_>) -> syn::Result<()> {
        if self.cfg.is_always() {
            return Ok(());
        }
        Err(input
            .error(format!("`#[cfg]` goes on a role, a resource or an action, not on `{key}`")))
    }
}

fn top_entry(
    key: Option<&str>,
    input: ParseStream<'_>,
    vocabulary: &mut Vocabulary,
    errors: &mut Errors,
) -> syn::Result<()> {
    match key {
        Some("principal") => vocabulary.principal = Some(principal(input, errors)?),
        Some("approval_window") => vocabulary.window = Some(input.parse()?),
        Some("context") => vocabulary.context = Some(input.parse()?),
        Some(key) => {
            let kind = [Kind::Global, Kind::Plan].into_iter().find(|kind| kind.key() == key);
            array(input, &mut vocabulary.roles, errors, |input, errors| {
                role(input, kind.unwrap_or(Kind::Tenant), errors)
            })?;
        }
        None => skip_entry(input),
    }
    Ok(())
}

fn principal(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Principal> {
    let mut principal = Principal {
        ty: input.parse()?,
        id: None,
        issuer: None,
        tenant: None,
        roles: None,
        global_roles: None,
        plans: None,
        complete: false,
    };
    principal.complete = entries(input, PRINCIPAL_KEYS, errors, |key, input, _| {
        let slot = match key {
            "id" => &mut principal.id,
            "issuer" => &mut principal.issuer,
            "tenant" => &mut principal.tenant,
            "roles" => &mut principal.roles,
            "plans" => &mut principal.plans,
            _ => &mut principal.global_roles,
        };
        *slot = Some(input.parse()?);
        Ok(())
    });
    Ok(principal)
}

fn role(input: ParseStream<'_>, kind: Kind, errors: &mut Errors) -> syn::Result<Role> {
    let declared = declared(input, &[], errors)?;
    let mut parents = Vec::new();
    if input.parse::<Option<Token![:]>>()?.is_some() {
        parents.extend(Punctuated::<Ident, Token![+]>::parse_separated_nonempty(input)?);
    }
    Ok(Role { declared, parents, kind, holds: Vec::new() })
}

fn resource(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Resource> {
    let declared = declared(input, &["hidden"], errors)?;
    let mut resource = Resource {
        hidden: declared.attributes.flag("hidden", errors),
        declared,
        row: input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<Type>()).transpose()?,
        id: None,
        tenant: None,
        team: None,
        version: None,
        actions: Vec::new(),
        relations: Vec::new(),
        links: Vec::new(),
        complete: false,
    };
    resource.complete = entries(input, RESOURCE_KEYS, errors, |key, input, errors| {
        match key {
            "id" => resource.id = Some(input.parse()?),
            "tenant" => resource.tenant = Some(input.parse()?),
            "team" => resource.team = Some(input.parse()?),
            "version" => resource.version = Some(input.parse()?),
            "relations" => array(input, &mut resource.relations, errors, relation)?,
            "links" => array(input, &mut resource.links, errors, link)?,
            _ => array(input, &mut resource.actions, errors, |input, errors| {
                action(input, key == "actions", errors)
            })?,
        }
        Ok(())
    });
    Ok(resource)
}

fn action(input: ParseStream<'_>, on_row: bool, errors: &mut Errors) -> syn::Result<Action> {
    let declared = declared(
        input,
        &["read_only", "assignable", "activates", "support", "tenant_rules"],
        errors,
    )?;
    let assignable_as = declared.attributes.find("assignable").and_then(|attribute| {
        let message = "say which role's rules apply to a custom role, as in `#[assignable(Clerk)]`";
        errors.keep(attribute.parse_args().map_err(|_| syn::Error::new_spanned(attribute, message)))
    });
    let rule_fields = declared.attributes.find("tenant_rules").and_then(|attribute| {
        let fields = attribute.parse_args_with(Punctuated::<Field, Token![,]>::parse_terminated);
        let message = "list the fields that a tenant's rules may read, as in `#[tenant_rules(amount, input.to)]`";
        errors.keep(fields.map(Vec::from_iter).map_err(|_| syn::Error::new_spanned(attribute, message)))
    });
    if let Some(extra) = rule_fields.as_ref().and_then(|fields| fields.get(MAX_SHOWN)) {
        errors.add(extra, format!("approvers are shown these fields, so there are at most {MAX_SHOWN}; keep those that rules need"));
    }
    let mut action = Action {
        rule_fields,
        read_only: declared.attributes.flag("read_only", errors),
        elevation: elevation(&declared, errors),
        assignable_as,
        declared,
        on_row,
        input: None,
        input_tenant: None,
        input_team: None,
    };
    if input.peek(token::Paren) {
        let content;
        parenthesized!(content in input);
        action.input = errors.keep(content.parse());
        if content.peek(token::Brace) {
            entries(&content, &["tenant", "team"], errors, |key, input, _| {
                *(if key == "team" { &mut action.input_team } else { &mut action.input_tenant }) =
                    Some(input.parse()?);
                Ok(())
            });
        }
        if action.input.is_some() && !content.is_empty() {
            errors
                .push(content.error("an action has one input type; gather the values in a struct"));
        }
        content.parse::<TokenStream>()?;
    }
    Ok(action)
}

fn elevation(declared: &Declared, errors: &mut Errors) -> Option<Elevation> {
    let (activates, support) =
        (declared.attributes.find("activates"), declared.attributes.find("support"));
    if let (Some(_), Some(second)) = (activates, support) {
        errors.add(second, "an action is either `#[activates]` or `#[support]`; keep one");
    }
    let attribute = activates.or(support)?;
    let read = attribute.parse_args_with(|input: ParseStream<'_>| {
        let (role, _, longest) = (input.parse()?, input.parse::<Token![,]>()?, input.parse()?);
        Ok(Elevation { role, longest, support: activates.is_none() })
    });
    let message = "name the role and the longest that it may last, as in `(Admin, \"1h\")`";
    errors.keep(read.map_err(|_| syn::Error::new_spanned(attribute, message)))
}

fn relation(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Relation> {
    let declared = unconditional(input, errors)?;
    let stored = input.parse::<Option<Token![=]>>()?.is_none();
    let (fields, siblings, through, includes, hops) = Default::default();
    let mut relation = Relation { declared, stored, fields, siblings, through, includes, hops };
    let mut more = !stored;
    while more {
        let first: Ident = input.parse()?;
        match input.parse::<Option<Token![.]>>()? {
            None if first == "stored" => relation.stored = true,
            None => relation.siblings.push(first),
            Some(_) if first == "row" => relation.fields.push(input.parse()?),
            Some(_) => relation.through.push((first, input.parse()?)),
        }
        more = input.parse::<Option<Token![|]>>()?.is_some();
    }
    Ok(relation)
}

fn link(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Link> {
    let declared = unconditional(input, errors)?;
    input.parse::<Token![:]>()?;
    let mut link =
        Link { declared, target: input.parse()?, field: None, target_name: String::new() };
    if input.parse::<Option<Token![=]>>()?.is_some() {
        let field: Field = input.parse()?;
        link.field = field.after("row");
        if link.field.is_none() {
            errors.add(field, "expected a field of the row, such as `row.folder_id`");
        }
    }
    Ok(link)
}

/// Relations and links are found by position, so every build must have them all.
fn unconditional(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Declared> {
    let declared = declared(input, &[], errors)?;
    if !declared.attributes.cfg.is_always() {
        errors.add(
            &declared.ident,
            "`#[cfg]` cannot go on a relation or a link; put it on the rules that use it",
        );
    }
    Ok(declared)
}

fn declared(
    input: ParseStream<'_>,
    marks: &[&'static str],
    errors: &mut Errors,
) -> syn::Result<Declared> {
    let attributes =
        Attributes::read(input.call(Attribute::parse_outer)?, &[&["name"], marks].concat(), errors);
    Ok(Declared { ident: input.parse()?, attributes })
}
