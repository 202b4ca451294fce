//! Policies past the sizes that the evaluator treats specially: 16 rules and 64 roles.

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, said};

struct User {
    id: u32,
    role: String,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [
        R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13,
        R14, R15, R16, R17, R18, R19, R20, R21, R22, R23, R24, R25, R26, R27,
        R28, R29, R30, R31, R32, R33, R34, R35, R36, R37, R38, R39, R40, R41,
        R42, R43, R44, R45, R46, R47, R48, R49, R50, R51, R52, R53, R54, R55,
        R56, R57, R58, R59, R60, R61, R62, R63, R64, R65, R66, R67, R68, R69,
        Top: R1 + R65,
    ],
    doc: Doc { id: id, actions: [Read, Edit, High, Across] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::R0);
    allow(doc::Read).to(Role::R1);
    allow(doc::Read).to(Role::R2);
    allow(doc::Read).to(Role::R3);
    allow(doc::Read).to(Role::R4);
    allow(doc::Read).to(Role::R5);
    allow(doc::Read).to(Role::R6);
    allow(doc::Read).to(Role::R7);
    allow(doc::Read).to(Role::R8);
    allow(doc::Read).to(Role::R9);
    allow(doc::Read).to(Role::R10);
    allow(doc::Read).to(Role::R11);
    allow(doc::Read).to(Role::R12);
    allow(doc::Read).to(Role::R13);
    allow(doc::Read).to(Role::R14);
    allow(doc::Read).to(Role::R15);
    allow(doc::Read).to(Role::R16);
    allow(doc::Read).to(Role::R17);

    allow(doc::Edit).to(Role::R0);
    ask(doc::Edit).when(|doc, _| doc.size == 18).approval(human());
    deny(doc::Edit).when(|doc, _| doc.size == 0);
    deny(doc::Edit).when(|doc, _| doc.size == 1);
    deny(doc::Edit).when(|doc, _| doc.size == 2);
    deny(doc::Edit).when(|doc, _| doc.size == 3);
    deny(doc::Edit).when(|doc, _| doc.size == 4);
    deny(doc::Edit).when(|doc, _| doc.size == 5);
    deny(doc::Edit).when(|doc, _| doc.size == 6);
    deny(doc::Edit).when(|doc, _| doc.size == 7);
    deny(doc::Edit).when(|doc, _| doc.size == 8);
    deny(doc::Edit).when(|doc, _| doc.size == 9);
    deny(doc::Edit).when(|doc, _| doc.size == 10);
    deny(doc::Edit).when(|doc, _| doc.size == 11);
    deny(doc::Edit).when(|doc, _| doc.size == 12);
    deny(doc::Edit).when(|doc, _| doc.size == 13);
    deny(doc::Edit).when(|doc, _| doc.size == 14);
    deny(doc::Edit).when(|doc, _| doc.size == 15);
    deny(doc::Edit).when(|doc, _| doc.size == 16);
    deny(doc::Edit).when(|doc, _| doc.size == 17);

    allow(doc::High).to(Role::R64);
    allow(doc::Across).to(all_of([Role::R1, Role::R65]));
}

fn with(role: impl ToString) -> Subject {
    Subject::new(User { id: 1, role: role.to_string() })
}

#[test]
fn every_allow_counts_and_no_role_stands_for_another() {
    for number in 0..70 {
        let subject = with(format!("r{number}"));
        assert_eq!(subject.can(doc::Read, &DOC), number < 18, "r{number}");
        assert_eq!(subject.can(doc::High, &DOC), number == 64, "r{number}");
        assert!(!subject.can(doc::Across, &DOC), "r{number}");
    }
    assert!(with(Role::Top).can(doc::Across, &DOC));
}

#[test]
fn every_deny_and_ask_counts() {
    let edit = |size| said(with(Role::R0).decide(doc::Edit, &Doc { size, ..DOC }));
    for size in 0..18 {
        assert_eq!(edit(size), "deny", "size {size}");
    }
    assert_eq!(edit(18), "ask");
    assert_eq!(edit(19), "granted");
}
