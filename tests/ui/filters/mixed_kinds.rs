#![allow(dead_code)]
use permdock_core::{prelude::*, sql_filter};

#[derive(Clone)]
struct Key(i64);
impl PartialEq<i64> for Key { fn eq(&self, id: &i64) -> bool { self.0 == -id } }
impl From<Key> for sea_query::Value { fn from(key: Key) -> Self { key.0.into() } }
struct User { id: i64 }
struct Doc { id: i64, key: Key }

define_permissions! {
    principal: User { id: id },
    doc: Doc { id: id, actions: [Read] },
}

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, user| doc.key == user.id);
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
