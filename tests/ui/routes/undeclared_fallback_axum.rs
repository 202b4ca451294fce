use permdock_axum::Router;

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::<()>::new().fallback(export);
}
