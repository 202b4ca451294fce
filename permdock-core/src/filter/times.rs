//! How each database is made to compare times as Rust does.

use sea_query::Expr;

use crate::condition::sql::scalar::{Kind, Moment};

/// The text of a value for SQLite, which sorts by time among those of [`sqlite_column`].
pub(super) fn sqlite_value(moment: Moment) -> Option<String> {
    moment.at.map(|at| format!("{}.{:09}", at.strftime("%F %T"), at.subsec_nanosecond()))
}

/// SQLite has no type for time, so one column may mix Unix seconds and several spellings, in
/// several zones. Each is rewritten in one spelling, and anything else becomes NULL.
///
/// The fraction is kept away from `datetime`, which would round it to milliseconds.
pub(super) fn sqlite_column(column: &Expr, kind: Kind) -> Expr {
    let zone = if kind == Kind::Instant { " || ltrim(substr(?, 20), '.0123456789')" } else { "" };
    let sql = format!(
        "CASE typeof(?) WHEN 'integer' THEN datetime(?, 'unixepoch') \
         WHEN 'text' THEN datetime(substr(?, 1, 19){zone}) END \
         || printf('.%09d', round(CAST('0' || substr(?, 20) AS REAL) * 1000000000))"
    );
    let uses = sql.matches('?').count();
    Expr::cust_with_exprs(sql, vec![column.clone(); uses])
}

/// The text of a value for Postgres, cut to the microseconds that it keeps, and the type to read
/// it as.
pub(super) fn postgres_value(moment: Moment) -> (Option<String>, &'static str) {
    let (zone, name) = match moment.kind {
        Kind::Instant => ("+00", "timestamptz"),
        Kind::Day => ("", "date"),
        _ => ("", "timestamp"),
    };
    let text = moment
        .at
        .map(|at| format!("{}.{:06}{zone}", at.strftime("%F %T"), at.subsec_nanosecond() / 1_000));
    (text, name)
}
