//! Reads the arguments of `.limit`, `.obligations` and `.fields`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::Expr;

use super::chain::{Chain, one_or_many};
use crate::common::errors::Errors;
use crate::policy::model::{Call, Obligation, Quota};

pub fn quota(call: &Call, errors: &mut Errors) -> Option<Quota> {
    const EXAMPLE: &str = ".limit(quota(100, \"1h\"))";
    let [argument] = call.exactly(EXAMPLE, errors)?;
    let Some(chain) =
        Chain::parse(argument.to_token_stream()).filter(|chain| chain.head.name == "quota")
    else {
        errors.add(
            argument,
            format!("a limit starts from `quota(calls, window)`, as in `{EXAMPLE}`"),
        );
        return None;
    };
    let [count, window] = chain.head.exactly("quota(100, \"1h\")", errors)?;
    let mut quota = Quota {
        head: chain.head.clone(),
        count,
        window,
        soft: false,
        alert_at: None,
        per_tenant: false,
    };
    for (name, method) in chain.known_methods(&["soft", "alert_at", "per_tenant"], errors) {
        match name {
            "soft" => quota.soft = method.exactly::<0>(".soft()", errors).is_some(),
            "per_tenant" => {
                quota.per_tenant = method.exactly::<0>(".per_tenant()", errors).is_some()
            }
            _ => quota.alert_at = method.exactly(".alert_at(80)", errors).map(|[calls]| calls),
        }
    }
    Some(quota)
}

pub fn obligations(call: &Call, errors: &mut Errors) -> Option<Vec<Obligation>> {
    let [list] = call.exactly(".obligations([\"watermark\", notify()])", errors)?;
    Some(
        one_or_many(list, errors).into_iter().filter_map(|item| obligation(item, errors)).collect(),
    )
}

fn obligation(item: Expr, errors: &mut Errors) -> Option<Obligation> {
    if let Some(Chain { head, methods, rest }) = Chain::parse(item.to_token_stream()) {
        let variant = match head.name.to_string().as_str() {
            "notify" if methods.is_empty() && rest.is_empty() => "Notify",
            "review" if methods.is_empty() && rest.is_empty() => "Review",
            _ => {
                errors.add(item, "an obligation is `notify()`, `review()`, a name such as `\"watermark\"`, or `(\"name\", detail)`");
                return None;
            }
        };
        let [] = head.exactly(&format!("{}()", head.name), errors)?;
        return Some(Obligation::BuiltIn(Ident::new(variant, head.name.span())));
    }
    let Expr::Tuple(pair) = item else {
        return Some(Obligation::App { name: Box::new(item), detail: None });
    };
    let Ok([name, detail]) = <[Expr; 2]>::try_from(Vec::from_iter(pair.elems.clone())) else {
        errors
            .add(pair, "expected a name and its detail, as in `(\"watermark\", \"confidential\")`");
        return None;
    };
    Some(Obligation::App { name: Box::new(name), detail: Some(Box::new(detail)) })
}

pub fn fields(call: &Call, errors: &mut Errors) -> Option<Vec<Ident>> {
    let [list] = call.exactly(".fields([title, body])", errors)?;
    let mut names: Vec<Ident> = Vec::new();
    for item in one_or_many(list, errors) {
        match syn::parse2(item.to_token_stream()) {
            Ok(name) if names.contains(&name) => {
                errors.add(name, "this field is listed twice; keep one")
            }
            Ok(name) => names.push(name),
            Err(_) => {
                errors.add(item, "expected the bare name of a top-level field, such as `title`")
            }
        }
    }
    Some(names)
}
