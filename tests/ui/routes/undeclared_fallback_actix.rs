use permdock_actix::Router;

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::new().fallback(export);
}
