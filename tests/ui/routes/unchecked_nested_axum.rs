use permdock_axum::Router;

async fn export() -> &'static str {
    "everything"
}

fn plain() -> axum::Router {
    axum::Router::new().route("/export", axum::routing::get(export))
}

fn main() {
    let _ = Router::<()>::new().nest("/v1", plain());
}
