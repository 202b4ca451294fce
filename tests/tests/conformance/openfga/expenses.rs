//! Managers, to any height, approve their people's expense reports.

use permdock_core::prelude::*;

use super::{Entity, run};

define_permissions! {
    principal: Entity { id: id },
    employee: Entity {
        id: id,
        actions: [CanManage],
        links: [manager: employee],
        relations: [Manager, Superior = Manager | manager.Superior],
    },
    report: Entity {
        id: id,
        actions: [Approver],
        links: [submitter: employee],
        relations: [Reviewer = submitter.Superior],
    },
}

#[policy]
fn expenses() {
    allow(employee::CanManage).to(relation(employee::Superior));
    allow(report::Approver).to(relation(report::Reviewer));
}

#[tokio::test]
#[ignore = "needs the data in PERMDOCK_CONFORMANCE_DIR"]
async fn every_check_holds() {
    assert_eq!(run::<All>("expenses").await, 3);
}
