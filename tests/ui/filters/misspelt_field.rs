include!("../fixtures/filtered_docs.rs");

struct Doc { id: i64, author: i64 }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated());
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs", { autor: "author_id" });
}
