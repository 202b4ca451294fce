//! Timestamps and dates compare as in Rust, to the nanosecond, however they are spelled.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use permdock_core::filter::{Dialect, FilterError};
use permdock_core::prelude::*;
use permdock_core::sql_filter;

use crate::table::Table;

/// One moment in every type, which is both a row and a principal.
#[derive(Clone)]
struct Event {
    id: i64,
    at: Timestamp,
    ends: Option<Timestamp>,
    system: SystemTime,
    zoned: jiff::ZonedDateTime,
    local: civil::DateTime,
    day: civil::Date,
    chrono_at: chrono::DateTime<chrono::FixedOffset>,
    chrono_local: chrono::NaiveDateTime,
    chrono_day: chrono::NaiveDate,
    time_at: time::OffsetDateTime,
    time_utc: time::UtcDateTime,
    time_local: time::PrimitiveDateTime,
    time_day: time::Date,
}

fn event(id: i64, at: Timestamp, ends: Option<Timestamp>) -> Event {
    let (nanoseconds, local) = (at.as_nanosecond(), Offset::UTC.to_datetime(at));
    let second = nanoseconds.div_euclid(1_000_000_000) as i64;
    let fraction = nanoseconds.rem_euclid(1_000_000_000) as u32;
    let chrono_at = chrono::DateTime::from_timestamp(second, fraction).unwrap();
    let time_at = time::OffsetDateTime::from_unix_timestamp_nanos(nanoseconds).unwrap();
    let distance = Duration::from_nanos_u128(nanoseconds.unsigned_abs());
    Event {
        id,
        at,
        ends,
        system: if nanoseconds < 0 { UNIX_EPOCH - distance } else { UNIX_EPOCH + distance },
        zoned: at.to_zoned_datetime(Offset::constant(3).to_time_zone()),
        local,
        day: local.date(),
        chrono_at: chrono_at.with_timezone(&chrono::FixedOffset::east_opt(7_200).unwrap()),
        chrono_local: chrono_at.naive_utc(),
        chrono_day: chrono_at.date_naive(),
        time_at: time_at.to_offset(time::UtcOffset::from_hms(-4, 0, 0).unwrap()),
        time_utc: time_at.to_utc(),
        time_local: time::PrimitiveDateTime::new(time_at.date(), time_at.time()),
        time_day: time_at.date(),
    }
}

define_permissions! {
    principal: Event { id: id },
    event: Event {
        id: id,
        actions: [Lt, Le, Gt, Ge, Same, Among, Within, Open, Unended, Sound, Std, Jiff, Chrono, Time],
    },
}

#[policy]
fn events() {
    allow(event::Lt).to(authenticated()).when(|row, now| row.at < now.at);
    allow(event::Le).to(authenticated()).when(|row, now| row.at <= now.at);
    allow(event::Gt).to(authenticated()).when(|row, now| row.at > now.at);
    allow(event::Ge).to(authenticated()).when(|row, now| row.at >= now.at);
    allow(event::Same).to(authenticated()).when(|row, now| row.at == now.at);
    allow(event::Among)
        .to(authenticated())
        .when(|row, now| ![now.ends, Some(now.at)].contains(&row.ends));
    allow(event::Within)
        .to(authenticated())
        .when(|row, now| (Timestamp::UNIX_EPOCH..now.at).contains(&row.at));
    allow(event::Open)
        .to(authenticated())
        .when(|row, now| row.ends.is_none_or(|ends| ends > now.at));
    allow(event::Unended).to(authenticated());
    deny(event::Unended).when(|row, now| row.ends <= Some(now.at));
    allow(event::Sound)
        .to(authenticated())
        .when(|row, _| row.ends > Some(row.at) || row.ends == Some(row.at));
    allow(event::Std).to(authenticated()).when(|row, now| row.system <= now.system);
    allow(event::Jiff)
        .to(authenticated())
        .when(|row, now| row.zoned <= now.zoned && row.local >= now.local || row.day > now.day);
    allow(event::Chrono).to(authenticated()).when(|row, now| {
        row.chrono_at <= now.chrono_at && row.chrono_local >= now.chrono_local
            || row.chrono_day < now.chrono_day
    });
    allow(event::Time).to(authenticated()).when(|row, now| {
        row.time_at <= now.time_at && row.time_utc >= now.time_utc
            || row.time_local > now.time_local && row.time_day == now.time_day
    });
}

/// Neighbours of a midnight in 2024, of the epoch, and of days in the years 33 and 9892.
fn moments(finest: i128) -> Vec<Timestamp> {
    let steps = [
        -1_000_000_000,
        -finest,
        0,
        finest,
        1_000,
        400_000,
        500_000_000,
        999_999_000,
        3_600_000_000_000,
    ];
    let seconds = [1_709_251_200_i128, 0, -61_100_000_000, 250_000_000_000];
    let all =
        seconds.into_iter().flat_map(|second| steps.map(|step| second * 1_000_000_000 + step));
    all.map(|at| Timestamp::from_nanosecond(at).unwrap()).collect()
}

/// As drivers and SQLite's own functions write it.
fn spelled(at: Timestamp, form: usize, dialect: Dialect) -> String {
    let offset = |hours| at.display_with_offset(Offset::constant(hours)).to_string();
    match (form % 5, dialect) {
        (0, Dialect::Sqlite) if at.subsec_nanosecond() == 0 => at.as_second().to_string(),
        (1, Dialect::Sqlite) => format!("'{}'", Offset::UTC.to_datetime(at)).replace('T', " "),
        (2, _) => format!("'{}'", offset(-8)),
        (3, _) => format!("'{}'", offset(5).replace('T', " ")),
        _ => format!("'{at}'"),
    }
}

pub async fn every_comparison_of_times_agrees(table: &Table) {
    let (dialect, mut rng) = (table.dialect, fastrand::Rng::with_seed(2));
    let stored = moments(if dialect == Dialect::Sqlite { 1 } else { 1_000 });
    let mut sql = String::from(
        "CREATE TABLE events (id BIGINT, at TIMESTAMPTZ, ends TIMESTAMPTZ, local TIMESTAMP, day DATE);",
    );
    let mut rows = Vec::new();
    for (&at, form) in stored.iter().flat_map(|at| (0..5).map(move |form| (at, form))) {
        let ends = [None, Some(at), rng.choice(&stored).copied()][rng.usize(..3)];
        let row = event(rows.len() as i64, at, ends);
        let (at, Event { id, local, day, .. }) = (spelled(at, form, dialect), &row);
        let ends = ends.map_or("NULL".to_owned(), |ends| spelled(ends, form + 1, dialect));
        sql += &format!("INSERT INTO events VALUES ({id}, {at}, {ends}, '{local}', '{day}');");
        rows.push(row);
    }
    table.execute(sql).await;

    macro_rules! agree {
        ($($permission:ident)*) => {$(
            let filter = sql_filter!(event::$permission, "events", {
                system: "at", zoned: "at", chrono_at: "at", time_at: "at", time_utc: "at",
                chrono_local: "local", time_local: "local", chrono_day: "day", time_day: "day",
            });
            let mut splits = false;
            for now in moments(1) {
                let subject = Subject::new(event(0, now, Some(stored[2])));
                let granted = subject.filter(event::$permission, &rows).map(|row| row.id);
                let condition = filter.condition(&subject, dialect).unwrap();
                let (sql, selected) = table.select("events", condition).await;
                assert_eq!(selected, Vec::from_iter(granted), "{now}: {sql}");
                splits |= (1..rows.len()).contains(&selected.len());
            }
            assert!(splits, stringify!($permission));
        )*};
    }
    agree!(Lt Le Gt Ge Same Among Within Open Unended Sound Std Jiff Chrono Time);
}

#[tokio::test]
async fn what_sqlite_cannot_read_as_a_time_is_left_out() {
    let table = Table::sqlite().await;
    let rows = "CREATE TABLE events (id, at, ends);
        INSERT INTO events VALUES (1, 'soon', 'soon'), (2, 2460000.5, 2460000.5), (3, '2030-01-01', '2030-01-01')";
    table.execute(rows.to_owned()).await;
    let subject = Subject::new(event(0, Timestamp::UNIX_EPOCH, None));
    for condition in [
        sql_filter!(event::Gt, "events").condition(&subject, Dialect::Sqlite),
        sql_filter!(event::Unended, "events").condition(&subject, Dialect::Sqlite),
    ] {
        assert_eq!(table.select("events", condition.unwrap()).await.1, [3]);
    }
}

#[test]
fn a_time_that_no_column_holds_is_an_error() {
    let now = event(0, Timestamp::UNIX_EPOCH, None);
    let leap = now.chrono_day.and_hms_milli_opt(23, 59, 59, 1_500).unwrap();
    for chrono_local in [chrono::NaiveDateTime::MIN, chrono::NaiveDateTime::MAX, leap] {
        let subject = Subject::new(Event { chrono_local, ..now.clone() });
        let condition = sql_filter!(event::Chrono, "events").condition(&subject, Dialect::Postgres);
        assert_eq!(condition.unwrap_err(), FilterError::TimeOutOfRange);
    }
}
