use permdock_axum::prelude::*;

pub struct User {
    id: u64,
}

#[derive(Clone)]
pub struct Doc {
    id: u64,
    title: String,
}

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(authenticated()).fields([id]);
}

pub fn read(permit: Permit<doc::Read>) -> Doc {
    permit.clone()
}

fn main() {}
