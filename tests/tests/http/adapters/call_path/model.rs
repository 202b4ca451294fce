//! Random resumes with slow bodies, hang-ups, bad bodies and a row that changes between any two
//! steps. The model predicts whether each runs, and a handler must start exactly when its approval
//! is spent.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use fastrand::Rng;
use permdock_tests::{Ask, Framework, Health, Switch, on_both};

use super::depot::{Depot, Running};
use super::socket::{Framing, LABEL, Sending};
use super::spending::NO_LABEL;

on_both! { a_handler_starts_exactly_when_its_approval_is_spent }

/// All bind a call alike, so an approval that one leaves unspent may go to another.
const ROUTES: [&str; 4] = ["/parcels/1/ship", "/unspent/1", "/layer/1/twice", "/guarded/1"];

/// Where a call is stopped, so that something can happen to it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Step {
    Body,
    Row,
    Spend,
    Handler,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    None,
    RowChanges,
    ClientHangsUp,
}

struct Model {
    app: Running,
    random: Rng,
    /// By body and revision, with whether the model holds it spent.
    approvals: BTreeMap<(&'static str, u32), (Ask, bool)>,
}

impl Model {
    async fn resume(&mut self) {
        let (app, depot, random) = (&self.app, &self.app.depot, &mut self.random);
        let path = random.choice(ROUTES).unwrap();
        let body = if random.u8(..5) == 0 { NO_LABEL } else { LABEL };
        let key = (body, depot.parcel().revision);
        let (ask, is_spent) = match self.approvals.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert((app.approved(ROUTES[0], body).await, false)),
        };
        let could_run = body == LABEL && !*is_spent;
        let step = random.choice([Step::Body, Step::Row, Step::Spend, Step::Handler]).unwrap();
        let mishap =
            random.choice([Mishap::None, Mishap::RowChanges, Mishap::ClientHangsUp]).unwrap();
        let (step, switch) = match (step, path) {
            // A guard's handler loads its own row, and an `Unspent` writes past the store.
            (Step::Row, "/guarded/1") | (Step::Spend, "/unspent/1") => (Step::Body, None),
            (Step::Row, _) => (step, Some(&depot.loader)),
            (Step::Spend, _) if could_run => (step, Some(&depot.store.writes)),
            (Step::Handler, _) if could_run => (step, Some(&depot.work)),
            _ => (Step::Body, None),
        };
        println!("{path} {body} on revision {}: {mishap:?} at {step:?}", key.1);

        let framing = random.choice([Framing::Length, Framing::Chunked]).unwrap();
        switch.inspect(|switch| switch.set(Health::Held));
        let call = match switch {
            Some(_) => Sending::whole(app, path, Some(ask), body).await,
            None => Sending::held_back(app, path, Some(ask), body, framing).await,
        };
        let status = befall(depot, call, switch, mishap).await;
        let runs = could_run && (mishap == Mishap::None || step >= Step::Spend);
        assert!(status.is_none_or(|status| (status == 200) == runs), "{status:?}");
        *is_spent |= runs;
        if *is_spent && random.bool() {
            depot.change(|_| {});
        }
    }

    /// The approvals of the latest revisions are the only ones that a step can have touched.
    async fn compare(&self) {
        let seen = self.app.depot.seen();
        let recent = |(_, revision): &(&str, u32)| revision + 2 >= self.app.depot.parcel().revision;
        for ((_, revision), (ask, is_spent)) in self.approvals.iter().filter(|(key, _)| recent(key))
        {
            assert_eq!(self.app.is_spent(ask).await, *is_spent, "{ask:?}");
            let id = Some(ask.id.parse().unwrap());
            let runs: Vec<u32> =
                seen.started.iter().filter(|run| run.0 == id).map(|run| run.1).collect();
            assert_eq!(runs, Vec::from_iter(is_spent.then_some(*revision)), "{ask:?}");
        }
        let spent = self.approvals.values().filter(|(_, is_spent)| *is_spent).count();
        assert_eq!((seen.started.len(), seen.finished, seen.cut_short), (spent, spent, 0));
    }
}

/// Lets the mishap happen where the call stands, and then lets the call go on to its end. Returns
/// its status, if its client is still there.
async fn befall(
    depot: &Depot,
    call: Sending,
    held_by: Option<&Switch>,
    mishap: Mishap,
) -> Option<u16> {
    if let Some(switch) = held_by {
        switch.is_holding().await;
    }
    if mishap == Mishap::RowChanges {
        depot.change(|_| {});
    }
    let release = || held_by.into_iter().for_each(|switch| switch.set(Health::Up));
    let mut status = None;
    if mishap == Mishap::ClientHangsUp {
        call.hang_up(depot).await;
        release();
    } else {
        release();
        status = Some(call.answer().await.status);
    }
    depot.permdock.shutdown().await;
    status
}

async fn a_handler_starts_exactly_when_its_approval_is_spent(framework: Framework) {
    let app = Running::start(framework).await;
    let mut model = Model { app, random: Rng::with_seed(13), approvals: BTreeMap::new() };
    for _ in 0..300 {
        model.resume().await;
        model.compare().await;
    }
    assert!(model.app.depot.seen().finished > 40, "{:?}", model.app.depot.seen());
}
