use permdock_core::{prelude::*, sql_filter};

struct User { id: i64 }

struct Doc { id: i64 }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read(u8)] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated());
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
