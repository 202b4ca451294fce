//! The app's own field types need nothing from PermDock.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::sync::Arc;

use permdock_core::prelude::*;
use uuid::Uuid;

use crate::support::token;

#[derive(PartialEq)]
struct Key(u8);

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "key-{}", self.0)
    }
}

macro_rules! case {
    ($name:ident, $id:ty, $make:expr, $text:expr, $roles:ty, $held:expr, $other:expr) => {
        mod $name {
            use super::*;

            struct User {
                id: $id,
                org: $id,
                roles: $roles,
            }

            struct Row {
                id: $id,
                org: $id,
            }

            define_permissions! {
                principal: User { id: id, tenant: org, roles: roles },
                roles: [Guest, Reader, Writer: Reader],
                row: Row { id: id, tenant: org, actions: [Read] },
            }

            #[policy]
            fn rules() {
                allow(row::Read).to(Role::Reader);
            }

            #[test]
            fn decides_and_names() {
                let id: fn(u8) -> $id = $make;
                let writer = Subject::new(User { id: id(1), org: id(2), roles: $held });
                let guest = Subject::new(User { id: id(1), org: id(2), roles: $other });
                let [first, second] = [1, 2].map(|n| Row { id: id(n), org: id(2) });
                assert!(writer.can(row::Read, &first));
                assert!(!guest.can(row::Read, &first));
                assert!(!writer.can(row::Read, &Row { id: id(1), org: id(1) }));
                assert_ne!(
                    token(writer.decide(row::Read, &first)),
                    token(writer.decide(row::Read, &second))
                );
                let identity = writer.identity().unwrap();
                assert_eq!(identity.id, $text);
                assert_eq!(identity.roles, ["writer"]);
            }
        }
    };
}

case!(strings, String, |n| n.to_string(), "1", Vec<String>, vec!["writer".into()], vec![]);
case!(strs, &'static str, |n| ["", "a", "b"][n as usize], "a", &'static str, "writer", "guest");
case!(signed, i64, |n| -i64::from(n), "-1", Role, Role::Writer, Role::Guest);
case!(unsigned, u128, u128::from, "1", Vec<Role>, vec![Role::Writer], vec![Role::Guest]);
case!(newtypes, Key, Key, "key-1", HashSet<Role>, [Role::Writer].into(), [].into());
case!(one_name, u8, |n| n, "1", String, "writer".into(), "guest,writer".into());
case!(optional_role, u8, |n| n, "1", Option<Role>, Some(Role::Writer), None);
case!(slices, u8, |n| n, "1", &'static [&'static str], &["writer"], &[""]);
case!(shared, u8, |n| n, "1", Arc<[Arc<str>]>, ["writer".into()].into(), [].into());
case!(
    uuids,
    Uuid,
    |n| Uuid::from_u128(n.into()),
    "00000000-0000-0000-0000-000000000001",
    BTreeSet<String>,
    ["writer".into()].into(),
    [].into()
);
