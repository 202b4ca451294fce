//! An AuthZEN decision point for the Todo interop scenario. Run it with `cargo run -p authzen-todo`.

mod directory;
mod policy;

use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use permdock_axum::prelude::*;
use permdock_axum::{ConfigError, Entity, Pdp, authzen_routes};
use serde::Deserialize;

pub use self::directory::{Directory, DirectoryError};
pub use self::policy::{All, Subject};
use self::policy::{Todo, User, access, todo, user};

/// The decision point, which either adapter can serve.
pub fn pdp(url: &str, directory: Directory) -> Pdp<All, Directory> {
    Pdp::new(url, access::Evaluate, directory)
        .subject("user", find_user)
        .resource(todo::All, describe_todo)
        .rename(user::Read, "can_read_user")
        .rename(todo::List, "can_read_todos")
        .rename(todo::Create, "can_create_todo")
        .rename(todo::Update, "can_update_todo")
        .rename(todo::Delete, "can_delete_todo")
        // The scenario's expected batches are whole arrays of bare decisions.
        .brief_batches()
}

async fn find_user(directory: Directory, user: Entity) -> Result<Option<Subject>, BoxError> {
    Ok(directory.user(&user.id).map(Subject::new))
}

#[derive(Deserialize)]
struct Ownership {
    #[serde(rename = "ownerID")]
    owner: Option<String>,
}

/// The todos live with the caller, who says whose each one is.
async fn describe_todo(_: Directory, todo: Entity<Ownership>) -> Result<Option<Todo>, BoxError> {
    Ok(Some(Todo { id: todo.id, owner: todo.properties.owner }))
}

/// DEMO AUTHENTICATION: believes `Authorization: Bearer pep`. Never ship this.
pub fn authenticate(authorization: Option<&[u8]>) -> Subject {
    match authorization {
        Some(b"Bearer pep") => {
            Subject::new(User { email: "pep".into(), roles: vec!["pep".into()] })
        }
        _ => Subject::anonymous(),
    }
}

#[derive(Clone)]
struct App {
    permdock: PermDock<All>,
}

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(authenticate(request.headers.get(AUTHORIZATION).map(AsRef::as_ref)))
    }
}

/// The decision point on axum.
pub fn app(url: &str, directory: Directory) -> Result<axum::Router, ConfigError> {
    authzen_routes(pdp(url, directory))?.with_state(App { permdock: PermDock::builder().build()? })
}
