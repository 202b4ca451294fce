//! The traits that `define_permissions!` implements.

use std::fmt::Display;

use serde::Serialize;

use super::needs::Holding;
use super::relations::Graph;
use super::roles::{Claim, Kind, RoleInfo, RoleSet};
use super::rule::{Code, RelationRef, Rule, Values};
use crate::condition::given::{Given, Missing};
#[cfg(feature = "sea-query")]
use crate::condition::sql::tree::{Columns, Tree};
use crate::serde_internals::deserialized::Reader;
use crate::serde_internals::find_field::Path;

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

    /// What its rules need of the code that uses it, as a [`Needs`](crate::table::needs::Needs).
    type Needs: Holding;

    const RULES: &'static [Rule];
    const CODE: &'static [CodeOf<Self>];
    const VERSIONED: bool;
    /// The tables of the resource's wildcard and of `All`, where those are wider than this one.
    const WIDER: [&'static [Rule]; 2];
    /// The resource's wire name; empty for `All`.
    const RESOURCE: &'static str;
    /// The fields that a tenant's approval rules may read, if the permission takes such rules.
    const RULE_FIELDS: Option<&'static [&'static str]> = None;
    /// For the catalog, what the vocabulary reads of the principal (`All`), the row (a resource)
    /// or the input (a permission): a meaning, such as `tenant`, and its field.
    const FIELDS: &'static [(&'static str, &'static str)] = &[];
    /// The resources that a wildcard covers.
    const COVERS: &'static [ResourceInfo] = &[];

    /// Yields the values of `RULE_FIELDS`, in that order.
    fn rule_fields(_given: &GivenOf<'_, Self>, _values: Values<'_>) -> Result<(), Missing> {
        Ok(())
    }
}

pub type PrincipalOf<T> = <<T as Target>::Policy as Policy>::Principal;
pub type RoleOf<T> = <<T as Target>::Policy as Policy>::Role;
pub type CodeOf<T> = Code<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
pub type GivenOf<'a, T> = Given<'a, <T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
#[cfg(feature = "sea-query")]
pub type TreeOf<T> = Tree<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
#[cfg(feature = "sea-query")]
pub type ColumnsOf<T> = Columns<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;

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
    /// The type of a condition's fourth parameter.
    type Context: 'static;

    #[doc(hidden)]
    type RoleSet: RoleSet;
    #[doc(hidden)]
    const ROLES: &'static [RoleInfo];
    /// In seconds; 0 when the declared duration is invalid, which is reported on its own.
    #[doc(hidden)]
    const WINDOW: u32;
    #[doc(hidden)]
    const MULTI_TENANT: bool;
    /// Whether the caller chooses its tenant, so that only a membership makes it a member.
    #[doc(hidden)]
    const NEEDS_MEMBERSHIP: bool;
    #[doc(hidden)]
    const HAS_GLOBAL_ROLES: bool;

    /// The position of the role of this name, or else of the plan.
    #[doc(hidden)]
    fn position_of(name: &str, is_plan: bool) -> Option<u16>;
    /// Visits each role and plan that the principal states, with the field that it came from.
    #[doc(hidden)]
    fn claims(principal: &Self::Principal, visit: impl FnMut(Claim<'_>, Kind));
    #[doc(hidden)]
    fn each_resource(visitor: &mut impl ResourceVisitor<Self>);
    #[doc(hidden)]
    fn names(principal: &Self::Principal) -> PrincipalNames<'_>;
}

/// The fields that identify a principal.
pub struct PrincipalNames<'a> {
    pub id: &'a dyn Display,
    pub name: Option<&'a dyn Display>,
    pub issuer: Option<&'a dyn Display>,
    pub tenant: Option<&'a dyn Display>,
}

/// The fields that identify a row and its state.
#[derive(Default)]
pub struct RowNames<'a> {
    pub id: Option<&'a dyn Display>,
    pub tenant: Option<&'a dyn Display>,
    pub team: Option<&'a dyn Display>,
    pub version: Option<&'a dyn Display>,
}

/// A resource. Its generated `All` wildcard implements this.
pub trait Resource: Target<Input = ()> {
    const INFO: ResourceInfo;
    /// Whether rows belong to a tenant.
    const TENANT_SCOPED: bool = false;
    /// Whether a denial looks like a missing row.
    const HIDDEN: bool = false;
    const GRAPH: Graph = Graph { relations: &[], links: &[] };
    #[cfg(feature = "sea-query")]
    const COLUMNS: ColumnsOf<Self> = Columns::NONE;

    fn each_permission(visitor: &mut impl PermissionVisitor<Self>);

    fn names(_row: &Self::Row) -> RowNames<'_> {
        RowNames::default()
    }

    #[inline]
    fn in_tenant(_row: &Self::Row, _principal: &PrincipalOf<Self>) -> bool {
        false
    }

    /// Whether the field that the relation at this position reads names the principal.
    #[inline]
    fn field_names(_relation: u16, _row: &Self::Row, _principal: &PrincipalOf<Self>) -> bool {
        false
    }

    /// The id in the field of the link at this position.
    fn linked(_link: u16, _row: &Self::Row) -> Option<&dyn Display> {
        None
    }
}

/// A resource's wildcard, which stands for the resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a resource",
    label = "expected a resource's wildcard, such as `doc::All`"
)]
pub trait Named {
    /// The wire name.
    const NAME: &'static str;
}

#[diagnostic::do_not_recommend]
impl<R: Resource> Named for R {
    const NAME: &'static str = R::RESOURCE;
}

/// Implemented by the type that the vocabulary generates for a relation.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    label = "expected a name from a resource's `relations`, such as `doc::Editor`"
)]
pub trait Relation {
    type Resource: Resource;
    const REF: RelationRef;
}

pub trait ResourceVisitor<V: Policy> {
    fn visit<R: Resource<Policy = V>>(&mut self);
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
    #[doc(hidden)]
    const READ_ONLY: bool = false;
    /// The role that a custom role with this permission is decided as.
    #[doc(hidden)]
    const ASSIGNABLE_AS: Option<u16> = None;
    #[doc(hidden)]
    const ELEVATION: Option<Elevation> = None;
    /// Whether the input declares a tenant field.
    #[doc(hidden)]
    const INPUT_SCOPED: bool = false;
    /// Where an input that declares no tenant would have one, going by the row's field.
    #[doc(hidden)]
    const UNDECLARED_TENANT: &'static [Path] = &[];
    /// The same for the team, on a row action.
    #[doc(hidden)]
    const UNDECLARED_TEAM: &'static [Path] = &[];
    /// The input's `Deserialize`, if it has one.
    #[doc(hidden)]
    const INPUT_READER: Option<Reader> = None;

    #[doc(hidden)]
    #[inline]
    fn input_in_tenant(_input: &Self::Input, _principal: &PrincipalOf<Self>) -> bool {
        false
    }

    #[doc(hidden)]
    fn input_tenant(_input: &Self::Input) -> Option<&dyn Display> {
        None
    }

    #[doc(hidden)]
    fn input_team(_input: &Self::Input) -> Option<&dyn Display> {
        None
    }
}

/// What a permission declared with `#[activates]` or `#[support]` leads to.
#[derive(Clone, Copy, Debug)]
pub struct Elevation {
    pub role: u16,
    /// In seconds.
    pub longest: u32,
    pub support: bool,
}

/// A resource with its types erased.
#[derive(Debug)]
pub struct ResourceInfo {
    pub name: &'static str,
    pub description: &'static str,
    /// The rules of the resource's wildcard.
    pub rules: &'static [Rule],
    pub permissions: &'static [PermissionInfo],
    pub graph: Graph,
}

/// A permission with its types erased.
#[derive(Debug)]
pub struct PermissionInfo {
    pub key: &'static str,
    pub description: &'static str,
    pub rules: &'static [Rule],
    pub assignable: bool,
    pub elevates: bool,
    pub rule_fields: Option<&'static [&'static str]>,
}

impl PermissionInfo {
    pub const fn of<P: Permission>(description: &'static str) -> Self {
        Self {
            key: P::KEY,
            description,
            rules: P::RULES,
            assignable: P::ASSIGNABLE_AS.is_some(),
            elevates: P::ELEVATION.is_some(),
            rule_fields: P::RULE_FIELDS,
        }
    }
}

/// Every table that decides `T`, narrowest first.
pub const fn tables<T: Target>() -> [&'static [Rule]; 3] {
    [T::RULES, T::WIDER[0], T::WIDER[1]]
}

/// Every permission of a policy, with the tables that decide it.
pub fn permissions<V: Policy>() -> impl Iterator<Item = (&'static str, [&'static [Rule]; 3])> {
    V::COVERS.iter().flat_map(|resource| {
        let permissions = resource.permissions.iter();
        permissions.map(|permission| (permission.key, [permission.rules, resource.rules, V::RULES]))
    })
}

/// The wire name of the role or plan at this position.
pub(crate) fn role_name<V: Policy>(role: u16) -> &'static str {
    V::ROLES.get(usize::from(role)).map_or("", |role| role.name)
}
