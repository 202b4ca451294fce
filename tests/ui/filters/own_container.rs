#![allow(dead_code)]
use permdock_core::{prelude::*, sql_filter};

struct Even;
impl Even { fn contains(&self, id: i64) -> bool { id % 2 == 0 } }
struct User { id: i64 }
struct Doc { id: i64 }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, _| Even.contains(doc.id));
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
