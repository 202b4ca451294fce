#![allow(dead_code)]
use permdock_core::{prelude::*, sql_filter};

#[derive(PartialEq, PartialOrd)]
enum Level { Low, High }
struct User { id: i64 }
struct Doc { id: i64, level: Level }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, _| doc.level == Level::Low);
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
