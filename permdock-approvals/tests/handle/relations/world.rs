//! A policy over documents, folders and teams, and a source that records what it is asked.

use std::sync::{Arc, Mutex};

use permdock_approvals::relations::{Holder, Lookup, MemoryRelations, RelationSource, async_trait};
use permdock_approvals::{BoxError, Builder, MemoryStore, PermDock, Refusal};
use permdock_core::prelude::*;
use permdock_core::{Args, Identity, Permission};

pub struct User {
    pub id: &'static str,
    pub org: u8,
    pub roles: Vec<Role>,
    pub staff: Vec<Role>,
}

#[derive(Clone)]
pub struct Doc {
    pub id: u32,
    pub org: u8,
    pub author: Option<&'static str>,
    pub folder: Option<u32>,
    pub locked: bool,
    pub pages: u32,
}

pub struct Folder {
    pub id: u32,
    pub owner: Option<&'static str>,
    pub parent: Option<u32>,
}

pub struct Team {
    pub id: u32,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Admin],
    global_roles: [Auditor],
    team: Team { id: id, tenant: none, relations: [Member] },
    folder: Folder {
        id: id,
        tenant: none,
        actions: [Open],
        links: [parent: folder = row.parent],
        relations: [Owner = row.owner, Viewer = stored | Owner | parent.Viewer],
    },
    doc: Doc {
        id: id,
        tenant: org,
        actions: [Read, Edit, Delete, Export, Print, Publish, Review, Restore],
        links: [home: folder = row.folder, shortcut: folder],
        relations: [
            Author = row.author,
            Editor = stored | Author,
            Viewer = stored | Editor | home.Viewer | shortcut.Viewer,
            Blocked,
            Watched,
        ],
    },
}

#[policy]
fn documents() {
    allow(folder::Open).to(relation(folder::Viewer));

    allow(doc::Read).to(Role::Admin);
    allow(doc::Read).to(relation(doc::Viewer));
    allow(doc::Edit).to(relation(doc::Editor)).when(|doc, _| !doc.locked);
    allow(doc::Delete).to(relation(doc::Author));

    allow([doc::Export, doc::Print, doc::Publish]).to(authenticated());
    deny(doc::Export).to(relation(doc::Blocked));
    deny(doc::Print).to(relation(doc::Blocked)).when(|doc, _| 100 / doc.pages < 1);
    ask(doc::Publish).to(relation(doc::Watched)).named("watched").approval(human());
    allow(doc::Publish).to(Role::Admin).waives("watched").limit(quota(1, "1h"));

    allow(doc::Review).to(any_of([
        all_of([Role::Auditor, relation(doc::Editor)]),
        all_of([relation(doc::Author), relation(doc::Watched)]),
    ]));

    allow(doc::Restore).to(relation(doc::Editor)).limit(quota(1, "1h"));
}

pub const GRANTED: Result<(), Reason> = Ok(());
pub const UNRELATED: Result<(), Reason> = Err(Reason::NoGrant);
pub const UNRESOLVED: Result<(), Reason> = Err(Reason::RelationDepth);

pub fn user(id: &'static str) -> Subject {
    Subject::new(User { id, org: 1, roles: Vec::new(), staff: Vec::new() })
}

pub fn admin() -> Subject {
    Subject::new(User { id: "root", org: 1, roles: vec![Role::Admin], staff: Vec::new() })
}

pub fn doc(id: u32) -> Doc {
    Doc { id, org: 1, author: None, folder: None, locked: false, pages: 1 }
}

pub fn doc_in(id: u32, folder: u32) -> Doc {
    Doc { folder: Some(folder), ..doc(id) }
}

pub fn members(team: u32) -> Holder {
    Holder::group("team", team, "member")
}

pub fn builder(source: impl RelationSource) -> Builder<All> {
    let now = "2030-01-01T00:00:00Z".parse().unwrap();
    PermDock::builder().store(MemoryStore::new()).relations(source).clock(move || now)
}

#[derive(Clone, Default)]
struct Recorder {
    tuples: MemoryRelations,
    calls: Arc<Mutex<Vec<Vec<String>>>>,
}

#[async_trait]
impl RelationSource for Recorder {
    async fn holders(
        &self,
        principal: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        let written = |one: &Lookup| format!("{}:{}#{}", one.resource, one.id, one.name);
        let mut call: Vec<String> = lookups.iter().map(written).collect();
        call.sort();
        self.calls.lock().unwrap().push(call);
        self.tuples.holders(principal, lookups).await
    }
}

pub struct World {
    pub permdock: PermDock<All>,
    pub tuples: MemoryRelations,
    calls: Arc<Mutex<Vec<Vec<String>>>>,
}

impl World {
    pub fn new() -> Self {
        Self::built(|builder| builder)
    }

    pub fn with_depth(steps: u32) -> Self {
        Self::built(|builder| builder.relation_depth(steps))
    }

    fn built(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let source = Recorder::default();
        let permdock = settings(builder(source.clone())).build().unwrap();
        Self { permdock, tuples: source.tuples, calls: source.calls }
    }

    /// Puts each folder inside the next.
    pub fn nest(&self, folders: impl IntoIterator<Item = u32>) {
        for pair in folders.into_iter().collect::<Vec<_>>().windows(2) {
            self.tuples.insert("folder", pair[0], "parent", Holder::id(pair[1]));
        }
    }

    /// The lookups of each call to the source, since this was last asked.
    pub fn calls(&self) -> Vec<Vec<String>> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    /// Enforces a call that needs no approval. A denial gives its first reason.
    pub async fn enforce<'a, P: Permission<Policy = All>>(
        &self,
        subject: &'a Subject,
        permission: P,
        args: Args<'a, P>,
    ) -> Result<(), Reason> {
        match self.permdock.enforce(subject, permission, args).await {
            Ok(_) => Ok(()),
            Err(Refusal::Denied(denied)) => Err(denied.denials[0].reason),
            Err(other) => panic!("expected a grant or a denial, got {other:?}"),
        }
    }
}
