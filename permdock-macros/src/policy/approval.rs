//! Reads the argument of `.approval(…)`.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;

use super::chain::{Call, Chain, one_or_many};
use super::grantee::{self, Clause, Position};
use crate::errors::Errors;
use crate::field::Field;

pub const METHODS: &[&str] = &["quorum", "ttl", "escalate", "stale_on", "distinct", "show"];
const MAX_SHOWN: usize = 8;

#[derive(Default)]
pub struct Approval {
    pub stages: Vec<Stage>,
    pub ttl: Option<Expr>,
    pub stale_on: Option<TokenStream>,
    pub distinct: Option<Expr>,
    pub shown: Vec<Field>,
}

#[derive(Default)]
pub struct Stage {
    pub by: Vec<Clause>,
    pub quorum: Option<Expr>,
    pub escalation: Option<(Expr, Vec<Clause>)>,
}

pub fn parse(call: &Call, errors: &mut Errors) -> Option<Approval> {
    let [argument] = call.exactly(".approval(by(Role::Finance))", errors)?;
    let Some(chain) = Chain::parse(argument.to_token_stream()) else {
        errors.add(
            argument,
            "an approval starts from `human()` or `by(…)`, as in `by(Role::Finance)`",
        );
        return None;
    };
    let mut stage =
        Stage { by: approvers(&chain.head, errors).unwrap_or_default(), ..Stage::default() };
    let mut approval = Approval::default();
    for (name, method) in chain.known_methods(METHODS, errors) {
        term(name, method, &mut stage, &mut approval, errors);
    }
    approval.stages.push(stage);
    Some(approval)
}

fn approvers(head: &Call, errors: &mut Errors) -> Option<Vec<Clause>> {
    if head.name == "human" {
        let [] = head.exactly("human()", errors)?;
        Some(vec![Clause::default()])
    } else if head.name == "by" {
        let [approvers] = head.exactly("by(Role::Finance)", errors)?;
        Some(grantee::parse(approvers, Position::Approver, errors))
    } else {
        errors.unknown(&head.name, "kind of approval", &["human", "by"]);
        None
    }
}

fn term(
    name: &str,
    method: &Call,
    stage: &mut Stage,
    approval: &mut Approval,
    errors: &mut Errors,
) -> Option<()> {
    let mut one = |example| method.exactly(example, errors).map(|[value]| value);
    match name {
        "quorum" => stage.quorum = one(".quorum(2)"),
        "ttl" => approval.ttl = one(".ttl(\"30m\")"),
        "distinct" => approval.distinct = one(".distinct(false)"),
        "show" => approval.shown = shown(one(".show([amount, payee])")?, errors),
        "stale_on" => match one(".stale_on(ResourceChange)")? {
            Expr::Path(event) if event.path.is_ident("ResourceChange") => {
                approval.stale_on = Some(method.to_token_stream());
            }
            other => errors.add(other, "expected `ResourceChange`"),
        },
        _ => {
            let [after, to] = method.exactly(".escalate(\"10m\", Role::Cfo)", errors)?;
            stage.escalation = Some((after, grantee::parse(to, Position::Approver, errors)));
        }
    }
    Some(())
}

fn shown(list: Expr, errors: &mut Errors) -> Vec<Field> {
    let items = one_or_many(list, errors);
    if let Some(extra) = items.get(MAX_SHOWN) {
        errors.add(extra, format!("an approval shows at most {MAX_SHOWN} fields; keep those that the approver decides on"));
    }
    let mut labels = HashSet::new();
    let mut fields = Vec::new();
    for item in items {
        match syn::parse2::<Field>(item.to_token_stream()) {
            Ok(field) if labels.insert(field.label()) => fields.push(field),
            Ok(field) => errors.add(item, format!("`{}` is shown twice; keep one", field.label())),
            Err(_) => {
                errors.add(item, "expected a bare field name, such as `amount` or `input.amount`")
            }
        }
    }
    fields
}
