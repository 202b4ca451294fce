//! Tells which Rust field each serialised member comes from, whatever serde calls it.
//!
//! A derived `Serialize` hands over a reference to each field, so a member's address gives its
//! field away. Addresses are only compared, never followed.

use std::any::type_name;

use serde::Serialize;

use super::rename_all::is_spelling;
use super::serialized::{Member, members_of};

/// The bytes that a value occupies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    start: usize,
    size: usize,
}

impl Extent {
    pub(crate) fn of<T: ?Sized>(value: &T) -> Self {
        Self { start: std::ptr::from_ref(value).addr(), size: size_of_val(value) }
    }

    /// A value without a size shares its address with a neighbour, so nothing holds it.
    pub(crate) fn holds(self, part: Self) -> bool {
        let offset = part.start.checked_sub(self.start);
        part.size > 0 && offset.is_some_and(|offset| offset.saturating_add(part.size) <= self.size)
    }
}

/// Where the listed fields lie in one row or input, and what it serialises as.
#[derive(Clone, Default)]
pub struct Layout {
    type_name: &'static str,
    pub(crate) owner: Extent,
    fields: Vec<(&'static str, Extent)>,
    /// `None` if it is not `Serialize`, or has no members.
    pub(crate) members: Option<Vec<Member>>,
}

/// Wraps a row or an input, to describe it whether or not it is `Serialize`. The inherent method
/// applies if it is, and the fallback trait's if not.
pub struct Owner<'a, T>(pub &'a T);

impl<T: Serialize> Owner<'_, T> {
    /// Records in `layout` where the value lies, and the members that it serialises as.
    pub fn describe(self, layout: &mut Layout) {
        if layout.members.is_none() {
            (layout.type_name, layout.owner) = (type_name::<T>(), Extent::of(self.0));
            layout.members = members_of(self.0);
        }
    }
}

/// Supplies [`Owner::describe`] for a type without `Serialize`.
pub trait NotWritten: Sized {
    /// Records nothing.
    fn describe(self, _: &mut Layout) {}
}

impl<T> NotWritten for Owner<'_, T> {}

impl Layout {
    pub fn field<T: ?Sized>(&mut self, name: &'static str, field: &T) {
        self.fields.push((name, Extent::of(field)));
    }

    /// Notes on each member the field that it comes from, if that is one of `covered`.
    pub(crate) fn assign(mut self, covered: &[&'static str]) -> Self {
        let members = self.members.as_deref_mut().unwrap_or_default();
        self.fields.retain(|(name, _)| covered.contains(name));
        for member in members.iter_mut() {
            let holder = self.fields.iter().find(|(_, field)| field.holds(member.extent));
            member.field = holder.map(|(name, _)| *name);
        }
        // A member that is skipped, or written by a function, has no address in the struct, so it
        // is matched by name. Keys of a flattened map are not: the caller could choose a covered
        // field's name.
        let has_fields = members.iter().any(|member| member.is_declared);
        for &field in covered {
            if members.iter().any(|member| member.field == Some(field)) {
                continue;
            }
            let unplaced = members.iter_mut().filter(|member| {
                member.field.is_none()
                    && !self.owner.holds(member.extent)
                    && (member.is_declared || !has_fields)
                    && is_spelling(field, &member.name)
            });
            if let Some(member) = unplaced.min_by_key(|member| member.name != field) {
                member.field = Some(field);
            }
        }
        self
    }

    /// The layout of another value of the same type, which may skip other members.
    pub(crate) fn moved_to<T: Serialize>(&self, other: &T) -> Option<Self> {
        let owner = Extent::of(other);
        let moved = |&(name, field): &(&'static str, Extent)| {
            let offset = self.owner.holds(field).then(|| field.start - self.owner.start)?;
            Some((name, Extent { start: owner.start.checked_add(offset)?, ..field }))
        };
        if type_name::<T>() != self.type_name {
            return None;
        }
        let fields = self.fields.iter().map(moved).collect::<Option<_>>()?;
        Some(Self { type_name: self.type_name, owner, fields, members: members_of(other) })
    }

    /// Whether the serialised member of this name comes from one of `covered`.
    pub(crate) fn covers(&self, covered: &[&'static str], name: &str) -> bool {
        let mut named = self.each().filter(|member| member.name == name).peekable();
        if named.peek().is_some() {
            return named.all(|member| member.field.is_some());
        }
        // No member has this name: the field is never serialised, or the value is of another type
        // with the same fields. Fall back on the spelling.
        covered.iter().any(|field| {
            is_spelling(field, name) && self.names_of(field).all(|own| is_spelling(field, own))
        })
    }

    /// The members that come from this field.
    pub(crate) fn names_of(&self, field: &str) -> impl Iterator<Item = &str> {
        self.each().filter(move |member| member.field == Some(field)).map(|member| &*member.name)
    }

    fn each(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten()
    }
}
