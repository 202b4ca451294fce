//! Repository roles, held directly, through nested teams or through the owning organization.

use permdock_core::prelude::*;

use super::{Entity, run};

define_permissions! {
    principal: Entity { id: id },
    team: Entity { id: id, relations: [Member] },
    organization: Entity {
        id: id,
        relations: [Owner, Member = stored | Owner, RepoAdmin, RepoWriter, RepoReader],
    },
    repo: Entity {
        id: id,
        actions: [
            #[name = "admin"] Administer,
            #[name = "maintainer"] Maintain,
            #[name = "writer"] Write,
            #[name = "triager"] Triage,
            #[name = "reader"] Read,
        ],
        links: [owner: organization],
        relations: [
            Admin = stored | owner.RepoAdmin,
            Maintainer = stored | Admin,
            Writer = stored | Maintainer | owner.RepoWriter,
            Triager = stored | Writer,
            Reader = stored | Triager | owner.RepoReader,
        ],
    },
}

#[policy]
fn repos() {
    allow(repo::Administer).to(relation(repo::Admin));
    allow(repo::Maintain).to(relation(repo::Maintainer));
    allow(repo::Write).to(relation(repo::Writer));
    allow(repo::Triage).to(relation(repo::Triager));
    allow(repo::Read).to(relation(repo::Reader));
}

#[tokio::test]
#[ignore = "needs the data in PERMDOCK_CONFORMANCE_DIR"]
async fn every_check_holds() {
    assert_eq!(run::<All>("github").await, 6);
}
