//! Field-level grants on inputs whose `Serialize` does not show all that a caller can set.

use permdock_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{User, said, user};

#[derive(Default, Serialize, Deserialize)]
pub struct Login {
    name: Option<String>,
    #[serde(skip_serializing)]
    pub password: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(alias = "handle")]
    name: Option<String>,
    #[serde(alias = "mail", skip_serializing_if = "Option::is_none")]
    email: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Invitation {
    name: Option<String>,
    #[serde(flatten)]
    login: Login,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Peer, Helpdesk, Boss],
    account { collection: [Reset(Login), Edit(Profile), Invite(Invitation)] },
}

#[policy]
fn accounts() {
    allow([account::Reset, account::Edit, account::Invite]).to(Role::Peer).fields([name]);
    allow(account::Reset).to(Role::Helpdesk).fields([password]);
    allow(account::All).to(Role::Boss);
}

fn subject(roles: &[&'static str]) -> Subject {
    Subject::new(user(roles))
}

#[test]
fn a_field_that_is_never_serialised_must_be_covered() {
    let login = Login { name: None, password: Some("hunter2".into()) };
    assert_eq!(said(subject(&["peer"]).decide(account::Reset, &login)), "no-grant for `password`");
    assert!(!subject(&["peer"]).can(account::Reset, &login));
    assert!(subject(&["helpdesk"]).can(account::Reset, &login));
    assert!(subject(&["boss"]).can(account::Reset, &login));
}

#[test]
fn aliases_and_fields_skipped_while_empty_hide_nothing() {
    let edit = |profile| said(subject(&["peer"]).decide(account::Edit, &profile));
    assert_eq!(edit(Profile { name: Some("Rob".into()), email: None }), "granted");
    assert_eq!(edit(Profile { name: None, email: Some("r@x".into()) }), "no-grant for `email`");
}

#[test]
fn an_input_that_does_not_list_its_members_needs_every_field() {
    let login = Login { name: None, password: Some("hunter2".into()) };
    let invitation = Invitation { name: None, login };
    assert!(!subject(&["peer"]).can(account::Invite, &invitation));
    assert!(subject(&["boss"]).can(account::Invite, &invitation));
}
