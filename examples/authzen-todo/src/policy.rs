//! Who may do what to a shared list.

use permdock_axum::prelude::*;
use serde::Deserialize;

/// Someone in the directory, or a service that asks about them.
#[derive(Clone, Debug, Deserialize)]
pub struct User {
    pub(crate) email: String,
    pub(crate) roles: Vec<String>,
}

/// One item of the list.
#[derive(Debug)]
pub struct Todo {
    pub(crate) id: String,
    /// An email address.
    pub(crate) owner: Option<String>,
}

define_permissions! {
    principal: User { id: email, roles: roles },
    roles: [Viewer, Editor: Viewer, Admin: Editor, EvilGenius: Editor, Pep],

    todo: Todo { id: id, actions: [Update, Delete], collection: [List, Create] },
    user { collection: [Read] },
    access { collection: [Evaluate] },
}

#[policy]
fn todos() {
    allow(access::Evaluate).to(Role::Pep);

    allow(user::Read).to(authenticated());
    allow(todo::List).to(Role::Viewer);
    allow(todo::Create).to(Role::Editor);
    allow([todo::Update, todo::Delete])
        .to(Role::Editor)
        .when(|todo, user| todo.owner.as_ref() == Some(&user.email));
    allow(todo::Update).to(Role::EvilGenius);
    allow(todo::Delete).to(Role::Admin);
}
