use actix_web::web;
use permdock_actix::Router;

async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::new().merge(web::scope("").route("/export", web::get().to(export)));
}
