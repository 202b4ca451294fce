//! Reads the argument of `.approval(…)`.

use std::collections::HashSet;

use quote::ToTokens;
use syn::Expr;

use super::chain::{Chain, one_or_many};
use super::condition::split_closure;
use super::grantee::{self, APPROVERS, Position};
use super::spelling::spelling;
use crate::common::errors::Errors;
use crate::common::field::Field;
use crate::common::shown::MAX_SHOWN;
use crate::policy::model::{Approval, Call, Clause, Escalation, Except, Parameter, Stage};

pub const METHODS: &[&str] =
    &["quorum", "escalate", "ttl", "use_within", "stale_on", "distinct", "show", "except"];
const MAX_STAGES: usize = 16;

pub fn parse(call: &Call, errors: &mut Errors) -> Option<Approval> {
    let [argument] = call.exactly(".approval(by(Role::Finance))", errors)?;
    let Some(chain) = Chain::parse(argument.to_token_stream()) else {
        errors.add(
            argument,
            "an approval starts from `human()`, `by(…)`, `all([…])` or `sequential([…])`, as in `by(Role::Finance)`",
        );
        return None;
    };
    let mut approval = Approval::default();
    if is_group(&chain.head) {
        approval.stages = stages(&chain.head, errors).unwrap_or_default();
        approval.group = Some(chain.head.clone());
    } else {
        approval.stages.push(Stage {
            by: approvers(&chain.head, errors).unwrap_or_default(),
            ..Stage::default()
        });
    }
    for (name, method) in chain.known_methods(METHODS, errors) {
        term(name, method, &mut approval, errors);
    }
    Some(approval)
}

fn is_group(head: &Call) -> bool {
    head.name == "all" || head.name == "sequential"
}

fn stages(head: &Call, errors: &mut Errors) -> Option<Vec<Stage>> {
    let [list] = head.exactly(
        &format!("{}([by(Role::Manager), by(Role::Finance).quorum(2)])", head.name),
        errors,
    )?;
    let items = one_or_many(list, errors);
    if let Some(extra) = items.get(MAX_STAGES) {
        errors.add(
            extra,
            format!(
                "an approval has at most {MAX_STAGES} stages; use a quorum for people of one kind"
            ),
        );
    }
    // Stops at the first item that is not a stage, so that a list of bare roles gives one error.
    items.iter().map(|item| stage(item, errors)).collect()
}

fn stage(item: &Expr, errors: &mut Errors) -> Option<Stage> {
    let Some(chain) = Chain::parse(item.to_token_stream()) else {
        errors.add(item, "a stage is a `by(…)` or a `human()`; wrap each approver, as in `[by(Role::Manager), by(Role::Finance)]`");
        return None;
    };
    if is_group(&chain.head) {
        errors.add(
            &chain.head.name,
            "stages do not nest; list them all in one `all([…])` or `sequential([…])`",
        );
        return None;
    }
    let mut stage = Stage { by: approvers(&chain.head, errors)?, ..Stage::default() };
    for (name, method) in chain.known_methods(METHODS, errors) {
        match name {
            "quorum" => stage.quorum = method.exactly(".quorum(2)", errors).map(|[count]| count),
            "escalate" => stage.escalation = escalation(method, errors),
            _ => errors.add(
                &method.name,
                format!("`.{name}` concerns the whole approval; put it after the list of stages"),
            ),
        }
    }
    Some(stage)
}

fn approvers(head: &Call, errors: &mut Errors) -> Option<Vec<Clause>> {
    if head.name == "human" {
        let [] = head.exactly("human()", errors)?;
        Some(vec![Clause::default()])
    } else if head.name == "by" {
        let [approvers] = head.exactly("by(Role::Finance)", errors)?;
        Some(grantee::parse(approvers, Position::Approver, errors))
    } else if APPROVERS.iter().any(|name| head.name == name) {
        errors.add(
            &head.name,
            format!("this says who may sign; wrap it, as in `by({}(…))`", head.name),
        );
        None
    } else {
        errors.unknown(&head.name, "kind of approval", &["human", "by", "all", "sequential"]);
        None
    }
}

fn term(name: &str, method: &Call, approval: &mut Approval, errors: &mut Errors) -> Option<()> {
    let mut one = |example| method.exactly(example, errors).map(|[value]| value);
    match name {
        "quorum" if approval.group.is_some() => {
            errors.add(
                &method.name,
                "each stage has its own quorum; put `.quorum` on a `by(…)` inside the list",
            );
        }
        "quorum" => approval.stages.first_mut()?.quorum = one(".quorum(2)"),
        "ttl" => approval.ttl = one(".ttl(\"30m\")"),
        "use_within" => approval.use_within = one(".use_within(\"10m\")"),
        "distinct" => approval.distinct = one(".distinct(false)"),
        "show" => approval.shown = shown(one(".show([amount, payee])")?, errors),
        "except" => approval.except = except(&one(".except(|payout| payout.author)")?, errors),
        "stale_on" => match one(".stale_on(ResourceChange)")? {
            Expr::Path(event) if event.path.is_ident("ResourceChange") => {
                approval.stale_on = Some(method.to_token_stream());
            }
            other => errors.add(other, "expected `ResourceChange`"),
        },
        _ => approval.escalation = escalation(method, errors),
    }
    Some(())
}

fn escalation(method: &Call, errors: &mut Errors) -> Option<Escalation> {
    let [after, to] = method.exactly(".escalate(\"10m\", Role::Cfo)", errors)?;
    Some((after, grantee::parse(to, Position::Approver, errors)))
}

fn except(closure: &Expr, errors: &mut Errors) -> Option<Except> {
    let read = split_closure(closure.to_token_stream()).and_then(|(parameters, body)| {
        Some((<[Parameter; 1]>::try_from(parameters).ok()?, syn::parse2(body).ok()?))
    });
    let Some(([parameter], mut body)) = read else {
        errors
            .add(closure, "expected a closure of the row alone, such as `|payout| payout.author`");
        return None;
    };
    // Remove braces around the body: the ids are to be borrowed, and a block would move them.
    while let Expr::Block(block) = &body
        && let [syn::Stmt::Expr(only, None)] = block.block.stmts.as_slice()
    {
        body = only.clone();
    }
    Some(Except {
        parameter,
        ids: one_or_many(body, errors),
        spelling: spelling(closure.to_token_stream()),
    })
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
