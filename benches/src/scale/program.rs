//! The `main.rs` of the generated crate. It prints nanoseconds per `can` for the two policies.

mod large;
mod small;
mod timing;
mod workload;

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
    let replay = workload::Replay::seeded();
    let [small, large] = timing::race(
        workload::REPLAY,
        [
            &mut || replay.run(&few, |(subject, post)| subject.can(small::Timed, post)),
            &mut || replay.run(&many, |(subject, post)| subject.can(large::Timed, post)),
        ],
    );
    println!("{small} {large}");
}
