include!("../fixtures/filtered_docs.rs");

struct Doc { id: i64 }

#[policy]
fn docs() {
    deny(doc::All).when(|doc, user| user.id > 0 && doc.id % 2 == 0).named("even");
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
