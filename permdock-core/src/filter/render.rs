//! Writes a formula for one database.
//!
//! No `NOT` is ever written above a test, so a test that comes out NULL counts as false.

use sea_query::{BinOper, Condition, DynIden, Expr, ExprTrait, Func, Query, Value};

use super::{Dialect, FilterError, IntoColumn, times};
use crate::condition::sql::error::MAX_PARAMETERS;
use crate::condition::sql::formula::{Column, Formula, Operand, Search, Test};
use crate::condition::sql::scalar::{Kind, Scalar};

/// A longer list is sent as one parameter.
const SHORT_LIST: usize = 1_000;

/// Where the fields are stored.
#[derive(Debug)]
pub(super) struct Schema {
    /// Always written, because SQLite reads an unknown name without one as a string.
    pub table: DynIden,
    pub renamed: Vec<(String, Expr)>,
}

impl Schema {
    /// `related` is the app's SQL for each relation that the source confers, by position.
    pub fn render(
        &self,
        formula: &Formula,
        related: &[(u16, Expr)],
        dialect: Dialect,
    ) -> Result<Condition, FilterError> {
        let postgres = dialect == Dialect::Postgres;
        let mut writer = Writer { schema: self, related, postgres, parameters: 0 };
        let condition = Condition::all().add(writer.formula(formula));
        match writer.parameters {
            ..=MAX_PARAMETERS => Ok(condition),
            count => Err(FilterError::TooManyParameters(count)),
        }
    }

    /// A newtype shares the column of what it wraps.
    fn column(&self, column: &Column) -> Expr {
        let field = column.field.trim_end_matches(".0");
        match self.renamed.iter().rfind(|(renamed, _)| renamed.trim_end_matches(".0") == field) {
            Some((_, stored)) => stored.clone(),
            None => field.replace('.', "_").into_column(&self.table),
        }
    }
}

struct Writer<'a> {
    schema: &'a Schema,
    related: &'a [(u16, Expr)],
    postgres: bool,
    parameters: usize,
}

impl Writer<'_> {
    fn formula(&mut self, formula: &Formula) -> Expr {
        match formula {
            Formula::Join { any, terms } => self.join(*any, terms),
            Formula::Test { test, holds } => {
                let written = self.test(test, *holds);
                let nullable =
                    columns(test).into_iter().flatten().filter(|column| column.nullable && !holds);
                nullable.fold(written, |rest, column| self.schema.column(column).is_null().or(rest))
            }
        }
    }

    /// A long chain is halved, since SQLite limits an expression's depth.
    fn join(&mut self, any: bool, terms: &[Formula]) -> Expr {
        let both = |a: Expr, b: Expr| if any { a.or(b) } else { a.and(b) };
        if terms.len() > 32 {
            let (first, second) = terms.split_at(terms.len() / 2);
            return both(self.join(any, first), self.join(any, second));
        }
        terms.iter().map(|term| self.formula(term)).reduce(both).unwrap_or(constant(!any))
    }

    fn test(&mut self, test: &Test, holds: bool) -> Expr {
        match test {
            Test::Null(column) if holds => self.schema.column(column).is_null(),
            Test::Null(column) => self.schema.column(column).is_not_null(),
            Test::In(column, values) => self.among(column, values, holds),
            Test::Same(a, b) => {
                let left =
                    self.by_bytes(self.compared(a), matches!(a.kind, Kind::Text | Kind::Converted));
                self.unless_nan(equal(left, self.compared(b), holds), a, holds)
            }
            Test::Less { small, large, or_equal } => self.less(small, large, *or_equal, holds),
            Test::Search { text, part, search } => self.search(text, part, *search, holds),
            Test::Related(relation) => self.related(*relation, holds),
        }
    }

    /// The app's SQL may be NULL where the relation is not held, as `IN` is beside a NULL.
    fn related(&self, relation: u16, holds: bool) -> Expr {
        let ways = self.related.iter().filter(|(position, _)| *position == relation);
        let held = ways.map(|(_, sql)| Expr::tuple([sql.clone()])).reduce(Expr::or);
        let held = held.unwrap_or(constant(false));
        if holds { held } else { Expr::tuple([held]).binary(BinOper::IsNot, constant(true)) }
    }

    /// A column, in the form in which it is compared.
    fn compared(&self, column: &Column) -> Expr {
        let stored = self.schema.column(column);
        match column.kind.is_time() && !self.postgres {
            true => times::sqlite_column(&stored, column.kind),
            false => stored,
        }
    }

    /// Postgres keeps microseconds, so no row holds a time between two of them.
    fn is_between_microseconds(&self, value: &Scalar) -> bool {
        matches!(value, Scalar::Time(time) if self.postgres && !time.is_whole_microsecond())
    }

    fn among(&mut self, column: &Column, values: &[Scalar], holds: bool) -> Expr {
        let is_storable = |value: &&Scalar| {
            self.with_nul(value).is_none() && !self.is_between_microseconds(value)
        };
        let values: Vec<&Scalar> = values.iter().filter(is_storable).collect();
        let is_text =
            values.iter().any(|value| matches!(value, Scalar::Text(_) | Scalar::Label(_)));
        let column = self.by_bytes(self.compared(column), is_text);
        match values[..] {
            [] => constant(!holds),
            [Scalar::Bool(value)] => column.eq(constant(*value == holds)),
            [value] => equal(column, self.value(value), holds),
            _ => {
                let list = self.long_list(&values);
                let list = list
                    .unwrap_or_else(|| Expr::tuple(values.iter().map(|value| self.value(value))));
                column.binary(if holds { BinOper::In } else { BinOper::NotIn }, list)
            }
        }
    }

    /// A subquery over one JSON array, if the list is long and has one type that JSON can carry.
    fn long_list(&mut self, values: &[&Scalar]) -> Option<Expr> {
        let first = *values.get(SHORT_LIST)?;
        let items = values.iter().map(|value| match (value, first) {
            (Scalar::Integer(number), Scalar::Integer(_)) => {
                Some(i64::try_from(*number).ok()?.into())
            }
            (Scalar::Text(text), Scalar::Text(_)) => Some(text.as_str().into()),
            (Scalar::Uuid(uuid), Scalar::Uuid(_)) => Some(format!("{uuid:032x}").into()),
            _ => None,
        });
        let json = self.bind(serde_json::Value::Array(items.collect::<Option<_>>()?).to_string());
        let item = Expr::col(("list", "value"));
        let item = match (first, self.postgres) {
            (Scalar::Integer(_), true) => item.cast_as("bigint"),
            (Scalar::Uuid(_), true) => item.cast_as("uuid"),
            (Scalar::Uuid(_), false) => Func::cust("unhex").arg(item).into(),
            _ => item,
        };
        let items = match self.postgres {
            true => Func::cust("json_array_elements_text").arg(json.cast_as("json")),
            false => Func::cust("json_each").arg(json),
        };
        Some(Query::select().expr(item).from_function(items, "list").take().into())
    }

    fn less(&mut self, small: &Operand, large: &Operand, or_equal: bool, holds: bool) -> Expr {
        let (column, other, mut below) = match (small, large) {
            (Operand::Column(column), other) => (column, other, true),
            (other, Operand::Column(column)) => (column, other, false),
            _ => return constant(false),
        };
        // Postgres cannot store text with a NUL, or a fraction of a microsecond. Such a value is
        // cut down to one that it can store, and `column < value` becomes `column <= cut`.
        let is_cut = matches!(other, Operand::Value(value) if self.is_between_microseconds(value));
        let (other, mut or_equal) =
            match self.split_at_nul(other).and_then(|mut pieces| pieces.next()) {
                Some(start) => (self.bind(start), below),
                None => (self.operand(other), if is_cut { below } else { or_equal }),
            };
        if !holds {
            (below, or_equal) = (!below, !or_equal);
        }
        let operator = match (below, or_equal) {
            (true, false) => BinOper::SmallerThan,
            (true, true) => BinOper::SmallerThanOrEqual,
            (false, false) => BinOper::GreaterThan,
            (false, true) => BinOper::GreaterThanOrEqual,
        };
        let left = match (self.compared(column), column.kind == Kind::Text) {
            (left, true) if self.postgres => collated(left, "C"),
            (left, is_text) => self.by_bytes(left, is_text),
        };
        match large {
            Operand::Column(large) => self.unless_nan(left.binary(operator, other), large, holds),
            Operand::Value(_) => left.binary(operator, other),
        }
    }

    /// Not `LIKE`, which ignores case on SQLite.
    fn search(&mut self, text: &Operand, part: &Operand, search: Search, holds: bool) -> Expr {
        if self.split_at_nul(part).is_some() {
            return constant(!holds);
        }
        if let Some(pieces) = self.split_at_nul(text) {
            let piece = |piece: &str| Operand::Value(Scalar::Text(piece.to_owned()));
            let found =
                Formula::any(pieces.map(|one| Formula::search(piece(one), part.clone(), search)));
            return self.formula(&if holds { found } else { !found });
        }
        let text = self.operand(text);
        let number = |number: i64| Expr::Constant(number.into());
        if let (Search::End, Operand::Value(Scalar::Text(end))) = (search, part) {
            if self.postgres {
                let end = self.bind(end.as_str());
                self.parameters += 1;
                let own = Func::cust("right").args([text, Func::char_length(end.clone()).into()]);
                return equal(own.into(), end, holds);
            }
            // Compared as bytes, since SQLite counts characters only up to a NUL. `IS` is used
            // because the substring of an empty blob is NULL.
            let start = self.bind(-i64::try_from(end.len()).unwrap_or(i64::MAX));
            let own = Expr::from(Func::cust("substr").args([text.cast_as("BLOB"), start]));
            return own.binary(
                if holds { BinOper::Is } else { BinOper::IsNot },
                self.bind(end.as_bytes()),
            );
        }
        let function = Func::cust(if self.postgres { "strpos" } else { "instr" });
        let position = function.args([text, self.operand(part)]).into();
        match search {
            Search::Start => equal(position, number(1), holds),
            Search::Anywhere | Search::End => equal(position, number(0), !holds),
        }
    }

    /// Postgres puts NaN above every number, and equal to itself. SQLite cannot store it.
    fn unless_nan(&self, test: Expr, column: &Column, holds: bool) -> Expr {
        if !self.postgres || column.kind != Kind::Float {
            return test;
        }
        let guard = equal(self.schema.column(column), Expr::Constant("NaN".into()), !holds);
        if holds { test.and(guard) } else { test.or(guard) }
    }

    /// Overrides a SQLite column's `NOCASE`. An ordinary column still uses its index.
    fn by_bytes(&self, column: Expr, is_text: bool) -> Expr {
        if is_text && !self.postgres { collated(column, "BINARY") } else { column }
    }

    /// Postgres neither stores nor accepts a text with a NUL.
    fn with_nul<'v>(&self, value: &'v Scalar) -> Option<&'v str> {
        match value {
            Scalar::Text(text) if self.postgres && text.contains('\0') => Some(text),
            _ => None,
        }
    }

    fn split_at_nul<'v>(&self, operand: &'v Operand) -> Option<std::str::Split<'v, char>> {
        match operand {
            Operand::Value(value) => self.with_nul(value).map(|text| text.split('\0')),
            Operand::Column(_) => None,
        }
    }

    fn operand(&mut self, operand: &Operand) -> Expr {
        match operand {
            Operand::Column(column) => self.compared(column),
            Operand::Value(value) => self.value(value),
        }
    }

    /// Only as types that every sqlx driver binds, `Any` included.
    fn value(&mut self, value: &Scalar) -> Expr {
        match value {
            Scalar::Null => Expr::null(),
            Scalar::Bool(value) => constant(*value),
            Scalar::Integer(value) => self.bind(i64::try_from(*value).ok()),
            Scalar::Float(value) => self.bind(*value),
            Scalar::Text(text) => self.bind(text.as_str()),
            Scalar::Bytes(bytes) => self.bind(bytes.as_slice()),
            Scalar::Uuid(uuid) if self.postgres => {
                self.bind(format!("{uuid:032x}")).cast_as("uuid")
            }
            Scalar::Uuid(uuid) => self.bind(uuid.to_be_bytes().as_slice()),
            Scalar::Time(time) if self.postgres => {
                let (text, name) = times::postgres_value(*time);
                self.bind(text).cast_as(name)
            }
            Scalar::Time(time) => self.bind(times::sqlite_value(*time)),
            Scalar::Label(label) => self.bind(sea_query::Enum::clone(label)),
        }
    }

    fn bind(&mut self, value: impl Into<Value>) -> Expr {
        self.parameters += 1;
        Expr::Value(value.into())
    }
}

/// The columns whose NULL makes a test false.
fn columns(test: &Test) -> [Option<&Column>; 2] {
    match test {
        Test::Null(_) | Test::Related(_) => [None, None],
        Test::In(column, _) => [Some(column), None],
        Test::Same(a, b) => [Some(a), Some(b)],
        Test::Less { small: a, large: b, .. } | Test::Search { text: a, part: b, .. } => [a, b]
            .map(|side| match side {
                Operand::Column(column) => Some(column),
                Operand::Value(_) => None,
            }),
    }
}

fn constant(value: bool) -> Expr {
    Expr::Constant(value.into())
}

fn equal(a: Expr, b: Expr, holds: bool) -> Expr {
    if holds { a.eq(b) } else { a.ne(b) }
}

fn collated(text: Expr, collation: &'static str) -> Expr {
    text.binary(BinOper::Custom("COLLATE"), Expr::col(collation))
}
