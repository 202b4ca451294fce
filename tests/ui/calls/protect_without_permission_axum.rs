use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

#[protect]
async fn list() -> String {
    String::new()
}

fn main() {
    let _ = Router::<()>::new().route("/", get(list));
}
