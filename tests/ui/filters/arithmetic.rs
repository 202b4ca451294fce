#![allow(dead_code)]
use permdock_core::{prelude::*, sql_filter};

struct User { id: i64 }
struct Doc { id: i64 }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read] },
}

#[policy]
fn docs() {
    deny(doc::All).when(|doc, user| user.id > 0 && doc.id % 2 == 0).named("even");
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
