//! Conditions that no filter can use still compile, and decide as they did.

use std::collections::HashMap;
use std::time::Duration;

use permdock_core::prelude::*;

#[derive(Default)]
enum Setting<T> {
    #[default]
    Inherit,
    #[allow(dead_code)]
    Set(T),
}

#[derive(Default)]
struct Flags(u8);

impl Flags {
    fn contains(&self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Default)]
#[repr(C, packed)]
struct Packed(u8, u64);

#[derive(Default)]
struct User {
    id: u128,
    name: String,
    limit: Option<u64>,
    grants: HashMap<String, u8>,
    flags: Flags,
}

#[derive(Default)]
struct Odd {
    id: u128,
    name: String,
    size: u64,
    tags: Vec<String>,
    age: Duration,
    nested: Option<Option<u64>>,
    setting: Setting<bool>,
    flags: Flags,
    pair: (u8, u8),
    packed: Packed,
}

macro_rules! leave {
    () => {
        return true
    };
}

define_permissions! {
    principal: User { id: id },
    odd: Odd { id: id, actions: [Read], relations: [Same = row.id] },
}

#[policy]
#[allow(
    clippy::needless_return,
    clippy::manual_pattern_char_comparison,
    clippy::diverging_sub_expression
)]
fn rules() {
    allow(odd::Read).to(relation(odd::Same)).when(|odd, _| odd.tags == Vec::<String>::new());
    deny(odd::Read).when(|odd, user| {
        odd.id > user.id || odd.id == 170_141_183_460_469_231_731_687_303_715_884_105_728
    });
    deny(odd::Read).when(|odd, _| {
        odd.tags.contains(&"secret".into())
            || odd.age > Duration::ZERO
            || odd.pair > Default::default()
    });
    deny(odd::Read).when(|odd, _| {
        odd.name.contains(|letter: char| letter.is_numeric()) || odd.name.contains(['x', 'y'])
    });
    deny(odd::Read)
        .when(|odd, _| odd.nested == Some(None) || matches!(odd.nested, Some(Some(5_000_000_000))));
    deny(odd::Read)
        .when(|odd, _| !matches!(odd.setting, Setting::Inherit) || matches!(odd.pair, (1, _)));
    deny(odd::Read).when(|odd, user| {
        !odd.flags.contains(Default::default()) || !user.flags.contains(Flags(odd.pair.0))
    });
    deny(odd::Read).when(|odd, user| {
        user.grants.contains_key(&odd.name) || odd.size > user.name.parse().unwrap_or(9)
    });
    deny(odd::Read).when(|odd, user| {
        user.name
            .split(',')
            .map(|part| part.len() as u64 + 1)
            .collect::<Vec<_>>()
            .contains(&odd.size)
    });
    deny(odd::Read)
        .when(|odd, user| if let Some(limit) = user.limit { odd.size > limit } else { false });
    deny(odd::Read).when(|odd, user| user.name.parse().ok().is_some_and(|size| odd.size > size));
    deny(odd::Read).when(|odd, user| user.limit.is_some_and(|odd| odd > 1) && odd.size > 1);
    #[allow(non_snake_case)]
    deny(odd::Read).when(|odd, _| matches!(odd.nested, Some(INNER) if INNER.is_none()));
    deny(odd::Read).when(|odd, user| {
        matches!(odd.packed.1, 1) || user.limit == Some(1) && odd.packed.1 == odd.size
    });
    deny(odd::Read).when(|Odd { size, .. }, _| *size == 3);
    deny(odd::Read).when(|odd: &Odd, _| odd.size == 4 && { return true });
    deny(odd::Read).when(|odd, _| odd.size == 5 && leave!());
    deny(odd::Read).when(|odd, _| matches!(odd.size, size if size == 6) || odd.name[..] == *"no");
}

#[test]
fn they_still_decide() {
    let subject = Subject::new(User::default());
    let can = |size| subject.can(odd::Read, &Odd { size, ..Odd::default() });
    assert_eq!(
        [0, 1, 2, 3, 4, 5, 6, 10].map(can),
        [true, false, true, false, false, false, false, false]
    );
}
