//! Asking for a plan's approvals ahead of its first step.

use permdock_core::{Check, Report};

use crate::workflow::policy::*;
use crate::workflow::world::{World, answer, outcome};

on_every_store!(a_plan_is_signed_at_once_and_resumed_step_by_step);

async fn a_plan_is_signed_at_once_and_resumed_step_by_step(world: World) {
    let (row, foreign) = (claim(1), Claim { org: "globex", ..claim(2) });
    let checks = [
        Check::new(claim::Read, &row),
        Check::new(claim::Pay, &row),
        Check::new(claim::Pay, &foreign),
        Check::new(claim::Chain, &row),
        Check::new(claim::Release, &row),
    ];
    let steps = world.ask_plan(&alice(), &checks).await.unwrap();
    assert!(matches!(steps[2].report, Report::Denied { .. }));
    let requests: Vec<_> = steps.into_iter().filter_map(|step| step.request).collect();
    let places: Vec<_> = requests.iter().map(|request| request.plan.clone().unwrap()).collect();
    assert_eq!(places.iter().map(|place| place.step).collect::<Vec<_>>(), [2, 4, 5]);
    assert!(places.iter().all(|place| place.id == places[0].id));
    let again = world.ask_plan(&alice(), &checks).await.unwrap();
    assert_eq!(again.into_iter().filter_map(|step| step.request).collect::<Vec<_>>(), requests);

    let ids = crate::workflow::world::ids(&requests);
    let results = world.approve_each(&finance("bob"), &ids, None).await.unwrap();
    assert_eq!(
        results.into_iter().map(answer).collect::<Vec<_>>(),
        ["approved", "NotYet", "pending"]
    );
    let token = requests[0].token;
    let other_step = world.resume(&alice(), claim::Release, &row, token).await;
    assert_eq!(outcome(other_step), "approval-mismatch");
    assert_eq!(outcome(world.resume(&alice(), claim::Pay, &row, token).await), "runs");
}
