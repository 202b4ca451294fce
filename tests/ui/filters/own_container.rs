include!("../fixtures/filtered_docs.rs");

struct Even;

impl Even { fn contains(&self, id: i64) -> bool { id % 2 == 0 } }

struct Doc { id: i64 }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, _| Even.contains(doc.id));
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
