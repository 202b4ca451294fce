include!("../fixtures/filtered_docs.rs");

struct Doc { id: i64 }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).limit(quota(5, "1h"));
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
