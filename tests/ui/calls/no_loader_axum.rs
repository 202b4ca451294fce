use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

include!("../fixtures/axum_state.rs");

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

#[protect(invoice::Read)]
async fn read(invoice: Permit<invoice::Read>) -> String {
    invoice.id.to_string()
}

fn main() {
    let _ = Router::<App>::new().route("/{id}", get(read));
}
