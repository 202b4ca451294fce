use permdock_axum::{Router, routing::get};

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::<()>::new().route("/export", get(export));
}
