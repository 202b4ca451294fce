include!("../fixtures/filtered_docs.rs");

struct Doc { id: i64, readers: Vec<i64> }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, user| doc.readers.contains(&user.id));
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
