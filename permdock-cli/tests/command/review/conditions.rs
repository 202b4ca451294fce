use crate::review::support::{diff, may_widen_either_way, says, widens};

macro_rules! allow {
    ($($condition:tt)*) => { catalog! { allow(bill::Pay).to(Role::Clerk).when($($condition)*); } };
}

mod low {
    pub const LIMIT: i64 = 100;
}

mod high {
    pub const LIMIT: i64 = 500;
}

#[test]
fn conjuncts_disjuncts_and_thresholds() {
    let small = allow!(|bill, _| bill.amount < 100);
    widens(&allow!(|bill, _| !bill.locked && bill.amount < 100), &small, "before, when");
    widens(&small, &allow!(|bill, user| bill.amount < 100 || bill.author == user.id), "||");
    widens(&small, &allow!(|bill, _| bill.amount <= 100), "<= 100");
    widens(&allow!(|bill, _| -5 > bill.amount), &small, "-5 > bill.amount");
    may_widen_either_way(&small, &allow!(|bill, _| bill.amount > 100));
    says(
        &small,
        &allow!(|bill, _| bill.is_odd()),
        "uncompared bill.pay: `clerk` now has access when",
    );
}

#[test]
fn the_same_condition_in_other_words() {
    let changes = diff(
        &allow!(|bill, user| bill.amount < 100 && bill.author == user.id),
        &allow!(|b, me| !(me.id != b.author || b.amount > 99)),
    );
    assert_eq!(changes, ["neutral bill.pay: its rules are written differently"]);
    // The same words, with the parameters swapped.
    may_widen_either_way(&allow!(|a, b| a.id > b.org), &allow!(|b, a| a.id > b.org));
    may_widen_either_way(
        &allow!(|a, b| format!("{a}", a = b.id) == a.note),
        &allow!(|a, b| format!("{a}", a = b.org) == a.note),
    );
}

#[test]
fn the_value_of_a_const_is_compared() {
    macro_rules! under {
        ($module:ident: $($rules:tt)*) => { catalog_of! { use super::$module::LIMIT; bills! { $($rules)* } } };
    }
    widens(
        &under!(low: allow(bill::Pay).to(Role::Clerk); ask(bill::Pay).when(|bill, _| bill.amount > LIMIT).approval(human());),
        &under!(high: allow(bill::Pay).to(Role::Clerk); ask(bill::Pay).when(|bill, _| bill.amount > LIMIT).approval(human());),
        "where `LIMIT = 500`; before, when",
    );
    may_widen_either_way(
        &under!(low: allow(bill::Pay).to(Role::Clerk).when(|bill, _| bill.amount % LIMIT == 0);),
        &under!(high: allow(bill::Pay).to(Role::Clerk).when(|bill, _| bill.amount % LIMIT == 0);),
    );
}

#[test]
fn what_fails_closed_is_not_plain_logic() {
    // The call that was dropped can panic, and the allow then did not match.
    let locked = allow!(|bill, _| bill.locked);
    may_widen_either_way(&allow!(|bill, _| bill.is_odd() || bill.locked), &locked);
    widens(&locked, &allow!(|bill, _| bill.locked || bill.is_odd()), "is_odd");

    // A deny that reads the user matches every anonymous caller.
    may_widen_either_way(
        &catalog! {
            allow(bill::Pay).to(anyone());
            deny(bill::Pay).when(|bill, user| bill.locked && user.id == 1);
        },
        &catalog! {
            allow(bill::Pay).to(anyone());
            deny(bill::Pay).when(|bill, _| bill.locked);
        },
    );
}
