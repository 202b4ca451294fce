//! Reads who a rule is for, or who may approve, as a list of clauses of which any may hold.

use quote::ToTokens;
use syn::Expr;

use super::chain::{Chain, one_or_many};
use crate::common::errors::Errors;
use crate::policy::model::{Call, Clause, Demand};

/// `all_of` multiplies the alternatives of its items.
const MAX_CLAUSES: usize = 256;

pub const APPROVERS: &[&str] =
    &["any_of", "all_of", "human", "user", "holder", "relation", "assurance"];

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Grantee,
    Approver,
}

pub fn parse(expr: Expr, position: Position, errors: &mut Errors) -> Vec<Clause> {
    if let Expr::Array(_) | Expr::Tuple(_) = expr {
        errors.add(expr, "a bare list could mean any of these or all of them; write `any_of([…])` or `all_of([…])`");
        return Vec::new();
    }
    match Chain::parse(expr.to_token_stream()) {
        Some(chain) => function(&chain, position, errors).unwrap_or_default(),
        None => vec![Clause { roles: vec![expr], ..Clause::default() }],
    }
}

fn function(chain: &Chain, position: Position, errors: &mut Errors) -> Option<Vec<Clause>> {
    let head = &chain.head;
    let clauses = match (head.name.to_string().as_str(), position) {
        ("any_of", _) => items(head, position, errors)?.concat(),
        ("all_of", _) => product(head, items(head, position, errors)?, errors)?,
        ("authenticated", _) | ("human", Position::Approver) => {
            let [] = head.exactly(&format!("{}()", head.name), errors)?;
            vec![Clause::default()]
        }
        ("anyone", Position::Grantee) => {
            let [] = head.exactly("anyone()", errors)?;
            vec![Clause::anyone()]
        }
        ("anyone", Position::Approver) => {
            errors.add(head, "`anyone()` includes anonymous callers, who cannot approve; for any person of the tenant, write `human()`");
            return None;
        }
        ("plan", Position::Grantee) => {
            let [plan] = head.exactly("plan(Plan::Pro)", errors)?;
            Clause::demanding(Demand::Plan(plan))
        }
        ("relation", Position::Grantee) => {
            let [relation] = head.exactly("relation(doc::Editor)", errors)?;
            Clause::demanding(Demand::Relation(relation))
        }
        ("relation", Position::Approver) => return relation_approver(chain, errors),
        ("holder", Position::Approver) => {
            let [permission] = head.exactly("holder(payout::Approve)", errors)?;
            Clause::demanding(Demand::Holder(permission))
        }
        ("holder", Position::Grantee) => {
            errors.add(head, "`holder(…)` names an approver; grant to the roles that hold that permission instead");
            return None;
        }
        ("assurance", _) => Clause::demanding(assurance(head, errors)?),
        ("user", Position::Approver) => return user(chain, errors),
        ("user", Position::Grantee) => {
            errors.add(head, "`user(…)` names an approver; to grant to one user, give them a role, or write `.to(authenticated()).when(|_, user| …)`");
            return None;
        }
        ("human" | "by" | "sequential", Position::Grantee) => {
            errors.add(&head.name, format!("`{}(…)` starts an approval, so it goes in `.approval(…)`; `.to(…)` takes a role or a grantee such as `authenticated()`", head.name));
            return None;
        }
        ("all", Position::Grantee) => {
            errors.add(&head.name, "`all(…)` lists an approval's stages; for someone who fits every item, write `all_of([…])`");
            return None;
        }
        ("all" | "sequential", Position::Approver) => {
            errors.add(&head.name, format!("stages go outside `by(…)`, as in `.approval({}([by(Role::A), by(Role::B)]))`; for one person who fits every item, write `all_of([…])`", head.name));
            return None;
        }
        ("by", Position::Approver) => {
            errors.add(&head.name, "an approver is expected here, not a whole stage; remove `by(…)` and keep what is inside it");
            return None;
        }
        ("plan", Position::Approver) => {
            errors.add(&head.name, "a plan cannot approve; name a role, or write `holder(…)` of a permission that the plan is allowed");
            return None;
        }
        (_, Position::Grantee) => {
            errors.unknown(
                &head.name,
                "grantee",
                &["any_of", "all_of", "authenticated", "anyone", "plan", "assurance", "relation"],
            );
            return None;
        }
        (_, Position::Approver) => {
            errors.unknown(&head.name, "approver", APPROVERS);
            return None;
        }
    };
    if let Some(method) = chain.methods.first() {
        let message = if head.name == "relation" && method.name == "through" {
            "`.through` is for approvers; to grant across a link, declare a relation that follows it, as in `Viewer = link.Viewer`".to_owned()
        } else {
            format!("`{}(…)` has no methods; is a `)` misplaced?", head.name)
        };
        errors.add(&method.name, message);
    } else if !chain.rest.is_empty() {
        errors.add(&chain.rest, "combine these with `any_of([…])` or `all_of([…])`");
    }
    Some(clauses)
}

fn items(head: &Call, position: Position, errors: &mut Errors) -> Option<Vec<Vec<Clause>>> {
    let [list] = head.exactly(&format!("{}([Role::A, Role::B])", head.name), errors)?;
    Some(one_or_many(list, errors).into_iter().map(|item| parse(item, position, errors)).collect())
}

fn product(head: &Call, items: Vec<Vec<Clause>>, errors: &mut Errors) -> Option<Vec<Clause>> {
    let mut clauses = vec![Clause::anyone()];
    for item in items {
        if clauses.len() > 1 && clauses.len() * item.len() > MAX_CLAUSES {
            errors.add(head, format!("this expands to more than {MAX_CLAUSES} alternatives; give the common part a role of its own"));
            return None;
        }
        clauses =
            clauses.iter().flat_map(|left| item.iter().map(|right| left.and(right))).collect();
    }
    Some(clauses)
}

fn assurance(head: &Call, errors: &mut Errors) -> Option<Demand> {
    const EXAMPLE: &str = "assurance(amr(\"mfa\").max_age(\"5m\"))";
    let [terms] = head.exactly(EXAMPLE, errors)?;
    let Some(mut chain) = Chain::parse(terms.to_token_stream()) else {
        errors
            .add(terms, format!("expected `acr(…)`, `amr(…)` or `max_age(…)`, as in `{EXAMPLE}`"));
        return None;
    };
    chain.methods.insert(0, chain.head.clone());
    let (mut acr, mut amr, mut max_age) = (Vec::new(), Vec::new(), None);
    for (name, term) in chain.known_methods(&["acr", "amr", "max_age"], errors) {
        let [value] = term.exactly(EXAMPLE, errors)?;
        match name {
            "acr" => acr = one_or_many(value, errors),
            "amr" => amr = one_or_many(value, errors),
            _ => max_age = Some(Box::new(value)),
        }
    }
    Some(Demand::Assurance { acr, amr, max_age })
}

fn relation_approver(chain: &Chain, errors: &mut Errors) -> Option<Vec<Clause>> {
    let [relation] = chain.head.exactly("relation(expense::Manager)", errors)?;
    let mut through = Vec::new();
    for (_, method) in chain.known_methods(&["through"], errors) {
        let [links] = method.exactly(".through([report])", errors)?;
        for link in one_or_many(links, errors) {
            match syn::parse2(link.to_token_stream()) {
                Ok(link) => through.push(link),
                Err(_) => errors.add(link, "expected the bare name of a link, such as `report`"),
            }
        }
    }
    Some(Clause::demanding(Demand::RelationThrough(relation, through)))
}

fn user(chain: &Chain, errors: &mut Errors) -> Option<Vec<Clause>> {
    let [id] = chain.head.exactly("user(\"id\")", errors)?;
    let mut issuer = None;
    for (_, method) in chain.known_methods(&["issuer"], errors) {
        let [name] = method.exactly(".issuer(\"https://id.example.com\")", errors)?;
        issuer = Some(name);
    }
    Some(vec![Clause { users: vec![(id, issuer)], ..Clause::default() }])
}
