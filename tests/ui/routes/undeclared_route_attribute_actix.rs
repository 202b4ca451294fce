use permdock_actix::Router;

#[actix_web::get("/export")]
async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::new().service(export);
}
