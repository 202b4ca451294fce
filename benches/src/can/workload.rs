//! Seeded requests about posts, and the order in which they are replayed.

use std::hint::black_box;

/// Few enough that every engine's prebuilt inputs stay in the cache.
pub const CASES: usize = 1_024;
/// Too long for the branch predictor to learn, which would flatter native code.
pub const REPLAY: usize = 262_144;

/// The same replay on every run, as positions in the list of cases.
pub struct Replay(Vec<u16>);

impl Replay {
    pub fn seeded() -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        Self((0..REPLAY).map(|_| random.u16(..CASES as u16)).collect())
    }

    /// Kept out of line, so that each contender gets a loop of its own.
    #[inline(never)]
    pub fn run<T>(&self, inputs: &[T], mut decide: impl FnMut(&T) -> bool) {
        for &case in &self.0 {
            black_box(decide(black_box(&inputs[usize::from(case)])));
        }
    }
}

#[derive(Clone)]
pub struct User<Id, Role> {
    pub id: Id,
    pub org: Id,
    pub role: Role,
}

#[derive(Clone)]
pub struct Post<Id> {
    pub id: Id,
    pub org: Id,
    pub author: Id,
    pub locked: bool,
}

#[derive(Clone, Copy)]
pub enum Action {
    Read,
    Update,
    Delete,
}

pub struct Case<Id, Role> {
    pub user: User<Id, Role>,
    pub action: Action,
    pub post: Post<Id>,
}

/// Three posts in four are in the user's tenant, half of those are their own, one in five is locked.
pub fn cases<Id, Role: Copy>(id: fn(u64) -> Id, roles: [Role; 3]) -> Vec<Case<Id, Role>> {
    let mut random = fastrand::Rng::with_seed(1);
    let case = |post| {
        let (user, org) = (random.u64(1_000..2_000), random.u64(10..50));
        let (same_org, own) = (random.u8(..4) > 0, random.bool());
        Case {
            user: User { id: id(user), org: id(org), role: roles[random.usize(..3)] },
            action: [Action::Read, Action::Update, Action::Delete][random.usize(..3)],
            post: Post {
                id: id(10_000 + post),
                org: id(if same_org { org } else { org + 1 }),
                author: id(if same_org && own { user } else { user + 1 }),
                locked: random.u8(..5) == 0,
            },
        }
    };
    (0..CASES as u64).map(case).collect()
}
