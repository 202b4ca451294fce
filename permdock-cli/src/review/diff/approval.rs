//! Compares two approvals, to find the terms that make one easier to get or to use.

use permdock_core::catalog::model::{Approval, Stage};

use super::{Hierarchy, Looser};
use crate::review::condition::Condition;
use crate::review::words::{self, any_of, code, duration};

pub(super) struct Comparison<'a> {
    pub(super) looser: Looser,
    pub(super) hierarchy: Hierarchy<'a>,
    pub(super) window: u32,
    /// Whether stages could merge. Stages with the same approvers become one, so even removing an
    /// approver can lower the number of signatures needed.
    pub(super) may_merge: bool,
}

impl Comparison<'_> {
    pub(super) fn laxer(&self, strict: &Approval, loose: &Approval) -> Vec<String> {
        let Approval {
            stages: _,
            sequential: _,
            distinct,
            ttl_seconds,
            use_within_seconds,
            except,
            stale_on_change,
            show,
        } = strict;
        let looser = self.looser;
        let ttl = |ttl: Option<u32>| ttl.map_or(self.window, |own| own.min(self.window));
        let (own_ttl, other_ttl) = (ttl(*ttl_seconds), ttl(loose.ttl_seconds));
        // If only one side has `use_within`, either could allow the later use: it counts from the
        // last signature, and can reach past the ttl.
        let is_used_later = match (*use_within_seconds, loose.use_within_seconds) {
            (Some(own), Some(other)) => other > own,
            (own, other) => own != other,
        };
        let time_to_use =
            |time: Option<u32>| time.map_or("the rest of the ttl".to_owned(), duration);
        let barred = |except: &Option<String>| except.as_ref().map_or("nobody".to_owned(), code);
        let hidden: Vec<_> = show.difference(&loose.show).collect();
        let terms = [
            (other_ttl > own_ttl).then(|| {
                let [own, other] = [*ttl_seconds, loose.ttl_seconds]
                    .map(|ttl| ttl.map_or("the whole window".to_owned(), duration));
                looser.goes("the ttl", own, other)
            }),
            is_used_later.then(|| {
                looser.goes(
                    "the time to use it",
                    time_to_use(*use_within_seconds),
                    time_to_use(loose.use_within_seconds),
                )
            }),
            (except.is_some() && !is_same_closure(except, &loose.except)).then(|| {
                looser.goes("who is barred from signing", barred(except), barred(&loose.except))
            }),
            (*distinct && !loose.distinct).then(|| {
                format!(
                    "the requester may {} approve their own call",
                    looser.pick("now", "no longer")
                )
            }),
            (*stale_on_change && !loose.stale_on_change).then(|| {
                format!("a change to the row {} voids it", looser.pick("no longer", "now"))
            }),
            (!hidden.is_empty()).then(|| {
                format!("approvers {} see {}", looser.pick("no longer", "now"), words::list(hidden))
            }),
        ];
        self.stages(strict, loose).into_iter().chain(terms.into_iter().flatten()).collect()
    }

    fn stages(&self, strict: &Approval, loose: &Approval) -> Vec<String> {
        let in_order = strict.sequential && strict.stages.len() > 1;
        let mut free: Vec<&Stage> = loose.stages.iter().collect();
        let mut take_a_match = |stage| {
            let at = free.iter().position(|other| self.stage(stage, other).is_empty());
            at.map(|at| free.drain(if in_order { 0 } else { at }..=at).count()).is_some()
        };
        if (loose.sequential || !in_order) && strict.stages.iter().all(&mut take_a_match) {
            return Vec::new();
        }
        let differing: Vec<_> =
            strict.stages.iter().zip(&loose.stages).filter(|(own, other)| own != other).collect();
        let is_same_shape =
            strict.stages.len() == loose.stages.len() && strict.sequential == loose.sequential;
        let terms = match differing[..] {
            [(own, other)] if is_same_shape => self.stage(own, other),
            _ => Vec::new(),
        };
        if terms.is_empty() {
            return vec![self.looser.goes(
                "what it takes",
                words::stages(strict),
                words::stages(loose),
            )];
        }
        terms
    }

    fn stage(&self, strict: &Stage, loose: &Stage) -> Vec<String> {
        let Stage { by, quorum, escalations } = strict;
        let within = |narrow, wide| self.hierarchy.all_within(narrow, wide);
        let has_new_signers = if self.may_merge { *by != loose.by } else { !within(&loose.by, by) };
        let escalates_further = !loose.escalations.iter().all(|other| {
            !self.may_merge && within(&other.to, by)
                || escalations.iter().any(|own| {
                    own.after_seconds <= other.after_seconds && within(&other.to, &own.to)
                })
        });
        let terms = [
            has_new_signers
                .then(|| self.looser.goes("who may sign", any_of(by), any_of(&loose.by))),
            (loose.quorum < *quorum).then(|| {
                self.looser.goes(
                    &format!("the quorum of {}", any_of(by)),
                    quorum.to_string(),
                    loose.quorum.to_string(),
                )
            }),
            escalates_further.then(|| {
                self.looser.goes(
                    "escalation",
                    words::escalations(strict),
                    words::escalations(loose),
                )
            }),
        ];
        terms.into_iter().flatten().collect()
    }
}

fn is_same_closure(own: &Option<String>, other: &Option<String>) -> bool {
    own == other || {
        let [own, other] =
            [own, other].map(|source| Condition::parse(source.as_deref(), &Default::default()));
        own.topics() == other.topics()
    }
}
