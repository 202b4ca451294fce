//! A write happens whole, and only on its conditions.

use super::support::{
    Checked, DONE, NOW, Stores, WINDOW, charge, count, create, ended, pending, same, update,
};
use crate::store::Written::{Conflict, Done, Exhausted, OverCap};
use crate::store::{Append, Charge, Notice, Record, Write};

pub(super) async fn conditional(stores: Stores) -> Checked {
    let first = pending("conditional");
    let next = Record {
        expires_at: NOW + 7,
        row: Some("erased".to_owned()),
        document: "{}".to_owned(),
        ..ended(&first, "approved")
    };
    stores.expect("updating an unknown record", update(&next), Conflict).await?;
    stores.add(&first).await?;
    let twin = Record { token: first.token.clone(), ..pending("conditional") };
    stores.expect("reusing a token and generation", create(&twin, 9), Conflict).await?;
    same("a refused record", stores.other.get(&twin.id).await?, None)?;
    for revision in [0, 2] {
        let wrong = Record { revision, ..next.clone() };
        stores.expect("updating from another revision", update(&wrong), Conflict).await?;
    }
    stores.holds("a record after refused updates", &first).await?;
    stores.expect("updating from the stored revision", update(&next), DONE).await?;
    stores.expect("repeating an update", update(&next), Conflict).await?;
    stores.holds("an updated record", &next).await
}

pub(super) async fn pending_cap(stores: Stores) -> Checked {
    stores.expect("creating with a cap of 0", create(&pending("capped"), 0), OverCap).await?;
    stores.add(&Record { expires_at: NOW, ..pending("capped") }).await?;
    stores.add(&pending("Capped")).await?;
    let records = [pending("capped"), Record { tenant: None, ..pending("capped") }];
    for record in &records {
        stores.expect("creating below the cap", create(record, 2), DONE).await?;
    }
    let third = pending("capped");
    stores.expect("creating at the cap", create(&third, 2), OverCap).await?;
    stores.end(&records[0], "approved").await?;
    stores.expect("creating after one was answered", create(&third, 2), DONE).await
}

pub(super) async fn counters(stores: Stores) -> Checked {
    let (hard, store) = (charge("counter", Some(2)), &stores.other);
    stores
        .expect("a charge with a cap of 0", count(&charge("counter", Some(0))), Exhausted)
        .await?;
    same("an unused counter", store.usage("counter", WINDOW).await?, 0)?;
    for written in [Done(Some(1)), Done(Some(2)), Exhausted] {
        stores.expect("a charge with a cap of 2", count(&hard), written).await?;
    }
    same("a full counter", store.usage("counter", WINDOW).await?, 2)?;
    same("a counter of a similar name", store.usage("Counter", WINDOW).await?, 0)?;
    stores.expect("a charge with no cap", count(&charge("counter", None)), Done(Some(3))).await?;

    let later = Charge { resets_at: WINDOW + 60, ..hard.clone() };
    same("a counter in a later window", store.usage("counter", later.resets_at).await?, 0)?;
    stores.expect("a later window's first charge", count(&later), Done(Some(1))).await?;
    stores.expect("a charge from a slow clock", count(&hard), Done(Some(2))).await?;
    stores.expect("a charge after one from a slow clock", count(&later), Exhausted).await?;
    same("a counter read by a slow clock", store.usage("counter", WINDOW).await?, 2)?;

    let charges = &[
        Charge { calls: 3, ..charge("first", None) },
        Charge { calls: 2, ..charge("second", Some(5)) },
    ];
    for written in [Done(Some(3)), Done(Some(6)), Exhausted] {
        stores
            .expect("two charges of several calls", Write { charges, ..Write::default() }, written)
            .await?;
    }
    same("the first of two counters", store.usage("first", WINDOW).await?, 6)?;
    same("the second of two counters", store.usage("second", WINDOW).await?, 4)
}

pub(super) async fn atomicity(stores: Stores) -> Checked {
    let (first, second, entries) = (pending("atomic"), pending("atomic"), ["{}".to_owned()]);
    let (open, full) = (charge("atomic", Some(9)), charge("atomic", Some(1)));
    let evidence = Some(Append { tenant: Some("atomic"), entries: &entries });
    let notifiers = &["atomic".to_owned()];
    let notice =
        Some(Notice { request: &first.id, entries: &entries, document: "{}", notifiers, now: NOW });
    let whole =
        |write, charge| Write { charges: std::slice::from_ref(charge), evidence, notice, ..write };
    let waiting = stores.other.backlog().await?.undelivered;
    let (consumed, stale) = (ended(&first, "consumed"), Record { revision: 5, ..first.clone() });
    let twin = Record { token: first.token.clone(), ..pending("atomic") };

    stores.expect("a write of four parts", whole(create(&first, 9), &open), Done(Some(1))).await?;
    for (what, write, obstacle) in [
        ("a stale update with a charge", whole(update(&stale), &open), Conflict),
        ("a taken token with a charge", whole(create(&twin, 9), &open), Conflict),
        ("a creation at the cap with a charge", whole(create(&second, 1), &open), OverCap),
        ("an update with a full counter", whole(update(&consumed), &full), Exhausted),
        ("a creation with a full counter", whole(create(&second, 9), &full), Exhausted),
        ("a write with all three obstacles", whole(create(&twin, 1), &full), Conflict),
        ("a write at both caps", whole(create(&second, 1), &full), OverCap),
    ] {
        stores.expect(what, write, obstacle).await?;
        stores.holds("the record after a refused write", &first).await?;
        same("a refused record", stores.other.get(&second.id).await?, None)?;
        has_parts(&stores, waiting, 1).await?;
    }
    stores
        .expect("an update of four parts", whole(update(&consumed), &open), Done(Some(2)))
        .await?;
    stores.holds("the record after a whole write", &consumed).await?;
    has_parts(&stores, waiting, 2).await
}

/// `waiting` is how many events the outbox held before.
async fn has_parts(stores: &Stores, waiting: u64, done: u8) -> Checked {
    same("the count of done writes", stores.other.usage("atomic", WINDOW).await?, done.into())?;
    same("the entries of done writes", stores.journal(Some("atomic")).await?.len(), done.into())?;
    let events = stores.other.backlog().await?.undelivered;
    same("the events of done writes", events, waiting + u64::from(done))
}

pub(super) async fn cancelling(stores: Stores) -> Checked {
    let (open, used) = (pending("cancelling"), pending("cancelling"));
    stores.add(&open).await?;
    stores.add(&used).await?;
    stores.end(&used, "consumed").await?;
    stores.one.cancel_open().await?;
    let revoked = Record { status: "revoked".to_owned(), revision: 1, due_at: Some(0), ..open };
    stores.holds("a record that was open", &revoked).await?;
    stores.holds("a record that had ended", &ended(&used, "consumed")).await?;
    same("the number that a second call cancels", stores.other.cancel_open().await?, 0)
}
