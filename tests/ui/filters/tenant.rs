use permdock_core::{prelude::*, sql_filter};

struct User { id: i64, org: u128 }

struct Doc { id: i64, org: u128 }

define_permissions! {
    principal: User { id: id, tenant: org },
    doc: Doc { id: id, tenant: org, actions: [Read] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated());
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
