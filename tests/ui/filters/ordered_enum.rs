include!("../fixtures/filtered_docs.rs");

#[derive(PartialEq, PartialOrd)]
enum Level { Low, High }

struct Doc { id: i64, level: Level }

#[policy]
fn docs() {
    allow(doc::Read).to(authenticated()).when(|doc, _| doc.level < Level::High);
}

fn main() {
    let _ = sql_filter!(doc::Read, "docs");
}
