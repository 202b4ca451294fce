//! Reads each statement as a rule.

use proc_macro2::TokenTree;
use syn::parse::Parser;
use syn::{Attribute, Expr, Ident, Path};

use super::approval;
use super::chain::{Chain, Statement, any_token, one_or_many};
use super::condition;
use super::grantee::{self, Position};
use super::terms;
use crate::common::attributes::Attributes;
use crate::common::errors::{Errors, nearest};
use crate::policy::model::{Call, Effect, Policy, Rule, key};

const EFFECTS: &[&str] = &["allow", "deny", "ask", "break_glass"];
const METHODS: &[&str] = &[
    "to",
    "when",
    "named",
    "approval",
    "waives",
    "valid_from",
    "valid_until",
    "fields",
    "limit",
    "obligations",
    "purposes",
    "lifts",
];

pub fn policy(statements: Vec<Statement>, errors: &mut Errors) -> Policy {
    let mut policy = Policy { rules: Vec::new(), incomplete: false };
    for statement in statements {
        match rule(&statement, errors) {
            Some(rule) => policy.rules.push(rule),
            None => {
                let is_effect = |token: &TokenTree| EFFECTS.contains(&token.to_string().as_str());
                policy.incomplete |= any_token(statement.tokens, &is_effect);
            }
        }
    }
    policy
}

fn rule(statement: &Statement, errors: &mut Errors) -> Option<Rule> {
    if statement.is_half_typed() {
        return None;
    }
    let before = errors.count();
    let chain = Chain::parse(statement.tokens.clone())
        .filter(|chain| nearest(&chain.head.name.to_string(), EFFECTS.iter().copied()).is_some());
    let Some(chain) = chain else {
        let message = "every statement of a policy is one rule, starting with `allow(…)`, `deny(…)`, `ask(…)` \
                       or `break_glass(…)`; put conditions in `.when(…)`, and other code outside the function";
        errors.add(&statement.tokens, message);
        return None;
    };
    let attributes = errors.keep(Attribute::parse_outer.parse2(statement.attributes.clone()));
    let mut rule = Rule {
        effect: effect(&chain.head.name, errors),
        attributes: Attributes::read(attributes.unwrap_or_default(), &["allow", "rustfmt"], errors),
        targets: targets(&chain.head, errors),
        to: None,
        when: None,
        name: None,
        approval: None,
        waives: Vec::new(),
        valid_from: None,
        valid_until: None,
        fields: None,
        limit: None,
        obligations: Vec::new(),
        purposes: Vec::new(),
        lifts: Vec::new(),
        head: chain.head.name.clone(),
    };
    let misplaced = chain.methods.iter().find_map(|Call { name, .. }| Some((name, home_of(name)?)));
    if let Some((name, home)) = misplaced {
        errors.add(name, format!("`.{name}` belongs inside {home}"));
    } else {
        for (name, method) in chain.known_methods(METHODS, errors) {
            rule.apply(name, method, errors);
        }
    }
    if errors.count() == before {
        rule.require_parts(&chain.head, &chain.methods, errors);
    }
    if errors.count() > before {
        rule.effect = Effect::Broken;
    }
    (!rule.targets.is_empty()).then_some(rule)
}

/// Where a method goes that is not one of the rule itself.
fn home_of(method: &Ident) -> Option<String> {
    Some(match method.to_string().as_str() {
        "soft" | "per_tenant" => {
            format!("the limit, as in `.limit(quota(100, \"1h\").{method}())`")
        }
        "alert_at" => "the limit, as in `.limit(quota(100, \"1h\").alert_at(80))`".to_owned(),
        "acr" | "amr" | "max_age" => {
            format!("the grantee, as in `.to(all_of([Role::Clerk, assurance({method}(…))]))`")
        }
        term if approval::METHODS.contains(&term) => {
            format!("the approval, as in `.approval(by(Role::Finance).{method}(…))`")
        }
        _ => return None,
    })
}

fn effect(word: &Ident, errors: &mut Errors) -> Effect {
    match word.to_string().as_str() {
        "allow" | "break_glass" => Effect::Allow,
        "deny" => Effect::Deny,
        "ask" => Effect::Ask,
        _ => {
            errors.unknown(word, "rule", EFFECTS);
            Effect::Broken
        }
    }
}

fn targets(head: &Call, errors: &mut Errors) -> Vec<Path> {
    let example = format!("{0}(payout::Read)` or `{0}([payout::Read, payout::List])", head.name);
    let Some([list]) = head.exactly(&example, errors) else {
        return Vec::new();
    };
    let mut targets: Vec<Path> = Vec::new();
    for item in one_or_many(list, errors) {
        match item {
            Expr::Path(item) if targets.iter().any(|earlier| key(earlier) == key(&item.path)) => {
                errors.add(item, "this permission is listed twice; keep one");
            }
            Expr::Path(item) if item.qself.is_none() => targets.push(item.path),
            item => errors
                .add(item, "expected a permission, such as `payout::Read`, `payout::All` or `All`"),
        }
    }
    targets
}

impl Rule {
    fn apply(&mut self, name: &str, method: &Call, errors: &mut Errors) -> Option<()> {
        match (name, self.effect) {
            ("approval", Effect::Deny) => errors.add(
                &method.name,
                "a `deny` is final, so it cannot carry an approval; to hold the call for one, write `ask(…)`",
            ),
            ("waives", Effect::Deny | Effect::Ask) => {
                errors.add(&method.name, "only an `allow` can waive an approval");
            }
            ("fields" | "limit" | "obligations", Effect::Deny | Effect::Ask) => {
                errors.add(&method.name, format!("`.{name}` is a term of what is granted, so only an `allow` has it"));
            }
            ("purposes" | "lifts", Effect::Allow | Effect::Deny | Effect::Ask) if !self.breaks_glass() => {
                errors.add(&method.name, format!("only a `break_glass(…)` rule has `.{name}`"));
            }
            ("purposes" | "lifts", _) => {
                let [names] = method.exactly(&format!(".{name}([\"a\", \"b\"])"), errors)?;
                *(if name == "lifts" { &mut self.lifts } else { &mut self.purposes }) = one_or_many(names, errors);
            }
            ("valid_from" | "valid_until", _) => {
                let [instant] = method.exactly(&format!(".{name}(\"2027-03-01T00:00:00Z\")"), errors)?;
                *(if name == "valid_from" { &mut self.valid_from } else { &mut self.valid_until }) = Some(instant);
            }
            ("fields", _) => self.fields = terms::fields(method, errors),
            ("limit", _) => self.limit = terms::quota(method, errors),
            ("obligations", _) => self.obligations = terms::obligations(method, errors)?,
            ("approval", _) => {
                let approval = approval::parse(method, errors)?;
                if let Some((path, "relation")) = approval.roles().find_map(|role| self.unwrapped(role)) {
                    errors.add(path, "this is not a role; wrap a relation in `relation(…)`, or a permission in `holder(…)`");
                }
                self.approval = Some(approval);
            }
            ("when", _) => self.when = condition::parse(method, errors),
            ("named", _) => self.name = method.exactly(".named(\"frozen\")", errors).map(|[name]| name),
            ("waives", _) => {
                let [names] = method.exactly(".waives(\"large\")", errors)?;
                self.waives = one_or_many(names, errors);
            }
            _ => {
                let [to] = method.exactly(".to(Role::Clerk)` or `.to(any_of([Role::A, Role::B]))", errors)?;
                let clauses = grantee::parse(to, Position::Grantee, errors);
                if let Some((path, function)) = clauses.iter().flat_map(|clause| &clause.roles).find_map(|role| self.unwrapped(role)) {
                    errors.add(path, format!("this is a {function}, not a role; wrap it in `{function}(…)`"));
                }
                self.to = Some(clauses);
            }
        }
        Some(())
    }
}
