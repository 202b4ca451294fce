//! Relations that are fields of the row, which need no source and no handle.

use permdock_approvals::PermDock;
use permdock_core::prelude::*;

struct User {
    id: u64,
    org: u8,
}

struct Ticket {
    id: u64,
    org: u8,
    reporter: u64,
    assignee: Option<u64>,
}

define_permissions! {
    principal: User { id: id, tenant: org },
    ticket: Ticket {
        id: id,
        tenant: org,
        actions: [Read, Close, Rate],
        relations: [Assignee = row.assignee, Involved = row.reporter | Assignee],
    },
}

#[policy]
fn tickets() {
    allow([ticket::Read, ticket::Rate]).to(relation(ticket::Involved));
    allow(ticket::Close).to(relation(ticket::Assignee));
    deny(ticket::Rate).to(relation(ticket::Assignee));
}

const TICKET: Ticket = Ticket { id: 9, org: 1, reporter: 1, assignee: Some(2) };

fn rights(subject: &Subject, ticket: &Ticket) -> [bool; 3] {
    [
        subject.can(ticket::Read, ticket),
        subject.can(ticket::Close, ticket),
        subject.can(ticket::Rate, ticket),
    ]
}

#[test]
fn a_field_names_the_holder() {
    let user = |id| Subject::new(User { id, org: 1 });
    assert_eq!(rights(&user(1), &TICKET), [true, false, true]);
    assert_eq!(rights(&user(2), &TICKET), [true, true, false]);
    assert_eq!(rights(&user(3), &TICKET), [false; 3]);
    assert_eq!(rights(&user(2), &Ticket { assignee: None, ..TICKET }), [false; 3]);
}

#[test]
fn an_empty_field_does_not_name_an_anonymous_caller() {
    assert_eq!(rights(&Subject::anonymous(), &Ticket { assignee: None, ..TICKET }), [false; 3]);
}

#[test]
fn the_same_id_in_another_tenant_gets_nothing() {
    assert_eq!(rights(&Subject::new(User { id: 1, org: 2 }), &TICKET), [false; 3]);
}

#[tokio::test]
async fn the_handle_needs_no_source() {
    let permdock = PermDock::<All>::builder().build().unwrap();
    let assignee = Subject::new(User { id: 2, org: 1 });
    assert!(permdock.enforce(&assignee, ticket::Close, &TICKET).await.is_ok());
    assert!(permdock.enforce(&assignee, ticket::Rate, &TICKET).await.is_err());
}
