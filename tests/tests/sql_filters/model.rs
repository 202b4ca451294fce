//! Rows and users, drawn from few values so that they often meet.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use fastrand::Rng;
use sea_query::Value;
use uuid::Uuid;

macro_rules! stored {
    ($name:ident { $($variant:ident),* }, |$value:ident| $stored:expr) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant),* }

        impl From<$name> for Value {
            fn from($value: $name) -> Self {
                $stored.into()
            }
        }
    };
}

stored!(Status { Draft, Open, Closed }, |status| format!("{status:?}"));
stored!(Level { Low, High }, |level| level as i16);
stored!(Mood { Calm, Cross }, |mood| sea_query::Enum {
    type_name: "mood".into(),
    value: format!("{mood:?}").into()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub Uuid);

impl From<Key> for Value {
    fn from(key: Key) -> Self {
        key.0.into()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Key {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Cents(pub i64);

/// Has no SQL value.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp;

#[derive(Clone, Debug)]
pub struct Meta {
    pub r#type: i32,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub id: i64,
    pub org: Option<String>,
    pub team: Option<Key>,
    pub owner: i64,
    pub helper: Option<i64>,
    pub rank: Option<i64>,
    pub size: u64,
    pub price: Cents,
    pub score: f64,
    pub ratio: Option<f32>,
    pub name: String,
    pub note: Option<String>,
    pub locked: bool,
    pub checked: Option<bool>,
    pub status: Status,
    pub level: Option<Level>,
    pub mood: Mood,
    pub key: Uuid,
    pub deleted: Option<Stamp>,
    pub meta: Meta,
}

#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub org: Option<String>,
    pub roles: Vec<&'static str>,
    pub staff: Vec<&'static str>,
    pub plans: Vec<&'static str>,
    pub rank: Option<i64>,
    pub size: u64,
    pub score: f64,
    pub name: String,
    pub note: Option<String>,
    pub status: Status,
    pub key: Uuid,
    pub numbers: Vec<i64>,
    pub ranks: Vec<Option<i64>>,
    pub sizes: Vec<u64>,
    pub names: Vec<String>,
    pub teams: HashSet<Key>,
}

pub const ORGS: &[&str] = &["acme", "ACME", "globex"];
const TEXTS: &[&str] =
    &["", "a", "A", "ab", "aB", "B", "b", "a%", "a_", "é", "aé", "a ", "'; --", "\\", "1", "01"];
const FLOATS: &[f64] = &[-0.0, 0.0, 0.1, 0.5, -2.5, f64::INFINITY, f64::NEG_INFINITY];

pub fn pick<T: Clone>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.usize(..values.len())].clone()
}

pub fn maybe<T>(rng: &mut Rng, draw: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..4) > 0).then(|| draw(rng))
}

pub fn several<T, C: FromIterator<T>>(rng: &mut Rng, mut draw: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..4)).map(|_| draw(rng)).collect()
}

pub fn key(rng: &mut Rng) -> Key {
    Key(Uuid::from_u128(pick(rng, &[0, 0xab, u128::MAX])))
}

fn number(rng: &mut Rng) -> i64 {
    rng.i64(-1..4)
}

fn status(rng: &mut Rng) -> Status {
    pick(rng, &[Status::Draft, Status::Open, Status::Closed])
}

/// Only Postgres can store NaN, and only SQLite a NUL.
pub fn item(rng: &mut Rng, id: i64, postgres: bool) -> Item {
    let float =
        |rng: &mut Rng| if postgres && rng.u8(..6) == 0 { f64::NAN } else { pick(rng, FLOATS) };
    let text = |rng: &mut Rng| {
        if !postgres && rng.u8(..12) == 0 { "a\0b" } else { pick(rng, TEXTS) }.to_owned()
    };
    Item {
        id,
        org: maybe(rng, |rng| pick(rng, ORGS).to_owned()),
        team: maybe(rng, key),
        owner: number(rng),
        helper: maybe(rng, number),
        rank: maybe(rng, number),
        size: pick(rng, &[0, 7, 5_000_000_000, i64::MAX as u64]),
        price: Cents(number(rng)),
        score: float(rng),
        ratio: maybe(rng, |rng| float(rng) as f32),
        name: text(rng),
        note: maybe(rng, text),
        locked: rng.bool(),
        checked: maybe(rng, Rng::bool),
        status: status(rng),
        level: maybe(rng, |rng| pick(rng, &[Level::Low, Level::High])),
        mood: pick(rng, &[Mood::Calm, Mood::Cross]),
        key: key(rng).0,
        deleted: rng.bool().then_some(Stamp),
        meta: Meta { r#type: rng.i32(0..3) },
    }
}

pub fn user(rng: &mut Rng) -> User {
    let text = |rng: &mut Rng| if rng.u8(..6) == 0 { "a\0b" } else { pick(rng, TEXTS) }.to_owned();
    let size = |rng: &mut Rng| pick(rng, &[0, 7, i64::MAX as u64, i64::MAX as u64 + 1, u64::MAX]);
    User {
        id: number(rng),
        org: maybe(rng, |rng| pick(rng, ORGS).to_owned()),
        roles: Vec::new(),
        staff: Vec::new(),
        plans: Vec::new(),
        rank: maybe(rng, number),
        size: size(rng),
        score: if rng.u8(..6) == 0 { f64::NAN } else { pick(rng, FLOATS) },
        name: text(rng),
        note: maybe(rng, text),
        status: status(rng),
        key: key(rng).0,
        numbers: several(rng, number),
        ranks: several(rng, |rng| maybe(rng, number)),
        sizes: several(rng, size),
        names: several(rng, text),
        teams: several(rng, key),
    }
}

/// A panic that prints nothing.
pub fn give_up() -> bool {
    std::panic::resume_unwind(Box::new(()))
}
