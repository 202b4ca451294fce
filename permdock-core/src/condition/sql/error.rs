//! What only a subject's values can show to be untranslatable.

/// SQLite takes 32,766, and the rest of the query needs some.
pub(crate) const MAX_PARAMETERS: usize = 30_000;

/// Why a subject's access cannot be written as SQL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// A type's conversion to `sea_query::Value` gave something that cannot be compared exactly.
    #[error(
        "a rule compares a `{0}`, which must convert to a boolean, number, text, bytes, UUID or enum that is not NULL; for a type of `chrono` or `time`, turn on PermDock's feature of that name"
    )]
    InexactValue(&'static str),
    /// A value is outside the years 1 to 9999, or in a leap second.
    #[error("a rule compares a time that is outside the years 1 to 9999, or in a leap second")]
    TimeOutOfRange,
    /// A membership names a team or a row as text, and the field's type cannot be made from that.
    #[error(
        "a membership is confined by the field `{0}`, whose type needs `FromStr` and a conversion to `sea_query::Value`"
    )]
    UnreadableScope(&'static str),
    /// The condition has more parameters than a statement may.
    #[error("the condition needs {0} parameters, and at most {MAX_PARAMETERS} are allowed")]
    TooManyParameters(usize),
}
