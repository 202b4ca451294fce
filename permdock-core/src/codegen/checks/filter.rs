//! Refuses, at compile time, a filter that would not be exact.

use crate::condition::sql::tree::Tree;
use crate::filter::trees::Trees;
use crate::table::rule::{Demand, Rule};
use crate::table::shape::{has_input, has_row};
use crate::table::vocabulary::{Permission, Resource, Target, TreeOf};
use crate::util::const_fn::{each, require};

/// The part that is at fault, and what is wrong with it.
type Fault = Option<(&'static str, &'static str)>;

const OPAQUE: &str =
    "has no SQL form; compare the row's fields directly, or store the answer in a field";
const QUOTA: &str = "is counted outside the table; filter by a permission without one, and enforce this one on each row";
const STORED: &str = "is read from the relation source; give its SQL as a further argument, as in `doc::Viewer => |user| …`, or load the rows and use `inform`";

#[track_caller]
pub const fn require_translation<P: Permission>(trees: &Trees<P>) {
    let mut message = Message { bytes: [0; 2048], length: 0 };
    message.add(&["`", P::KEY, "` cannot be a SQL filter: "]);
    let refused = if !has_row::<P>() {
        message.add(&["it takes no row; filter by the action that reads one"])
    } else if has_input::<P>() {
        message.add(&["it is decided on an input too; filter by an action that takes only the row"])
    } else if P::RULE_FIELDS.is_some() {
        message.add(&[
            "a tenant's approval rules are only known at run time; load the rows and use `inform`",
        ])
    } else if let Some(tenant) = &P::Resource::COLUMNS.tenant
        && let Some((field, fault)) = fault_in(tenant)
    {
        message.add(&["the tenant `", field, "` ", fault])
    } else {
        refuses::<P, P>(trees.own, trees.related, &mut message)
            || refuses::<P, P::Resource>(trees.wildcard, trees.related, &mut message)
            || refuses::<P, P::Policy>(&[], trees.related, &mut message)
    };
    require(!refused, message.text());
}

const fn refuses<P: Permission, T: Target>(
    trees: &[TreeOf<T>],
    related: &[u16],
    message: &mut Message,
) -> bool {
    let mut position = 0;
    each!(rule in T::RULES => {
        let mut fault = fault_in_terms::<P::Resource>(rule, related);
        if fault.is_none() && position < trees.len() {
            fault = fault_in(&trees[position]);
        }
        if let Some((part, fault)) = fault {
            match rule.name {
                Some(name) => message.add(&["in the rule \"", name, "\", `"]),
                None => message.add(&["in one of its rules, `"]),
            };
            message.add(&[part, "` ", fault, "\nthe rule is at ", rule.origin.file, ":"]);
            message.add_number(rule.origin.line);
            if let Some(source) = rule.origin.condition {
                message.add(&[": ", source]);
            }
            return true;
        }
        position += 1;
    });
    false
}

const fn fault_in_terms<R: Resource>(rule: &Rule, related: &[u16]) -> Fault {
    if rule.limit.is_some() {
        return Some(("quota", QUOTA));
    }
    each!(clause in rule.to => {
        each!(demand in clause.demands => {
            if let Demand::Relation(relation) = demand {
                each!(included in R::GRAPH.relations[relation.position as usize].includes => {
                    let info = &R::GRAPH.relations[*included as usize];
                    if info.is_sourced() && !contains(related, *included) {
                        return Some((info.name, STORED));
                    }
                    each!(field in R::COLUMNS.relations => {
                        if field.0 == *included && let Some(fault) = fault_in(&field.1) {
                            return Some(fault);
                        }
                    });
                });
            }
        });
    });
    None
}

const fn contains(positions: &[u16], wanted: u16) -> bool {
    each!(position in positions => {
        if *position == wanted {
            return true;
        }
    });
    false
}

const fn fault_in<R, I, U>(tree: &Tree<R, I, U>) -> Fault {
    match tree {
        Tree::RowFree | Tree::Leaf { fault: None, .. } => None,
        Tree::Opaque(source) => Some((source, OPAQUE)),
        Tree::Leaf { field, fault: Some(fault), .. } => Some((field, fault)),
        Tree::Not(inner) => fault_in(inner),
        Tree::All(parts) | Tree::Any(parts) => {
            each!(part in parts => {
                if let Some(fault) = fault_in(part) {
                    return Some(fault);
                }
            });
            None
        }
    }
}

/// `format!`, which a `const fn` cannot use. What does not fit is cut.
struct Message {
    bytes: [u8; 2048],
    length: usize,
}

impl Message {
    /// Always true, for "refused".
    const fn add(&mut self, pieces: &[&str]) -> bool {
        each!(piece in pieces => {
            each!(byte in piece.as_bytes() => { self.push(*byte); });
        });
        true
    }

    const fn add_number(&mut self, number: u32) {
        if number >= 10 {
            self.add_number(number / 10);
        }
        self.push(b'0' + (number % 10) as u8);
    }

    const fn push(&mut self, byte: u8) {
        if self.length < self.bytes.len() {
            self.bytes[self.length] = byte;
            self.length += 1;
        }
    }

    const fn text(&self) -> &str {
        let mut length = self.length;
        loop {
            match str::from_utf8(self.bytes.split_at(length).0) {
                Ok(text) => return text,
                Err(cut) => length = cut.valid_up_to(),
            }
        }
    }
}
