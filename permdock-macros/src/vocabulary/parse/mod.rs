//! Reads a vocabulary.

mod lenient;
mod relations;

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Token, Type, parenthesized, token};

use self::lenient::{Keys, array, declared, entries, list, skip_entry};
use self::relations::{link, relation};
use super::model::{Action, Declared, Elevation, Kind, Principal, Resource, Role, Vocabulary};
use crate::common::attributes::{Attributes, text};
use crate::common::errors::{Errors, nearest};
use crate::common::field::Field;
use crate::common::shown::MAX_SHOWN;

const TOP_KEYS: &[&str] =
    &["principal", "roles", "global_roles", "plans", "context", "approval_window"];
const PRINCIPAL_KEYS: &[&str] =
    &["id", "name", "issuer", "tenant", "roles", "global_roles", "plans"];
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
            let has_type = ahead.parse::<Token![:]>().and_then(|_| ahead.parse::<Type>()).is_ok();
            // Only the principal and resources have braces, so a resource may be called `plans`.
            let is_key = holds_value
                || match nearest(&word, TOP_KEYS.iter().copied()) {
                    Some("principal") => !has_principal || word == "principal" && has_type,
                    meant => meant.is_some() && !ahead.peek(token::Brace),
                };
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
        name: None,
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
            "name" => &mut principal.name,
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
        id: Vec::new(),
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
            "id" => resource.id = id(input)?,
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

fn id(input: ParseStream<'_>) -> syn::Result<Vec<Field>> {
    if !input.peek(token::Paren) {
        return Ok(vec![input.parse()?]);
    }
    let content;
    parenthesized!(content in input);
    let mut fields = vec![content.parse()?];
    if content.parse::<Option<Token![,]>>()?.is_some() {
        fields.extend(Punctuated::<Field, Token![,]>::parse_terminated(&content)?);
    }
    Ok(fields)
}

/// The characters are those of RFC 6749, which a challenge can quote as they are.
fn scope(declared: &Declared, errors: &mut Errors) -> Option<String> {
    let attribute = declared.attributes.find("scope")?;
    let is_allowed = |c: char| c.is_ascii_graphic() && c != '"' && c != '\\';
    let scope = text(&attribute.meta).map(|scope| scope.value());
    let scope = scope.filter(|scope| !scope.is_empty() && scope.chars().all(is_allowed));
    if scope.is_none() {
        let message =
            "name one scope, without spaces or quotes, as in `#[scope = \"write:invoices\"]`";
        errors.add(attribute, message);
    }
    scope
}

fn action(input: ParseStream<'_>, on_row: bool, errors: &mut Errors) -> syn::Result<Action> {
    let declared = declared(
        input,
        &["read_only", "assignable", "activates", "support", "tenant_rules", "scope"],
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
    let mut labels = HashSet::new();
    for field in rule_fields.iter().flatten().filter(|field| !labels.insert(field.label())) {
        errors.add(field, format!("`{}` is listed twice; keep one", field.label()));
    }
    let mut action = Action {
        rule_fields,
        read_only: declared.attributes.flag("read_only", errors),
        elevation: elevation(&declared, errors),
        scope: scope(&declared, errors),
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
