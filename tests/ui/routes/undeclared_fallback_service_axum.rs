use axum::handler::HandlerWithoutStateExt;
use permdock_axum::Router;

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::<()>::new().fallback_service(export.into_service());
}
