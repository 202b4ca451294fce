//! The `main.rs` of the generated crate. Each line that it prints is a call and its nanoseconds.

mod crowded;
mod large;
mod small;
mod timing;
mod workload;

use std::hint::black_box;
use std::time::SystemTime;

use permdock_core::Check;

macro_rules! inputs {
    ($policy:ident) => {{
        use $policy::{Role, Subject};
        let cases = workload::cases(|id| id, [Role::Viewer, Role::Editor, Role::Admin]);
        cases.into_iter().map(|case| (Subject::new(case.user), case.post)).collect::<Vec<_>>()
    }};
}

fn main() {
    let (few, many) = (inputs!(small), inputs!(large));
    for (few, many) in few.iter().zip(&many) {
        assert_eq!(few.0.can(small::Timed, &few.1), many.0.can(large::Timed, &many.1));
    }
    let (replay, now) = (workload::Replay::seeded(), SystemTime::now());

    // Times `$call` in both policies.
    macro_rules! compare {
        ($label:literal, |$subject:ident, $permission:ident, $post:ident| $call:expr) => {
            let [small, large] = timing::race(workload::REPLAY, [
                &mut || replay.run(&few, |($subject, $post)| { let $permission = small::Timed; $call }),
                &mut || replay.run(&many, |($subject, $post)| { let $permission = large::Timed; $call }),
            ]);
            println!("{}\t{small}\t{large}", $label);
        };
    }
    compare!("can", |who, timed, post| who.can(timed, post));
    compare!("decide", |who, timed, post| kept(who.decide(timed, post)));
    compare!("explain", |who, timed, post| kept(who.explain(timed, post)));
    compare!("simulate", |who, timed, post| kept(who.simulate(&[Check::new(timed, post)], now)));
    one_permission();
}

fn kept<T>(value: T) -> bool {
    black_box(&value);
    true
}

fn one_permission() {
    use crowded::{Role, Row, Subject, User, thing0::Release};

    const CALLS: usize = 5_000;
    let mut random = fastrand::Rng::with_seed(3);
    let mut case = |id| {
        let roles = vec![[Role::R2, Role::R9, Role::R14, Role::R19][random.usize(..4)]];
        let amount = random.u64(..200);
        let row = Row { id, org: 1, revision: 1, author: 1, amount, locked: false };
        (Subject::new(User { id, org: 1, roles }), row)
    };
    let cases: Vec<_> = (0..CALLS as u64).map(&mut case).collect();
    let times = timing::race(
        CALLS,
        [
            &mut || cases.iter().for_each(|(who, row)| _ = kept(who.can(Release, row))),
            &mut || cases.iter().for_each(|(who, row)| _ = kept(who.decide(Release, row))),
            &mut || cases.iter().for_each(|(who, row)| _ = kept(who.explain(Release, row))),
        ],
    );
    for (label, time) in ["can", "decide", "explain"].iter().zip(times) {
        println!("{label}\t{time}");
    }
}
