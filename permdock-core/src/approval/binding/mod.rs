//! The bytes that a token is the digest of: the call, the row's state, then the deciding rules.
//!
//! Only the reading of a call is generic, since all generic code is compiled for each permission.

mod fingerprint;
mod frames;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;
use std::slice;

use serde_json::Value;
use smallvec::SmallVec;

pub(crate) use self::frames::Frames;
use super::token::Token;
use crate::canonical::{Bindable, Unbindable};
use crate::condition::given::Missing;
use crate::eval::activation::asked;
use crate::eval::call::Call;
use crate::eval::evaluation::Evaluation;
use crate::eval::matcher::Finding;
use crate::eval::tenant_rules::applicable_rules;
use crate::eval::walk::{Findings, Outcome};
use crate::table::roles::RoleInfo;
use crate::table::rule::{Approval, Effect, Rule, Values};
use crate::table::shape::has_input;
use crate::table::tenant_rule::ApprovalRule;
use crate::table::vocabulary::{GivenOf, Permission, Policy, Resource, Target};

/// What a transport adds to a call's arguments. The default is a call made in process.
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a> {
    /// The declared input in canonical form, as it was sent.
    pub input: Option<&'a [u8]>,
    /// Whatever else the handler could read, as names and values.
    pub extras: &'a [(String, Vec<u8>)],
    /// The path and query that an HTTP call was sent to, for approvers. The token does not read it.
    pub address: Option<&'a str>,
    /// Whether the arguments hold a secret that approvers are not shown.
    pub has_secret: bool,
    /// Whether it is a tool call that came through a gate, whose summary stands for its input.
    pub is_gated: bool,
}

impl<P: Permission> Evaluation<'_, P> {
    /// The token of the call, as it is made in process.
    pub fn token(&self) -> Token {
        Binding::of(self, Arguments::default()).token()
    }
}

pub(crate) struct Binding {
    pub(crate) deciding: Deciding,
    pub(crate) tenant_rules: Vec<ApprovalRule>,
    frames: Frames,
    state: Range<usize>,
}

/// Collects the rules that decided a call, and the fields that they show.
#[derive(Default)]
pub(crate) struct Deciding {
    pub(crate) rules: SmallVec<[DecidingRule; 2]>,
    /// The ids of those who may not sign.
    pub(crate) except: BTreeSet<String>,
    /// Each label with the place of its canonical JSON in `values`.
    shown: Vec<(&'static str, Range<usize>)>,
    values: Frames,
}

pub(crate) struct DecidingRule {
    pub(crate) rule: &'static Rule,
    constants: Option<fn(Values<'_>)>,
    asks: bool,
}

impl Deciding {
    /// Reads from `call` what the rules with these findings show, and whom they except.
    pub(crate) fn of<P: Permission>(
        call: Call<'_, P>,
        findings: &Findings,
        has_tenant_rules: bool,
    ) -> Self {
        let (mut deciding, findings) = (Self::default(), &mut findings.iter());
        deciding.add_table::<P>(findings, &call.given());
        deciding.add_table::<P::Resource>(findings, &call.given_to_resource());
        deciding.add_table::<P::Policy>(findings, &call.given_to_all());
        if let (Some(labels), true) = (P::RULE_FIELDS, has_tenant_rules) {
            deciding.show_all(labels, &|values| P::rule_fields(&call.given(), values));
        }
        if let Some(asked) = asked(call) {
            deciding.show("role", &asked.role);
            deciding.show("seconds", &asked.seconds);
            deciding.show("justification", &asked.activation.justification);
        }
        deciding
    }

    /// The terms of the rules that ask.
    pub(crate) fn approvals(&self) -> impl Iterator<Item = &'static Approval> {
        self.rules.iter().filter(|it| it.asks).filter_map(|it| it.rule.approval)
    }

    /// The whole value of each shown field.
    pub(crate) fn summary(&self) -> BTreeMap<String, Value> {
        self.shown().map(|(label, json)| (label.to_owned(), summarise(json))).collect()
    }

    pub(crate) fn take_failure(&mut self) -> Option<Unbindable> {
        self.values.failure.take()
    }

    /// Adds the deciding rules of `T`'s table. It consumes one item of `findings` for each rule
    /// there.
    fn add_table<T: Target>(
        &mut self,
        findings: &mut slice::Iter<'_, (&'static Rule, Finding)>,
        given: &GivenOf<'_, T>,
    ) {
        if const { T::CODE.is_empty() } {
            return;
        }
        for code in T::CODE {
            let Some(&(rule, finding)) = findings.next() else { return };
            let approval = if finding == Finding::Waived { None } else { rule.approval };
            if !finding.applies(rule.effect) || rule.effect != Effect::Allow && approval.is_none() {
                continue;
            }
            self.rules.push(DecidingRule {
                rule,
                constants: code.constants,
                asks: approval.is_some(),
            });
            if let (Some(approval), Some(show)) = (approval, code.show) {
                self.show_all(approval.shown, &|values| show(given, values));
            }
            if let (Some(_), Some(except)) = (approval, code.except)
                && except(given, &mut |id| _ = self.except.insert(id.to_string())).is_err()
            {
                self.values.fail(Unbindable::new("the data that `except` reads is missing"));
            }
        }
    }

    fn show_all(
        &mut self,
        labels: &[&'static str],
        read: &dyn Fn(Values<'_>) -> Result<(), Missing>,
    ) {
        self.values.bytes.reserve(32 * labels.len());
        let mut labels = labels.iter();
        if read(&mut |value| self.show(labels.next().unwrap_or(&""), value)).is_err() {
            self.values.fail(Unbindable::new("a shown field is missing"));
        }
    }

    /// Whether an approval that applies is voided by a new version of the row.
    pub(crate) fn is_versioned(&self) -> bool {
        self.approvals().any(|terms| terms.stale_on_change)
    }

    fn show(&mut self, label: &'static str, value: &dyn Bindable) {
        let start = self.values.bytes.len();
        if let Err(failure) = value.write_canonical(&mut self.values.bytes) {
            self.values.fail(failure);
        }
        self.shown.push((label, start..self.values.bytes.len()));
    }

    /// Each shown field's label and whole value, sorted by label.
    pub(crate) fn shown(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        self.shown.iter().map(|(label, place)| (*label, &self.values.bytes[place.clone()]))
    }
}

impl Binding {
    pub(crate) fn of<P: Permission>(
        evaluation: &Evaluation<'_, P>,
        arguments: Arguments<'_>,
    ) -> Self {
        let call = evaluation.call;
        let tenant_rules = applicable_rules(call).unwrap_or_default();
        let mut deciding = Deciding::of(call, &evaluation.findings, !tenant_rules.is_empty());
        let mut frames = Frames::with_capacity(if has_input::<P>() { 1_024 } else { 320 });
        frames.failure = deciding.take_failure();
        write_call(&mut frames, call, arguments);
        let version = call.row.map(P::Resource::names).unwrap_or_default().version;
        Self::finish(frames, deciding, evaluation.outcome, version, tenant_rules, P::Policy::ROLES)
    }

    /// Adds the row's state and the rules to `frames`, which holds the call.
    fn finish(
        mut frames: Frames,
        mut deciding: Deciding,
        outcome: Outcome,
        version: Option<&dyn Display>,
        tenant_rules: Vec<&ApprovalRule>,
        roles: &[RoleInfo],
    ) -> Self {
        if outcome == Outcome::ApprovalRequired {
            // Gaining or losing a plain allow must not void an approval.
            deciding.rules.retain(|rule| rule.asks);
        }
        deciding.shown.sort_by_key(|(label, _)| *label);
        deciding.shown.dedup_by_key(|(label, _)| *label);
        let state_start = frames.bytes.len();
        write_state(&mut frames, version, &deciding);
        let state = state_start..frames.bytes.len();
        write_rules(&mut frames, roles, &deciding.rules);
        let tenant_rules: Vec<ApprovalRule> = tenant_rules.into_iter().cloned().collect();
        if !tenant_rules.is_empty() {
            let sorted: BTreeSet<_> =
                tenant_rules.iter().map(|rule| serde_json::to_vec(rule).ok()).collect();
            frames.bytes.push(b't');
            sorted.into_iter().flatten().for_each(|rule| frames.field(rule));
        }
        Self { deciding, tenant_rules, frames, state }
    }

    pub(crate) fn token(&self) -> Token {
        Token::digest(&self.frames.bytes)
    }

    /// The digests of the call alone and of the row's state alone. They show whether a token
    /// differs because the call is another, or because the row has changed.
    pub(crate) fn parts(&self) -> (Token, Token) {
        let (call, rest) = self.frames.bytes.split_at(self.state.start);
        (Token::digest(call), Token::digest(&rest[..self.state.len()]))
    }

    pub(crate) fn take_failure(&mut self) -> Option<Unbindable> {
        self.frames.failure.take()
    }
}

fn write_call<P: Permission>(out: &mut Frames, call: Call<'_, P>, arguments: Arguments<'_>) {
    out.field(P::KEY);
    let row = call.row.map(P::Resource::names).unwrap_or_default();
    out.name(row.id.as_ref().map(|id| id as &dyn Display));
    out.name(row.tenant);
    let principal = call.subject.principal().map(P::Policy::names);
    out.name(principal.as_ref().map(|names| names.id));
    out.name(principal.as_ref().and_then(|names| names.issuer));
    out.name(principal.as_ref().and_then(|names| names.tenant));
    let actor = call.subject.actor();
    out.optional(actor.map(|actor| actor.id.as_str()));
    out.optional(actor.map(|actor| actor.kind.as_str()));
    match (arguments.input, call.input) {
        (Some(sent), _) => out.field(sent),
        (None, Some(input)) if has_input::<P>() => out.value(input),
        (None, _) => out.optional(None),
    }
    write_extras(out, arguments.extras);
}

pub(crate) fn write_extras(out: &mut Frames, extras: &[(String, Vec<u8>)]) {
    out.number(extras.len());
    for (name, value) in extras {
        out.field(name);
        out.field(value);
    }
}

/// The parsed JSON, or its text if parsing would change it, as it would round a very long number.
fn summarise(json: &[u8]) -> Value {
    let exact = serde_json::from_slice::<Value>(json).ok().filter(|value| {
        let mut again = Vec::new();
        value.write_canonical(&mut again).is_ok() && again == json
    });
    exact.unwrap_or_else(|| String::from_utf8_lossy(json).into())
}

fn write_state(out: &mut Frames, version: Option<&dyn Display>, deciding: &Deciding) {
    out.name(version.filter(|_| deciding.is_versioned()));
    out.number(deciding.except.len());
    deciding.except.iter().for_each(|id| out.field(id));
    out.number(deciding.shown.len());
    for (label, value) in deciding.shown() {
        out.field(label);
        out.field(value);
    }
}

/// Sorted, so that the order of rules never matters.
fn write_rules(out: &mut Frames, roles: &[RoleInfo], rules: &[DecidingRule]) {
    let start = out.bytes.len();
    let write = |out: &mut Frames, deciding: &DecidingRule| {
        fingerprint::write(out, roles, deciding.rule, deciding.constants);
        out.bytes.push(b'\n');
    };
    if let [only] = rules {
        return write(out, only);
    }
    let mut fingerprints: Vec<Vec<u8>> = (rules.iter())
        .map(|deciding| {
            write(out, deciding);
            out.bytes.split_off(start)
        })
        .collect();
    fingerprints.sort();
    fingerprints.dedup();
    out.bytes.extend(fingerprints.concat());
}
