//! Roles that an organization defines, assigned to users, nested groups and other roles.

use permdock_core::prelude::*;

use super::{Entity, run};

define_permissions! {
    principal: Entity { id: id },
    group: Entity { id: id, relations: [Member] },
    role: Entity { id: id, relations: [Assignee] },
    organization: Entity {
        id: id,
        actions: [CanInviteUser, CanDeleteUser, CanEditBilling, CanCreateDocument],
        relations: [
            Admin,
            UserManager = stored | Admin,
            BillingManager = stored | Admin,
            DocumentManager = stored | Admin,
            DocumentViewer = stored | Admin,
        ],
    },
    document: Entity {
        id: id,
        actions: [CanView, CanEdit, CanDelete],
        links: [organization: organization],
        relations: [Editor = organization.DocumentManager, Viewer = organization.DocumentViewer],
    },
}

#[policy]
fn organizations() {
    allow([organization::CanInviteUser, organization::CanDeleteUser])
        .to(relation(organization::UserManager));
    allow(organization::CanEditBilling).to(relation(organization::BillingManager));
    allow(organization::CanCreateDocument).to(relation(organization::DocumentManager));

    allow(document::All).to(relation(document::Editor));
    allow(document::CanView).to(relation(document::Viewer));
}

#[tokio::test]
#[ignore = "needs the data in PERMDOCK_CONFORMANCE_DIR"]
async fn every_check_holds() {
    assert_eq!(run::<All>("multitenant-rbac").await, 12);
}
