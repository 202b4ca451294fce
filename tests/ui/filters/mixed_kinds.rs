include!("../fixtures/filtered_docs.rs");

#[derive(Clone)]
struct Key(i64);

impl PartialEq<i64> for Key { fn eq(&self, id: &i64) -> bool { self.0 == -id } }

impl From<Key> for sea_query::Value { fn from(key: Key) -> Self { key.0.into() } }

struct Doc { id: i64, key: Key }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, user| doc.key == user.id);
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
