use payouts::{All, Subject, payout};
use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

#[derive(Clone)]
struct App(PermDock<All>);

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &mut axum::http::request::Parts) -> Result<Subject, BoxError> {
        Ok(Subject::anonymous())
    }
}

#[protect(payout::Lsit)]
async fn list() -> String {
    String::new()
}

fn main() {
    let _ = Router::<App>::new().route("/", get(list));
}
