//! Random histories of one row, against a model that shares no code with the product.
//!
//! The model predicts every result. Apart from that, each run is checked for the four promises:
//! a quorum of distinct eligible people, once only, the same arguments, and no reopening.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use permdock_approvals::{Leaver, Paging, Refusal, Request, RequestId};

use crate::workflow::policy::*;
use crate::workflow::world::World;

on_every_store!(a_long_history_matches_the_model);

const CLERKS: [&str; 2] = ["alice", "bob"];
const ROUTES: [&str; 2] = ["DE", "US"];
const PEOPLE: [&str; 8] = ["alice", "bob", "carol", "dave", "pat", "cfo", "guest", "foreigner"];

fn subject(id: &str) -> Subject {
    match id {
        "cfo" => person(id, &["cfo"]),
        "guest" => person(id, &[]),
        "foreigner" => member("globex", id, &["finance"]),
        _ => person(id, &["clerk", "finance"]),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Call {
    clerk: &'static str,
    to: &'static str,
    revision: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Pending,
    Approved,
    Consumed,
    Rejected,
    Expired,
    Cancelled,
}

/// Times are in minutes.
struct Entry {
    real: Request,
    call: Call,
    state: State,
    asked: u32,
    ends: u32,
    signers: BTreeSet<&'static str>,
    voided: BTreeSet<&'static str>,
}

impl Entry {
    fn is_open(&self) -> bool {
        matches!(self.state, State::Pending | State::Approved)
    }

    fn is_live(&self, now: u32) -> bool {
        now < self.ends && self.state != State::Cancelled
    }

    fn admits(&self, who: &str, now: u32) -> bool {
        let fits = match who {
            "pat" | "guest" | "foreigner" => false,
            "cfo" => now >= self.asked + 10,
            _ => who != self.call.clerk,
        };
        let is_new = !self.signers.contains(who) && !self.voided.contains(who);
        fits && is_new && self.state == State::Pending
    }
}

struct Model<'w> {
    world: &'w World,
    random: Rng,
    now: u32,
    revision: u32,
    entries: Vec<Entry>,
    ran: HashSet<RequestId>,
}

impl Model<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn any_call(&mut self) -> Call {
        Call { clerk: self.pick(&CLERKS), to: self.pick(&ROUTES), revision: self.revision }
    }

    fn latest(&self, call: Call) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.call == call)
    }

    fn live(&self, call: Call) -> Option<usize> {
        self.latest(call).filter(|&at| self.entries[at].is_live(self.now))
    }

    fn add(&mut self, real: Request, call: Call) {
        assert!(self.entries.iter().all(|entry| entry.real.id != real.id));
        let (state, asked, ends) = (State::Pending, self.now, self.now + 30);
        let (signers, voided) = Default::default();
        self.entries.push(Entry { real, call, state, asked, ends, signers, voided });
    }

    fn end_where(&mut self, state: State, ends: impl Fn(&Entry) -> bool) -> usize {
        let ending = self.entries.iter_mut().filter(|entry| entry.is_open() && ends(entry));
        ending.map(|entry| entry.state = state).count()
    }

    async fn ask(&mut self) {
        let call = self.any_call();
        let (row, route) = (Claim { revision: call.revision, ..claim(1) }, Route { to: call.to });
        let result =
            self.world.enforce(&subject(call.clerk), claim::Modelled, (&row, &route)).await;
        match (result, self.live(call).map(|at| &self.entries[at])) {
            (Err(Refusal::ApprovalRequired(real)), None) => {
                self.end_where(State::Cancelled, |entry| entry.call.revision != call.revision);
                self.add(*real, call);
            }
            (Err(Refusal::ApprovalRequired(real)), Some(live)) => {
                assert!(live.is_open() && live.real.id == real.id);
            }
            (Err(Refusal::Denied(_)), Some(live)) => assert!(!live.is_open()),
            (other, _) => panic!("{other:?}"),
        }
    }

    async fn answer(&mut self, at: usize, approves: bool) {
        let who = self.pick(&PEOPLE);
        let entry = &mut self.entries[at];
        let result = match approves {
            true => self.world.approve(&subject(who), entry.real.id, None).await,
            false => self.world.reject(&subject(who), entry.real.id, None).await,
        };
        assert_eq!(result.is_ok(), entry.admits(who, self.now), "{who}: {result:?}");
        if result.is_ok() && !approves {
            entry.state = State::Rejected;
        } else if result.is_ok() && entry.signers.insert(who) && entry.signers.len() == 2 {
            (entry.state, entry.ends) = (State::Approved, self.now + 10);
        }
    }

    async fn cancel(&mut self, at: usize) {
        let who = self.pick(&CLERKS);
        let entry = &mut self.entries[at];
        let cancelled = self.world.cancel(&subject(who), entry.real.id).await.is_ok();
        assert_eq!(cancelled, who == entry.call.clerk && entry.is_open());
        if cancelled {
            entry.state = State::Cancelled;
        }
    }

    async fn repeat(&mut self, at: usize) {
        let Entry { call, state, ref real, .. } = self.entries[at];
        let result = self.world.repeat(&subject(call.clerk), real.id).await;
        let has_ended = matches!(state, State::Consumed | State::Rejected);
        assert_eq!(result.is_ok(), has_ended && self.live(call).is_none_or(|live| live == at));
        if let Ok(real) = result {
            self.add(real, call);
        }
    }

    async fn void(&mut self) {
        let who = self.pick(&PEOPLE);
        let mut changed = 0;
        for entry in self.entries.iter_mut().filter(|entry| entry.is_open()) {
            if entry.signers.remove(who) {
                changed += 1;
                entry.voided.insert(who);
                if entry.state == State::Approved {
                    entry.state = State::Cancelled;
                }
            }
        }
        assert_eq!(self.world.void_signatures_of(&Leaver::new(who)).await.unwrap(), changed);
    }

    async fn resume(&mut self, at: usize) {
        let (asked, token) = (self.entries[at].call, self.entries[at].real.token);
        let honest = Call { revision: self.revision, ..asked };
        let call = if self.random.u8(..4) == 0 { self.any_call() } else { honest };
        let (row, route) = (Claim { revision: call.revision, ..claim(1) }, Route { to: call.to });
        let clerk = subject(call.clerk);
        let result = self.world.resume(&clerk, claim::Modelled, (&row, &route), token).await;
        let latest = self.latest(asked).unwrap();
        let entry = &mut self.entries[latest];
        assert_eq!(result.is_ok(), call == asked && entry.state == State::Approved, "{result:?}");
        if result.is_ok() {
            assert_eq!(entry.call, call, "it ran with other arguments");
            assert!(entry.signers.len() >= 2 && !entry.signers.contains(call.clerk));
            assert!(self.ran.insert(entry.real.id), "it ran twice");
            entry.state = State::Consumed;
        }
    }

    async fn step(&mut self) {
        if self.entries.is_empty() {
            return self.ask().await;
        }
        // Mostly the newest requests, or few would live to be resumed.
        let reach = if self.random.u8(..8) == 0 { self.entries.len() } else { 3 };
        let at = self.random.usize(self.entries.len().saturating_sub(reach)..self.entries.len());
        match self.random.u8(..100) {
            0..12 => self.ask().await,
            12..54 => self.answer(at, true).await,
            54..56 => self.answer(at, false).await,
            56..59 => self.cancel(at).await,
            59..64 => self.repeat(at).await,
            64..67 => self.void().await,
            67..69 => self.revision += 1,
            69..72 => _ = self.world.sweep().await.unwrap(),
            72 => {
                let revoked = self.world.cancel_requests_of(&Leaver::new("bob")).await.unwrap();
                assert_eq!(revoked, self.end_where(State::Cancelled, |e| e.call.clerk == "bob"));
            }
            73..80 => {
                let minutes = self.pick(&[1, 5, 10]);
                self.world.clock.advance(&format!("{minutes}m"));
                self.now += minutes;
                let now = self.now;
                self.end_where(State::Expired, |entry| now >= entry.ends);
            }
            _ => self.resume(at).await,
        }
    }

    /// The model changes only open entries, so agreeing with it rules out reopening.
    async fn compare(&self) {
        let paging = Paging { limit: 200, ..Paging::default() };
        let stored = self.world.history(&person("aud", &["auditor"]), paging).await.unwrap().items;
        assert_eq!(stored.len(), self.entries.len());
        for (real, entry) in stored.iter().zip(&self.entries) {
            let state = if real.consumed_at.is_some() { "consumed" } else { real.status.as_str() };
            assert_eq!(state, format!("{:?}", entry.state).to_lowercase(), "{real:?}");
            let signers: BTreeSet<_> = real.approvals.iter().map(|one| one.by.as_str()).collect();
            assert_eq!(signers, entry.signers);
        }
    }
}

/// Returns how many calls ran.
async fn run(world: &World, seed: u64, steps: usize) -> usize {
    println!("seed {seed}");
    let (random, entries, ran) = (Rng::with_seed(seed), Vec::new(), HashSet::new());
    let mut model = Model { world, random, now: 0, revision: 1, entries, ran };
    for _ in 0..steps {
        model.step().await;
        model.compare().await;
    }
    model.ran.len()
}

async fn a_long_history_matches_the_model(world: World) {
    assert!(run(&world, 1, 500).await > 0);
}

#[tokio::test]
async fn many_short_histories_match_the_model() {
    let mut ran = 0;
    for seed in 100..180 {
        ran += run(&World::in_memory(), seed, 120).await;
    }
    assert!(ran > 40, "only {ran} calls ran");
}
