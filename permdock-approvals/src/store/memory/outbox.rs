//! Deliveries, with an index of those that could be taken.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::store::{Delivery, Fate, Notice, Round};

#[derive(Debug, Default)]
pub(super) struct Outbox {
    pub(super) subscriptions: HashMap<String, i64>,
    by_notifier: BTreeMap<String, Mailbox>,
    last_sequence: i64,
}

#[derive(Debug, Default)]
struct Mailbox {
    waiting: HashMap<i64, Kept>,
    by_request: HashMap<String, BTreeSet<i64>>,
    /// The time at which the first delivery of each request is due, and its sequence.
    firsts: BTreeSet<(i64, i64)>,
    given_up: Vec<Kept>,
}

#[derive(Debug)]
struct Kept {
    delivery: Delivery,
    request: String,
    created_at: i64,
    due_at: i64,
}

impl Outbox {
    pub(super) fn add(&mut self, notice: Notice<'_>) {
        let subscribed = self.subscriptions.iter().filter(|(_, until)| **until > notice.now);
        let names: BTreeSet<_> = subscribed.map(|(name, _)| name).chain(notice.notifiers).collect();
        for name in names {
            let mailbox = self.by_notifier.entry(name.clone()).or_default();
            for entry in notice.entries {
                self.last_sequence += 1;
                let delivery = Delivery {
                    sequence: self.last_sequence,
                    entry: entry.clone(),
                    document: notice.document.to_owned(),
                    failures: 0,
                };
                let request = notice.request.to_owned();
                mailbox.insert(Kept { delivery, request, created_at: notice.now, due_at: 0 });
            }
        }
    }

    pub(super) fn deliver(&mut self, round: Round<'_>) -> Vec<Delivery> {
        let Some(mailbox) = self.by_notifier.get_mut(round.notifier) else { return Vec::new() };
        round.fates.iter().for_each(|&(sequence, fate)| mailbox.settle(sequence, fate));
        let due = mailbox.firsts.range(..=(round.now, i64::MAX)).take(round.limit as usize);
        let due = due.filter_map(|(_, sequence)| mailbox.waiting.get(sequence));
        let taken: Vec<Delivery> = due.map(|kept| kept.delivery.clone()).collect();
        taken.iter().for_each(|it| mailbox.settle(it.sequence, Fate::Held(round.until)));
        taken
    }

    pub(super) fn redeliver(&mut self) -> u64 {
        let (_, count) = self.counts();
        for mailbox in self.by_notifier.values_mut() {
            for mut kept in std::mem::take(&mut mailbox.given_up) {
                (kept.due_at, kept.delivery.failures) = (0, 0);
                mailbox.insert(kept);
            }
        }
        count
    }

    pub(super) fn discard(&mut self, by: i64, now: i64) {
        for (name, mailbox) in &mut self.by_notifier {
            mailbox.given_up.retain(|kept| kept.created_at > by);
            if self.subscriptions.get(name).is_none_or(|&until| until <= now) {
                let old = mailbox.waiting.iter().filter(|(_, kept)| kept.created_at <= by);
                let old: Vec<i64> = old.map(|(&sequence, _)| sequence).collect();
                old.into_iter().for_each(|sequence| _ = mailbox.remove(sequence));
            }
        }
    }

    /// How many are waiting, and how many were given up.
    pub(super) fn counts(&self) -> (u64, u64) {
        self.by_notifier.values().fold((0, 0), |(waiting, given_up), mailbox| {
            (waiting + mailbox.waiting.len() as u64, given_up + mailbox.given_up.len() as u64)
        })
    }
}

impl Mailbox {
    fn settle(&mut self, sequence: i64, fate: Fate) {
        let Some(mut kept) = self.remove(sequence) else { return };
        kept.delivery.failures += u32::from(matches!(fate, Fate::Failed(_) | Fate::GivenUp));
        match fate {
            Fate::Delivered => {}
            Fate::Held(due_at) | Fate::Failed(due_at) => self.insert(Kept { due_at, ..kept }),
            Fate::GivenUp => self.given_up.push(kept),
        }
    }

    fn insert(&mut self, kept: Kept) {
        let (request, sequence) = (kept.request.clone(), kept.delivery.sequence);
        self.waiting.insert(sequence, kept);
        self.change_queue(request, |queue| queue.insert(sequence));
    }

    fn remove(&mut self, sequence: i64) -> Option<Kept> {
        let request = self.waiting.get(&sequence)?.request.clone();
        self.change_queue(request, |queue| queue.remove(&sequence));
        self.waiting.remove(&sequence)
    }

    /// Changes the sequences of one request, and keeps `firsts` in step.
    fn change_queue(&mut self, request: String, change: impl FnOnce(&mut BTreeSet<i64>) -> bool) {
        let mut queue = self.by_request.remove(&request).unwrap_or_default();
        let first = |queue: &BTreeSet<i64>| {
            queue.first().and_then(|at| Some((self.waiting.get(at)?.due_at, *at)))
        };
        if let Some(old) = first(&queue) {
            self.firsts.remove(&old);
        }
        change(&mut queue);
        if let Some(new) = first(&queue) {
            self.firsts.insert(new);
            self.by_request.insert(request, queue);
        }
    }
}
