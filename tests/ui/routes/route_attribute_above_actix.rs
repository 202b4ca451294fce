use permdock_actix::Router;

#[actix_web::get("/export")]
#[permdock_actix::protect(payouts::payout::List)]
async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::new().service(export);
}
