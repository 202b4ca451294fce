//! Each notifier gets each event, and those of one request in order.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::Problem;
use super::support::{Checked, DONE, NOW, Stores, same};
use crate::store::Fate::{Delivered, Failed, GivenUp, Held};
use crate::store::{Delivery, Fate, Notice, Round, Write};

const LEASE: i64 = 100;
const DOCUMENT: &str = r#"{"z": 1.10,"a":"é"}"#;

impl Stores {
    async fn tell(&self, notifier: &str, request: &str, entries: &[&str], now: i64) -> Checked {
        let entries: Vec<_> = entries.iter().map(|&entry| entry.to_owned()).collect();
        let notifiers = &[notifier.to_owned()];
        let notice = Notice { request, entries: &entries, document: DOCUMENT, notifiers, now };
        self.expect("a notice", Write { notice: Some(notice), ..Write::default() }, DONE).await
    }

    /// Checks that a round takes exactly these entries, and returns their deliveries in that order.
    async fn takes<const N: usize>(
        &self,
        what: &'static str,
        (notifier, now): (&str, i64),
        fates: &[(&Delivery, Fate)],
        entries: [&str; N],
    ) -> Checked<[Delivery; N]> {
        let fates: Vec<_> =
            fates.iter().map(|(delivery, fate)| (delivery.sequence, *fate)).collect();
        let round = Round { notifier, fates: &fates, limit: 9, now, until: now + LEASE };
        let mut taken = self.other.deliver(round).await?;
        taken.sort_by(|a, b| a.entry.cmp(&b.entry));
        same(what, &taken.iter().map(|it| it.entry.as_str()).collect::<Vec<_>>()[..], &entries)?;
        taken.try_into().map_err(|_| Problem::Stalled)
    }
}

pub(super) async fn order(stores: Stores) -> Checked {
    let at = |later| ("order", NOW + later);
    stores.tell("order", "a", &["a1", "a2"], NOW).await?;
    stores.tell("order", "b", &["b1"], NOW).await?;
    stores.tell("order", "a", &["a3"], NOW).await?;
    stores.takes("another notifier's deliveries", ("Order", NOW), &[], []).await?;
    let [a1, b1] = stores.takes("the first of each request", at(0), &[], ["a1", "b1"]).await?;
    same("a delivery", (a1.document.as_str(), a1.failures), (DOCUMENT, 0))?;
    stores.takes("those under a lease", at(LEASE - 1), &[(&b1, Held(NOW + 150))], []).await?;
    stores.takes("those whose lease has run out", at(LEASE), &[], ["a1"]).await?;

    stores.tell("order", "c", &["c1"], NOW).await?;
    let fates = [(&a1, Failed(NOW + 500)), (&b1, Delivered)];
    let [c1] = stores.takes("those beside a failed one", at(499), &fates, ["c1"]).await?;
    let [a1] = stores.takes("a retry", at(500), &[(&c1, Delivered)], ["a1"]).await?;
    same("a retry's failures", a1.failures, 1)?;
    let [a2] =
        stores.takes("the next after one was given up", at(501), &[(&a1, GivenUp)], ["a2"]).await?;
    let [a3] =
        stores.takes("the next after a delivery", at(502), &[(&a2, Delivered)], ["a3"]).await?;
    stores.takes("the rest", at(9_000), &[(&a3, Delivered), (&a2, Failed(0))], []).await?;

    same("the number given up", stores.other.backlog().await?.given_up, 1)?;
    same("the number to deliver again", stores.one.redeliver().await?, 1)?;
    let [a1] = stores.takes("those to deliver again", at(9_000), &[], ["a1"]).await?;
    same("their failures", a1.failures, 0)?;
    stores.takes("the rest", at(9_000), &[(&a1, Delivered)], []).await.map(drop)
}

pub(super) async fn subscriptions(stores: Stores) -> Checked {
    let (own, other) = (("own", NOW), ("subscriber", NOW));
    for (notifier, until) in [("own", NOW + 10), ("subscriber", NOW + 99), ("subscriber", NOW + 1)]
    {
        stores.other.subscribe(notifier, until).await?;
    }
    stores.tell("own", "a", &["early"], NOW).await?;
    stores.tell("own", "b", &["late"], NOW + 1).await?;
    let [early, late] = stores.takes("the writer's own", own, &[], ["early", "late"]).await?;
    stores.takes("a subscriber's", other, &[], ["early"]).await?;
    stores.tell("own", "c", &["waiting"], NOW + 1).await?;
    stores.takes("the rest", own, &[(&early, GivenUp), (&late, GivenUp)], ["waiting"]).await?;

    let counts = async || stores.other.backlog().await.map(|it| (it.undelivered, it.given_up));
    for (by, now, left) in
        [(NOW - 1, NOW + 1, (2, 2)), (NOW, NOW + 1, (1, 1)), (NOW + 1, NOW + 10, (0, 0))]
    {
        stores.one.discard_deliveries(by, now).await?;
        same("the waiting and the given up after a discard", counts().await?, left)?;
    }
    // Ends the subscriptions, which would otherwise get the events of later rules.
    for notifier in ["own", "subscriber"] {
        stores.one.subscribe(notifier, 0).await?;
    }
    Ok(())
}

pub(super) async fn racing(stores: Stores) -> Checked {
    for request in 0..40 {
        stores.tell("racing", &request.to_string(), &["first", "second"], NOW + 99).await?;
    }
    let mut takers = JoinSet::new();
    for store in [&stores.one, &stores.other].into_iter().cycle().take(16).map(Arc::clone) {
        let round =
            Round { notifier: "racing", fates: &[], limit: 3, now: NOW, until: NOW + LEASE };
        takers.spawn(async move { store.deliver(round).await });
    }
    let mut taken = Vec::new();
    while let Some(ended) = takers.join_next().await {
        let own = ended.map_err(|panic| Problem::Panicked(panic.to_string()))??;
        same("whether a round kept its limit", own.len() <= 3, true)?;
        taken.extend(own);
    }
    let rest = Round { notifier: "racing", fates: &[], limit: 99, now: NOW, until: NOW + LEASE };
    taken.extend(stores.one.deliver(rest).await?);
    let firsts = taken.iter().filter(|delivery| delivery.entry == "first").count();
    same("the numbers taken of all events and of first ones", (taken.len(), firsts), (40, 40))
}
