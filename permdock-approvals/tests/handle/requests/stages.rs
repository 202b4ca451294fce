//! A request that needs two from finance and one from legal.

use permdock_approvals::{Paging, Request};

use crate::requests::policy::Role::{Finance, Legal};
use crate::requests::policy::*;
use crate::requests::world::{World, asked};

on_every_store!(
    a_full_stage_takes_no_more_signatures,
    one_person_fills_one_seat,
    the_order_of_signing_does_not_matter,
);

async fn staged(world: &World, id: u32) -> Request {
    asked(world.enforce(&alice(), bill::Staged, &Bill { id, ..bill() }).await)
}

async fn a_full_stage_takes_no_more_signatures(world: World) {
    let request = staged(&world, 1).await;
    assert_eq!(world.sign(&finance("bob"), &request).await, "pending");
    assert_eq!(world.sign(&finance("carol"), &request).await, "pending");
    assert_eq!(world.sign(&finance("dave"), &request).await, "approver-not-eligible");
    assert!(world.pending(&finance("dave"), Paging::default()).await.unwrap().items.is_empty());
    assert_eq!(world.sign(&person("lena", &[Legal]), &request).await, "approved");
}

async fn one_person_fills_one_seat(world: World) {
    let (request, both) = (staged(&world, 1).await, |id| person(id, &[Finance, Legal]));
    assert_eq!(world.sign(&both("bob"), &request).await, "pending");
    assert_eq!(world.sign(&both("bob"), &request).await, "repeated");
    assert_eq!(world.sign(&both("carol"), &request).await, "pending");
    assert_eq!(world.sign(&both("dave"), &request).await, "approved");
}

async fn the_order_of_signing_does_not_matter(world: World) {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut id = 0;
    for (third, stage_of_both) in [(Finance, "legal"), (Legal, "finance")] {
        let signers = [person("both", &[Finance, Legal]), finance("bob"), person("eve", &[third])];
        for order in orders {
            id += 1;
            let request = staged(&world, id).await;
            for (signer, expected) in order.into_iter().zip(["pending", "pending", "approved"]) {
                assert_eq!(world.sign(&signers[signer], &request).await, expected, "{order:?}");
            }
            let Request { approvals, approvers, .. } = staged(&world, id).await;
            let seat = approvals.iter().find(|signature| signature.by == "both").unwrap().stage;
            assert_eq!(approvers.stages[seat.unwrap()].by[0].roles, [stage_of_both]);
        }
    }
}
