use permdock_core::{prelude::*, sql_filter};

struct User { id: u128 }

struct Doc { id: i64, owner: u128 }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read], relations: [Owner = row.owner] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(relation(doc::Owner));
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
