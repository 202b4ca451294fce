//! The traits that `define_permissions!` implements.

use std::fmt::Display;

use serde::Serialize;

use crate::roles::{Claim, RoleInfo, RoleSet};
use crate::rule::{Code, Given, Rule};

/// Something that rules attach to: a permission or a wildcard.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a permission",
    label = "expected a permission from `define_permissions!`, such as `payout::Read`"
)]
pub trait Target: Sized + 'static {
    type Policy: Policy;
    /// The resource's row type, whether or not this target takes a row.
    type Row: 'static;
    type Input: Serialize + 'static;
    /// One of the markers in `shape.rs`.
    type Shape: Shape<Self::Row, Self::Input>;

    const RULES: &'static [Rule];
    const CODE: &'static [CodeOf<Self>];
    const VERSIONED: bool;
    /// The tables of the resource's wildcard and of `All`, where those are wider than this one.
    const WIDER: [&'static [Rule]; 2];
    /// The resources that a wildcard covers.
    const COVERS: &'static [ResourceInfo] = &[];
}

pub type PrincipalOf<T> = <<T as Target>::Policy as Policy>::Principal;
pub type RoleOf<T> = <<T as Target>::Policy as Policy>::Role;
pub type CodeOf<T> = Code<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
pub type GivenOf<'a, T> = Given<'a, <T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;

/// Whether a permission takes a row, an input, both or neither.
pub trait Shape<Row: 'static, Input: 'static>: 'static {
    const HAS_ROW: bool;
    const HAS_INPUT: bool;
    type Args<'a>: Copy;
    /// The row, or `()`.
    type Loaded: 'static;

    fn split<'a>(args: Self::Args<'a>) -> (Option<&'a Row>, &'a Input);
    fn row(loaded: &Self::Loaded) -> Option<&Row>;
}

/// A whole vocabulary with its rules. The generated `All` type implements it.
pub trait Policy: Target<Policy = Self, Row = (), Input = ()> + Copy + Send + Sync {
    /// The app's user type.
    type Principal: 'static;
    /// The generated `Role` enum.
    type Role: Copy;

    #[doc(hidden)]
    type RoleSet: RoleSet;
    #[doc(hidden)]
    const ROLES: &'static [RoleInfo];
    /// In seconds; 0 when the declared duration is invalid, which is reported on its own.
    #[doc(hidden)]
    const WINDOW: u32;
    #[doc(hidden)]
    const MULTI_TENANT: bool;
    #[doc(hidden)]
    const HAS_GLOBAL_ROLES: bool;

    #[doc(hidden)]
    fn role_named(name: &str) -> Option<Self::Role>;
    #[doc(hidden)]
    fn position_of(role: Self::Role) -> u16;
    /// Visits each role that the principal states, and whether it came from the global field.
    #[doc(hidden)]
    fn claims(principal: &Self::Principal, visit: impl FnMut(Claim<'_>, bool));
    #[doc(hidden)]
    fn names(principal: &Self::Principal) -> PrincipalNames<'_>;
}

/// The fields that identify a principal.
pub struct PrincipalNames<'a> {
    pub id: &'a dyn Display,
    pub issuer: Option<&'a dyn Display>,
    pub tenant: Option<&'a dyn Display>,
}

/// The fields that identify a row and its state.
#[derive(Default)]
pub struct RowNames<'a> {
    pub id: Option<&'a dyn Display>,
    pub tenant: Option<&'a dyn Display>,
    pub version: Option<&'a dyn Display>,
}

/// A resource. Its generated `All` wildcard implements this.
pub trait Resource: Target<Input = ()> {
    const INFO: ResourceInfo;
    /// Whether rows belong to a tenant.
    const TENANT_SCOPED: bool = false;

    fn each_permission(visitor: &mut impl PermissionVisitor<Self>);

    fn names(_row: &Self::Row) -> RowNames<'_> {
        RowNames::default()
    }

    #[inline]
    fn in_tenant(_row: &Self::Row, _principal: &PrincipalOf<Self>) -> bool {
        false
    }
}

pub trait PermissionVisitor<R: Resource> {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self);
}

/// One action on one resource, such as `payout::Release`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a single permission",
    label = "expected one action from `define_permissions!`, such as `payout::Read`"
)]
pub trait Permission: Target + Copy + Send + Sync {
    /// The wire name, such as `payout.release`.
    const KEY: &'static str;
    /// The OAuth scope, such as `payout:release`.
    const SCOPE: &'static str;

    #[doc(hidden)]
    type Resource: Resource<Policy = Self::Policy, Row = Self::Row>;
    /// Whether the input declares a tenant field.
    #[doc(hidden)]
    const INPUT_SCOPED: bool = false;

    #[doc(hidden)]
    #[inline]
    fn input_in_tenant(_input: &Self::Input, _principal: &PrincipalOf<Self>) -> bool {
        false
    }

    #[doc(hidden)]
    fn input_tenant(_input: &Self::Input) -> Option<&dyn Display> {
        None
    }
}

/// A resource with its types erased.
#[derive(Debug)]
pub struct ResourceInfo {
    pub name: &'static str,
    pub description: &'static str,
    /// The rules of the resource's wildcard.
    pub rules: &'static [Rule],
    pub permissions: &'static [PermissionInfo],
}

/// A permission with its types erased.
#[derive(Debug)]
pub struct PermissionInfo {
    pub key: &'static str,
    pub description: &'static str,
    pub rules: &'static [Rule],
}

impl PermissionInfo {
    pub const fn of<P: Permission>(description: &'static str) -> Self {
        Self { key: P::KEY, description, rules: P::RULES }
    }
}

/// Every table that decides `T`, narrowest first.
pub const fn tables<T: Target>() -> [&'static [Rule]; 3] {
    [T::RULES, T::WIDER[0], T::WIDER[1]]
}

/// Whether any rule of `P` carries an approval.
pub const fn may_ask<P: Permission>() -> bool {
    let tables = tables::<P>();
    let mut table = 0;
    while table < tables.len() {
        let mut rule = 0;
        while rule < tables[table].len() {
            if tables[table][rule].approval.is_some() {
                return true;
            }
            rule += 1;
        }
        table += 1;
    }
    false
}

/// Every permission of a policy, with the tables that decide it.
pub fn permissions<V: Policy>() -> impl Iterator<Item = (&'static str, [&'static [Rule]; 3])> {
    V::COVERS.iter().flat_map(|resource| {
        let permissions = resource.permissions.iter();
        permissions.map(|permission| (permission.key, [permission.rules, resource.rules, V::RULES]))
    })
}
