use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

pub struct User {
    id: u64,
}

pub struct Invoice {
    id: u64,
}

define_permissions! {
    principal: User { id: id },
    invoice: Invoice { id: id, actions: [Read] },
}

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

#[protect(invoice::Read)]
async fn read(invoice: Permit<invoice::Read>) -> String {
    invoice.id.to_string()
}

fn main() {
    let _ = Router::<App>::new().route("/{id}", get(read));
}
