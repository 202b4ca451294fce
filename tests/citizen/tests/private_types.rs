//! Private types, a vocabulary inside a function, and rules that a macro wrote.
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms, unreachable_pub)]
#![deny(clippy::pedantic, unused_qualifications, unused_results, trivial_casts)]
#![forbid(unsafe_code)]

use pd::prelude::*;

#[test]
fn a_vocabulary_and_its_policy_fit_in_a_function() {
    struct User(u8, Role);
    struct Note {
        meta: (u8, bool),
    }

    define_permissions! {
        principal: User { id: 0, roles: 1 },
        roles: [Writer],
        note: Note { id: meta.0, actions: [Edit, Print] },
    }

    macro_rules! unlocked_only {
        ($permission:path, $role:expr, $condition:expr) => {
            #[policy]
            fn notes() {
                allow($permission).to($role).when($condition);
            }
        };
    }
    unlocked_only!(note::Edit, Role::Writer, |note, user| note.meta.0 == user.0 || !note.meta.1);

    let writer = Subject::new(User(1, Role::Writer));
    assert!(writer.can(note::Edit, &Note { meta: (2, false) }));
    assert!(!writer.can(note::Edit, &Note { meta: (2, true) }));
    assert!(!writer.can(note::Print, &Note { meta: (1, false) }));
}
