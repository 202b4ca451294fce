use permdock_actix::{Router, routing::get};

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::new().route("/export", get(export));
}
