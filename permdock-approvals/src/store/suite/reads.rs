//! What is written comes back.

use super::support::{Checked, NOW, Stores, pending, same};
use crate::store::{Backlog, Query, Record, Selection};

pub(super) async fn starts_empty(stores: Stores) -> Checked {
    let selection = Selection::Due(i64::MAX);
    let open = Query { selection, after: None, limit: 1, newest_first: false };
    same("the open records", stores.other.list(open).await?, Vec::new())?;
    same("the backlog", stores.other.backlog().await?, Backlog::default())?;
    same("the chains", stores.other.heads(None, 1).await?, Vec::new())
}

pub(super) async fn lookups(stores: Stores) -> Checked {
    let (first, store) = (pending("lookups"), &stores.other);
    same("an unknown id's record", store.get(&first.id).await?, None)?;
    same("an unknown token's record", store.latest(&first.token).await?, None)?;
    stores.add(&first).await?;
    stores.holds("a new record", &first).await?;
    for near in [first.token.to_lowercase(), format!("{} ", first.token), "Token-%".to_owned()] {
        same("a similar token's record", store.latest(&near).await?, None)?;
    }
    // Past 9, where generations kept as text would sort wrongly.
    for generation in 1..=10 {
        let token = first.token.clone();
        let next = Record { token, generation, tenant: None, due_at: None, ..pending("lookups") };
        stores.add(&next).await?;
        same("a token's latest record", store.latest(&first.token).await?, Some(next))?;
    }
    stores.holds("an earlier generation", &first).await
}

pub(super) async fn lists(stores: Stores) -> Checked {
    let record = |requester, tenant: Option<&str>, row: Option<&str>, expires_at| Record {
        tenant: tenant.map(str::to_owned),
        row: row.map(str::to_owned),
        expires_at,
        due_at: Some(expires_at),
        ..pending(requester)
    };
    let records = [
        record("ann", Some("north"), Some("row"), NOW + 9),
        record("ann", Some("north"), Some("row"), NOW + 1),
        record("Ann", Some("North"), Some("Row"), NOW + 2),
        record("ann", None, None, NOW + 3),
        record("bob", Some("north"), None, NOW),
        record("bob", Some(""), None, NOW + 4),
        record("bob", Some("null"), None, NOW + 5),
        record("ann", Some("north"), Some("row"), NOW + 2),
    ];
    for record in &records {
        stores.add(record).await?;
    }
    // An update must not move a record in the order.
    stores.end(&records[0], "rejected").await?;

    let waiting = |tenant| Selection::Pending { tenant, now: NOW };
    let cases: [(&'static str, Selection<'_>, &[usize]); 11] = [
        ("a tenant's pending records", waiting(Some("north")), &[1, 7]),
        ("the pending records of no tenant", waiting(None), &[3]),
        ("a requester's records", Selection::Requester("ann"), &[0, 1, 3, 7]),
        ("a tenant's records", Selection::Tenant(Some("north")), &[0, 1, 4, 7]),
        ("the records of no tenant", Selection::Tenant(None), &[3]),
        ("the records of an empty name", Selection::Tenant(Some("")), &[5]),
        ("an unknown tenant's records", Selection::Tenant(Some("south")), &[]),
        ("a row's records", Selection::Row("row"), &[0, 1, 7]),
        ("the due records", Selection::Due(NOW + 2), &[1, 2, 4, 7]),
        ("the records that have ended", Selection::Ended(NOW), &[0]),
        ("the records that ended earlier", Selection::Ended(NOW - 1), &[]),
    ];
    let unknown = pending("nobody").id;
    for (what, selection, positions) in cases {
        let mut ids: Vec<&str> = positions.iter().map(|&at| records[at].id.as_str()).collect();
        for newest_first in [false, true] {
            let all = Query { selection, after: None, limit: 100, newest_first };
            lists_ids(&stores, what, all, &ids).await?;
            lists_ids(
                &stores,
                "the page after an unknown id",
                Query { after: Some(&unknown), ..all },
                &[],
            )
            .await?;
            for start in 0..=ids.len() {
                let page = Query { after: ids[..start].last().copied(), limit: 2, ..all };
                lists_ids(&stores, what, page, &ids[start..ids.len().min(start + 2)]).await?;
            }
            ids.reverse();
        }
    }
    let shared =
        stores.other.shared_rows(&[("Row", &records[2].id), ("row", &records[1].id)]).await?;
    same("whether a row is shared", shared.iter().any(|row| row == "row"), true)?;
    let (selection, after) = (waiting(Some("north")), Some(records[0].id.as_str()));
    let page = Query { selection, after, limit: 1, newest_first: false };
    same(
        "the page after a record that has ended",
        &stores.other.list(page).await?[..],
        &records[1..2],
    )
}

async fn lists_ids(stores: &Stores, what: &'static str, query: Query<'_>, ids: &[&str]) -> Checked {
    let found = stores.other.list(query).await?;
    same(what, &found.iter().map(|record| record.id.as_str()).collect::<Vec<_>>()[..], ids)
}
