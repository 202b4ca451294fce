use permdock_core::prelude::*;

pub struct User {
    pub id: &'static str,
    pub roles: Vec<Role>,
}

pub struct Doc {
    pub id: u32,
    pub locked: bool,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Writer, Editor: Writer, Intern: Writer, Banned: Writer],
    doc: Doc { id: id, actions: [Read, Edit, Publish, Burn, Flag, Inspect] },
}

#[policy]
fn docs() {
    allow([doc::Read, doc::Flag]).to(anyone());
    ask(doc::Flag).approval(human());
    allow([doc::Edit, doc::Inspect]).to(Role::Writer);
    deny(doc::Edit).when(|doc, _| doc.locked).named("locked");
    ask(doc::Edit).to(Role::Intern).approval(human());
    allow(doc::Publish).to(Role::Writer).approval(by(Role::Editor).quorum(2)).named("review");
    allow(doc::Publish).to(Role::Editor).waives("review");
    allow(doc::Burn).to(Role::Editor).when(|doc, _| doc.locked).approval(human());
    deny(doc::Inspect).when(|doc, _| [true][doc.id as usize]).named("shaky");
    deny(doc::All).to(Role::Banned);
}

pub const OPEN: Doc = Doc { id: 1, locked: false };
pub const LOCKED: Doc = Doc { id: 2, locked: true };

pub fn person(id: &'static str, role: Role) -> Subject {
    Subject::new(User { id, roles: vec![role] }).human()
}
