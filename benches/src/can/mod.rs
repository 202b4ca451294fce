//! `can` and `decide` beside a hand-written match and three policy engines.

mod casbin;
mod cedar;
mod engine;
mod native;
mod regorus;
mod workload;

use self::casbin::Casbin;
use self::cedar::Cedar;
use self::engine::{Engine, Facts, Id, Peer};
use self::native::Native;
use self::regorus::Regorus;
use self::workload::{Case, REPLAY, Replay};
use crate::report::{Target, ratio, time};
use crate::timing::race;
use crate::{Result, chart};

macro_rules! section {
    ($name:ident, $ids:literal, $id:ty, $from_number:expr) => {
        pub mod $name {
            use super::Native;

            super::native::native!($id);

            pub fn run() -> crate::Result {
                let (cases, answers, native) = measure($from_number);
                super::compare($ids, &cases, Role::name, &answers, &native)
            }
        }
    };
}

section!(integer, "Integer ids", u64, |number| number);
section!(string, "String ids", String, |number| format!("id_{number:016}"));
section!(uuid, "UUIDs", ::uuid::Uuid, |number| {
    ::uuid::Uuid::from_u128(fastrand::Rng::with_seed(number).u128(..))
});

fn compare<I: Id, Role: Copy>(
    ids: &'static str,
    cases: &[Case<I, Role>],
    role_name: fn(Role) -> &'static str,
    answers: &[bool],
    native: &Native,
) -> Result {
    let facts: Vec<_> = cases.iter().map(|case| Facts::of(case, role_name)).collect();
    let casbin = Peer::agreeing(Casbin::new()?, &facts, answers)?;
    let regorus = Peer::agreeing(Regorus::new()?, &facts, answers)?;
    let cedar = Peer::agreeing(Cedar::new()?, &facts, answers)?;

    let replay = Replay::seeded();
    let times = race(
        REPLAY,
        [
            &mut || casbin.prebuilt(&replay),
            &mut || regorus.prebuilt(&replay),
            &mut || cedar.prebuilt(&replay),
            &mut || casbin.built(&replay, &facts),
            &mut || regorus.built(&replay, &facts),
            &mut || cedar.built(&replay, &facts),
        ],
    );
    let (prebuilt, built) = times.split_at(3);
    let names = [Casbin::NAME, Regorus::NAME, Cedar::NAME];

    time("hand-written match", native.by_hand);
    time("can", native.can);
    time("decide, nothing read", native.decide);
    time("can, subject built per request", native.can_built);
    for (name, (&prebuilt, &built)) in names.iter().zip(prebuilt.iter().zip(built)) {
        time(name, prebuilt);
        time(&format!("{name}, input built per request"), built);
    }
    let ours = [("hand-written match", native.by_hand), ("PermDock can", native.can)];
    chart::add(ids, ours.into_iter().chain(names.into_iter().zip(prebuilt.iter().copied())));
    let fastest = |times: &[f64]| times.iter().copied().fold(f64::INFINITY, f64::min);
    ratio("can / hand-written", native.can / native.by_hand, Target::AtMost(1.5));
    ratio("decide / hand-written", native.decide / native.by_hand, Target::AtMost(3.0));
    ratio("fastest engine / hand-written", fastest(prebuilt) / native.by_hand, None);
    ratio("fastest engine / can", fastest(prebuilt) / native.can, Target::AtLeast(100.0));
    ratio(
        "fastest engine / can, built per request",
        fastest(built) / native.can_built,
        Target::AtLeast(30.0),
    );
    Ok(())
}
