//! `all` and `sequential`.

use permdock_approvals::Request;

use crate::workflow::policy::*;
use crate::workflow::world::{World, answer, asked, outcome};

on_every_store!(
    a_sequence_opens_stage_by_stage,
    a_signature_never_moves_to_a_stage_that_opened_later,
    one_person_never_completes_two_stages,
    stages_merge_across_approvals,
    each_escalation_widens_its_own_stages,
    opening_a_stage_does_not_strand_another_sequence,
    random_signers_are_seated,
);

async fn a_sequence_opens_stage_by_stage(world: World) {
    let request = asked(world.enforce(&alice(), claim::Chain, &claim(1)).await);
    let (bob, lena) = (finance("bob"), person("lena", &["legal"]));
    assert_eq!(world.sign(&bob, &request).await, "NotYet");
    assert_eq!(answer(world.reject(&bob, request.id, None).await), "NotYet");
    assert_eq!(world.inbox(&bob).await, []);
    assert_eq!(world.sign(&person("max", &["manager"]), &request).await, "pending");
    assert_eq!(world.inbox(&bob).await, [request.id]);
    assert_eq!(world.sign(&bob, &request).await, "pending");
    assert_eq!(world.sign(&lena, &request).await, "NotYet");
    assert_eq!(world.sign(&finance("carol"), &request).await, "pending");
    assert_eq!(world.sign(&lena, &request).await, "approved");
    let seats: Vec<_> = world.reread(&request).await.approvals.iter().map(|s| s.stage).collect();
    assert_eq!(seats, [0, 1, 1, 2].map(Some));
    assert_eq!(
        outcome(world.resume(&alice(), claim::Chain, &claim(1), request.token).await),
        "runs"
    );
}

async fn a_signature_never_moves_to_a_stage_that_opened_later(world: World) {
    let request = asked(world.enforce(&alice(), claim::Merged, &claim(1)).await);
    assert_eq!(world.sign(&person("mia", &["manager", "finance"]), &request).await, "pending");
    assert_eq!(world.sign(&person("max", &["manager"]), &request).await, "NotEligible");
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    assert_eq!(world.sign(&person("meg", &["manager", "finance"]), &request).await, "approved");
    let seats: Vec<_> = world.reread(&request).await.approvals.iter().map(|s| s.stage).collect();
    assert_eq!(seats, [0, 1, 1].map(Some));
}

async fn one_person_never_completes_two_stages(world: World) {
    let request = asked(world.enforce(&alice(), claim::Twice, &claim(1)).await);
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    assert_eq!(world.sign(&finance("bob"), &request).await, "Repeated");
    assert_eq!(world.sign(&finance("carol"), &request).await, "approved");
}

async fn stages_merge_across_approvals(world: World) {
    let request = asked(world.enforce(&alice(), claim::Merged, &claim(1)).await);
    let terms = request.approvers.to_string();
    assert_eq!(terms, "1 approval from manager, then 2 approvals from finance");
    assert_eq!(request.expires_at.duration_since(request.created_at).as_mins(), 20);
    assert_eq!(world.sign(&finance("bob"), &request).await, "NotYet");
}

async fn each_escalation_widens_its_own_stages(world: World) {
    let request = asked(world.enforce(&alice(), claim::Escalated, &claim(1)).await);
    let (lena, dana) = (person("lena", &["legal"]), person("dana", &["cfo"]));
    assert_eq!(world.sign(&lena, &request).await, "NotYet");
    world.clock.advance("5m");
    assert_eq!(world.sign(&lena, &request).await, "pending");
    assert_eq!(world.sign(&person("leo", &["legal"]), &request).await, "NotEligible");
    assert_eq!(world.sign(&dana, &request).await, "NotYet");
    world.clock.advance("15m");
    assert_eq!(world.sign(&dana, &request).await, "approved");
}

async fn opening_a_stage_does_not_strand_another_sequence(world: World) {
    let people = [vec!["legal", "manager"], vec!["cfo"], vec!["finance"], vec!["legal"]];
    assert!(play(&world, Shape::Chains, 1, &people).await);
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Board,
    Chain,
    Chains,
}

type Roles = Vec<&'static str>;

impl Shape {
    fn seats(self) -> [&'static str; 4] {
        match self {
            Self::Board | Self::Chain => ["manager", "finance", "finance", "legal"],
            Self::Chains => ["finance", "legal", "manager", "cfo"],
        }
    }

    /// The seats to fill before this role's stage opens.
    fn before(self, role: &str) -> &'static [&'static str] {
        match (self, role) {
            (Self::Chain, "finance") | (Self::Chains, "cfo") => &["manager"],
            (Self::Chain, "legal") => &["manager", "finance", "finance"],
            (Self::Chains, "legal") => &["finance"],
            _ => &[],
        }
    }

    /// The roles whose bits are set.
    fn roles(self, bits: usize) -> Roles {
        let mut roles = self.seats().to_vec();
        roles.dedup();
        (0..roles.len()).filter(|at| bits >> at & 1 == 1).map(|at| roles[at]).collect()
    }

    async fn ask(self, world: &World, id: u32) -> Request {
        asked(match self {
            Self::Board => world.enforce(&alice(), claim::Board, &claim(id)).await,
            Self::Chain => world.enforce(&alice(), claim::Chain, &claim(id)).await,
            Self::Chains => world.enforce(&alice(), claim::Chains, &claim(id)).await,
        })
    }
}

/// Tries every assignment of different people to the seats.
fn can_fill(seats: &[&str], people: &[Roles]) -> bool {
    let Some((seat, rest)) = seats.split_first() else { return true };
    (0..people.len()).any(|at| {
        people[at].contains(seat) && can_fill(rest, &[&people[..at], &people[at + 1..]].concat())
    })
}

/// Those of the roles whose stage is open, going by the seats that the request shows.
fn open_roles(request: &Request, roles: &Roles) -> Roles {
    let stages = &request.approvers.stages;
    let is_full = |&stage: &usize| {
        let seated = request.approvals.iter().filter(|signature| signature.stage == Some(stage));
        seated.count() == stages[stage].quorum as usize
    };
    let is_open = |role: &&str| {
        stages.iter().any(|stage| stage.by[0].roles == [*role] && stage.after.iter().all(is_full))
    };
    roles.iter().copied().filter(is_open).collect()
}

/// The people sign in this order, and whoever is refused comes back after the others.
async fn play(world: &World, shape: Shape, id: u32, people: &[Roles]) -> bool {
    let mut request = shape.ask(world, id).await;
    let (mut waiting, mut signed) = ((0..people.len()).collect::<Vec<_>>(), Vec::new());
    loop {
        let mut refused = Vec::new();
        for &at in &waiting {
            let result = world.sign(&person(&format!("p{at}"), &people[at]), &request).await;
            if result == "NotYet" || result == "NotEligible" {
                refused.push(at);
                continue;
            }
            let roles = open_roles(&request, &people[at]);
            let has_turn = roles.iter().all(|role| can_fill(shape.before(role), &signed));
            assert!(has_turn && !roles.is_empty(), "{shape:?} opened early for {at} of {people:?}");
            signed.push(roles);
            request = world.reread(&request).await;
            let complete = can_fill(&shape.seats(), &signed);
            assert_eq!(result, if complete { "approved" } else { "pending" }, "{people:?}");
            if complete {
                return true;
            }
        }
        if refused == waiting {
            signed.extend(refused.iter().map(|&at| open_roles(&request, &people[at])));
            assert!(!can_fill(&shape.seats(), &signed), "{shape:?} stranded {people:?}");
            return false;
        }
        waiting = refused;
    }
}

#[tokio::test]
async fn any_four_people_in_any_order_approve_exactly_when_they_can_fill_the_seats() {
    for shape in [Shape::Board, Shape::Chain] {
        let mut approved = 0;
        for case in 0..7_usize.pow(4) {
            let people = [1, 7, 49, 343].map(|place| shape.roles(case / place % 7 + 1));
            approved += usize::from(play(&World::in_memory(), shape, 1, &people).await);
        }
        assert!((500..2_401).contains(&approved), "{approved}");
    }
}

async fn play_random(world: &World, seed: u32) {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let shape = [Shape::Board, Shape::Chain, Shape::Chains, Shape::Chains][seed as usize % 4];
    let people: Vec<_> = (0..random.usize(4..7))
        .map(|_| shape.roles(1 << random.usize(..4) | 1 << random.usize(..4)))
        .collect();
    play(world, shape, seed, &people).await;
}

async fn random_signers_are_seated(world: World) {
    for seed in 0..24 {
        play_random(&world, seed).await;
    }
}

#[tokio::test]
async fn spare_signers_strand_nobody() {
    for seed in 0..1_500 {
        play_random(&World::in_memory(), seed).await;
    }
}
