//! Each form of condition, as an allow and as a deny.

use fastrand::Rng;
use permdock_core::prelude::*;
use permdock_core::sql_filter;
use sea_query::Condition;
use uuid::Uuid;

use crate::model::Status::Closed;
use crate::model::{Item, Key, Level, Mood, Status, User, give_up, user};
use crate::table::Table;

const LIMIT: i64 = 2;
const OPEN: &[Status] = &[Status::Draft, Status::Open];

struct Case {
    name: &'static str,
    condition: fn(&Subject, &Table) -> Condition,
    can: fn(&Subject, &Item) -> bool,
}

macro_rules! conditions {
    ($($name:ident($($when:tt)*))*) => {
        define_permissions! {
            principal: User { id: id, roles: roles },
            roles: [Allowed, Denied],
            context: i64,
            item: Item { id: id, actions: [$($name),*] },
        }

        #[policy]
        #[allow(clippy::nonminimal_bool, clippy::neg_cmp_op_on_partial_ord, clippy::partialeq_to_none)]
        #[allow(clippy::manual_contains, clippy::op_ref)]
        fn rules() {
            allow(item::All).to(Role::Denied);
            $(
                allow(item::$name).to(Role::Allowed).when($($when)*);
                deny(item::$name).to(Role::Denied).when($($when)*);
            )*
        }

        const CASES: &[Case] = &[$(Case {
            name: stringify!($name),
            condition: |subject, table| {
                sql_filter!(item::$name, "i", { owner: "owner_id" }).condition(subject, table.dialect).unwrap()
            },
            can: |subject, row| subject.can(item::$name, row),
        }),*];
    };
}

conditions! {
    Equal(|r, u| r.owner == u.id)
    Logic(|r, u| !(r.locked || r.owner != u.id && LIMIT > r.owner) || r.meta.r#type == 1)
    Inferred(|r, _| r.size >= 5_000_000_000 && r.owner < 2_i8.into() || r.rank == Default::default())
    Newtype(|r, u| r.price.0 <= u.id)
    OptionEqual(|r, u| r.rank == u.rank)
    OptionUnequal(|r, u| r.helper != Some(u.id) && r.checked != Some(true))
    OptionBelow(|r, u| r.rank < u.rank)
    OptionAtMost(|r, u| r.rank <= u.rank)
    OptionAbove(|r, u| r.rank > u.rank)
    OptionAtLeast(|r, u| r.rank >= u.rank)
    Wrapped(|r, u| u.rank == Some(r.owner) || u.rank > Some(r.owner))
    Columns(|r, _| r.rank == r.helper || r.note.as_deref() == Some(&r.name))
    ColumnsBelow(|r, _| r.rank < r.helper)
    ColumnsAtLeast(|r, _| r.rank >= r.helper && r.note.as_ref() >= Some(&r.name))
    Presence(|r, _| r.deleted.is_none() && r.rank.is_some() || r.deleted != None && None == r.note)
    SomeAnd(|r, u| r.rank.is_some_and(|rank| rank > u.id && !r.locked))
    NoneOr(|r, u| r.note.as_deref().is_none_or(|note| note == u.name || note.starts_with('a')))
    UserSomeAnd(|r, u| u.rank.is_some_and(|rank| r.owner == rank || rank == 0))
    UserNoneOr(|r, u| u.note.as_ref().is_none_or(|note| *note == r.name))
    Coerced(|r, u| r.note.as_deref() == Some(&u.name) || u.note.as_deref() == Some(&r.name))
    Text(|r, u| r.name == u.name || r.name == "aB" || r.name.as_str() == u.name.to_uppercase().as_str())
    TextBelow(|r, u| r.name < u.name)
    TextAtLeast(|r, u| r.note >= u.note)
    TextContains(|r, u| r.name.contains(&u.name))
    TextStarts(|r, u| r.name.starts_with(u.name.as_str()))
    TextEnds(|r, u| r.name.ends_with(&u.name))
    TextWithin(|r, u| u.name.contains(&r.name))
    TextEmpty(|r, _| r.name.is_empty())
    Huge(|r, u| r.size == u.size || u.sizes.contains(&r.size))
    HugeBelow(|r, u| r.size < u.size)
    HugeAtLeast(|r, u| r.size >= u.size)
    FloatEqual(|r, u| r.score == u.score || r.ratio == Some(0.1))
    FloatAbove(|r, u| r.score > u.score)
    FloatNotAtMost(|r, u| !(r.score <= u.score))
    FloatOption(|r, u| r.ratio >= Some(u.score as f32) || r.ratio < Some(u.score as f32) && r.locked)
    Enums(|r, u| r.status == u.status || r.level == Some(Level::High) && r.mood != Mood::Calm)
    Uuids(|r, u| r.key == u.key || r.team == Some(Key(u.key)))
    Variants(|r, _| matches!(r.status, Status::Draft | Closed) && matches!(&r.mood, Mood::Calm))
    Ranges(|r, _| matches!(r.owner, 4.. | 1..LIMIT | ..=-1) && !matches!(r.size, 1..=5_000_000_000))
    Options(|r, u| matches!(r.rank, None | Some(-1 | 2..=3) if r.owner != u.id) || matches!(r.level, Some(Level::Low)))
    Patterns(|r, _| matches!(r.note.as_deref(), Some("a" | "B")) || matches!(r.ratio, Some(0.1..0.5)))
    Numbers(|r, u| u.numbers.contains(&r.owner))
    Ranks(|r, u| u.ranks.contains(&r.rank))
    Names(|r, u| u.names.contains(&r.name))
    Teams(|r, u| r.team.is_some_and(|team| u.teams.contains(&team)))
    AnyName(|r, u| u.names.iter().any(|name| Some(name) == r.note.as_ref()))
    Literals(|r, u| [0, 5_000_000_000].contains(&r.size) && OPEN.contains(&r.status) || ["A", &u.name].contains(&r.name.as_str()))
    Parsed(|r, u| u.names.iter().map(|name| name.parse().unwrap_or_default()).collect::<Vec<_>>().contains(&r.owner))
    Between(|r, u| (0..u.id).contains(&r.owner) || (0.1..=u.score).contains(&r.score) || (Some(3)..).contains(&r.rank))
    Choice(|r, u| if r.locked { r.owner == u.id } else if u.id > 1 { true } else { r.rank.is_none() })
    RowFree(|r, u| u.names.iter().map(String::len).sum::<usize>() > 2 || r.locked)
    Context(|r, _, _, limit| r.locked || r.owner < *limit)
    PanicAfterAnd(|r, u| r.locked && (u.id > 0 || give_up()))
    PanicAfterOr(|r, u| !(r.rank > u.rank || give_up() || r.locked) || r.owner == 1)
    PanicInValue(|r, u| r.locked || r.checked == Some(u.id > 0 || give_up()))
    PanicInChoice(|r, _| if r.locked && give_up() { r.owner == 1 } else { r.owner == 2 })
}

fn as_both(user: &User) -> [Subject; 2] {
    ["allowed", "denied"].map(|role| Subject::new(User { roles: vec![role], ..user.clone() }))
}

pub async fn every_condition_agrees_under_an_allow_and_a_deny(table: &Table) {
    for Case { name, condition, can } in CASES {
        let mut told_apart = false;
        for seed in 0..30 {
            let user = user(&mut Rng::with_seed(seed));
            for subject in as_both(&user) {
                let subject = if seed % 3 > 0 { subject.with_context(user.id) } else { subject };
                let case = (name, subject.principal());
                told_apart |=
                    table.agrees(condition(&subject, table), |row| can(&subject, row), case).await;
            }
        }
        assert!(told_apart, "{name} selects all rows or none");
    }
}

pub async fn lists_longer_than_a_statement_can_bind_agree(table: &Table) {
    let user = User {
        numbers: (2..70_000).collect(),
        ranks: [None].into_iter().chain((2..70_000).map(Some)).collect(),
        names: ["a", "\\", "a\0b", "é"]
            .map(String::from)
            .into_iter()
            .chain((1..70_000).map(|n| n.to_string()))
            .collect(),
        teams: (1..70_000).map(|n| Key(Uuid::from_u128(n))).collect(),
        ..user(&mut Rng::with_seed(0))
    };
    let subjects = as_both(&user);
    for Case { name, condition, can } in CASES {
        for subject in
            subjects.iter().filter(|_| ["Numbers", "Ranks", "Names", "Teams"].contains(name))
        {
            assert!(table.agrees(condition(subject, table), |row| can(subject, row), name).await);
        }
    }
}
