//! A granted call that depends on a relation, enforced by the handle over `MemoryRelations`.

use permdock_approvals::PermDock;
use permdock_approvals::relations::{Holder, MemoryRelations};
use permdock_core::prelude::*;
use tokio::runtime::Runtime;

use crate::report::{ratio, time};
use crate::timing::race;
use crate::{Result, runtime};

const CHECKS: usize = 5_000;
const DEPTH: u64 = 20;
/// One for each link between the folders of a chain, and one for the viewer at its top.
const TUPLES_PER_CHAIN: u64 = DEPTH;

pub struct User {
    id: u64,
}

pub struct Doc {
    id: u64,
    author: u64,
    folder: u64,
}

pub struct Folder {
    id: u64,
}

define_permissions! {
    principal: User { id: id },
    folder: Folder {
        id: id,
        links: [parent: folder],
        relations: [Viewer = stored | parent.Viewer],
    },
    doc: Doc {
        id: id,
        actions: [Read, Update],
        links: [home: folder = row.folder],
        relations: [Author = row.author, Viewer = home.Viewer],
    },
}

#[policy]
fn docs() {
    allow(doc::Read).to(relation(doc::Viewer));
    allow(doc::Update).to(relation(doc::Author));
}

pub fn run() -> Result {
    let runtime = runtime()?;
    let (few, many) = (Forest::of(1_000)?, Forest::of(1_000_000)?);
    for depth in [1, DEPTH] {
        let (in_few, in_many) = (few.calls(depth), many.calls(depth));
        let [small, large] = race(
            CHECKS,
            [&mut || few.enforce(&runtime, &in_few, read), &mut || {
                many.enforce(&runtime, &in_many, read);
            }],
        );
        time(&format!("depth {depth}, 1,000 tuples"), small);
        time(&format!("depth {depth}, 1,000,000 tuples"), large);
        ratio("1,000,000 tuples / 1,000 tuples", large / small, None);
    }
    let calls = few.calls(1);
    let [field] = race(CHECKS, [&mut || few.enforce(&runtime, &calls, update)]);
    time("a field relation", field);
    Ok(())
}

async fn read(permdock: &PermDock<All>, subject: &Subject, doc: &Doc) -> bool {
    permdock.enforce(subject, doc::Read, doc).await.is_ok()
}

async fn update(permdock: &PermDock<All>, subject: &Subject, doc: &Doc) -> bool {
    permdock.enforce(subject, doc::Update, doc).await.is_ok()
}

/// Chains of nested folders. The user with a chain's number views its top folder.
struct Forest {
    permdock: PermDock<All>,
    chains: u64,
}

impl Forest {
    fn of(tuples: u64) -> Result<Self> {
        let (relations, chains) = (MemoryRelations::new(), tuples / TUPLES_PER_CHAIN);
        for chain in 0..chains {
            let top = chain * DEPTH;
            relations.insert("folder", top, "viewer", Holder::id(chain));
            for folder in top + 1..top + DEPTH {
                relations.insert("folder", folder, "parent", Holder::id(folder - 1));
            }
        }
        Ok(Self { permdock: PermDock::builder().relations(relations).build()?, chains })
    }

    /// Documents `depth` links below the top of a random chain, so that a large forest is cold.
    fn calls(&self, depth: u64) -> Vec<(Subject, Doc)> {
        let mut random = fastrand::Rng::with_seed(depth);
        let call = |id| {
            let chain = random.u64(..self.chains);
            let doc = Doc { id, author: chain, folder: chain * DEPTH + depth - 1 };
            (Subject::new(User { id: chain }), doc)
        };
        (0..CHECKS as u64).map(call).collect()
    }

    fn enforce(
        &self,
        runtime: &Runtime,
        calls: &[(Subject, Doc)],
        granted: impl AsyncFn(&PermDock<All>, &Subject, &Doc) -> bool,
    ) {
        runtime.block_on(async {
            for (subject, doc) in calls {
                assert!(granted(&self.permdock, subject, std::hint::black_box(doc)).await);
            }
            let stranger = Subject::new(User { id: self.chains });
            assert!(!granted(&self.permdock, &stranger, &calls[0].1).await);
        });
    }
}
