//! The traits that `define_permissions!` implements.

use std::fmt::Display;

use serde::Serialize;

use super::needs::Holding;
use super::relations::Graph;
use super::roles::{Claim, Kind, RoleInfo, RoleSet};
use super::row_id::RowId;
use super::rule::{Code, RelationRef, Rule, Values};
use crate::condition::given::{Given, Missing};
#[cfg(feature = "sea-query")]
use crate::condition::sql::tree::{Columns, Tree};
use crate::serde_internals::{Path, Reader};

/// Something that rules attach to: a permission or a wildcard.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a permission",
    label = "expected a permission from `define_permissions!`, such as `payout::Read`"
)]
pub trait Target: Sized + 'static {
    /// The vocabulary that declares it.
    type Policy: Policy;
    /// The resource's row type, whether or not this target takes a row.
    type Row: 'static;
    /// The declared input, or `()`.
    type Input: Serialize + 'static;
    /// Whether it takes a row and an input: `OnRow` or one of its three siblings.
    type Shape: Shape<Self::Row, Self::Input>;

    /// Whether its rules need facts loaded, or its row redacted.
    type Needs: Holding;

    /// Its own rules, without those of wildcards.
    const RULES: &'static [Rule];
    /// The functions of each of those rules, in the same order.
    const CODE: &'static [CodeOf<Self>];
    /// Whether the resource declares a `version` field.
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

/// The app's user type.
pub type PrincipalOf<T> = <<T as Target>::Policy as Policy>::Principal;
/// The generated `Role` enum.
pub type RoleOf<T> = <<T as Target>::Policy as Policy>::Role;
/// The functions of one rule of `T`.
pub type CodeOf<T> = Code<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
/// What those functions may read.
pub type GivenOf<'a, T> = Given<'a, <T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
/// The condition of one rule of `T`, as a tree.
#[cfg(feature = "sea-query")]
pub type TreeOf<T> = Tree<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;
/// The declared fields of the resource `T`, for SQL filters.
#[cfg(feature = "sea-query")]
pub type ColumnsOf<T> = Columns<<T as Target>::Row, <T as Target>::Input, PrincipalOf<T>>;

/// Whether a permission takes a row, an input, both or neither.
pub trait Shape<Row: 'static, Input: 'static>: 'static {
    /// Whether it takes a row.
    const HAS_ROW: bool;
    /// Whether it takes an input.
    const HAS_INPUT: bool;
    /// What a check takes: `&row`, `(&row, &input)`, `&input` or `()`.
    type Args<'a>: Copy;
    /// The row, or `()`.
    type Loaded: 'static;

    /// The row and the input among the arguments.
    fn split<'a>(args: Self::Args<'a>) -> (Option<&'a Row>, &'a Input);
    /// The row, if that is what was loaded.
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
    /// With the issuer, it identifies a person.
    pub id: &'a dyn Display,
    /// What people call them.
    pub name: Option<&'a dyn Display>,
    /// Who vouches for the id.
    pub issuer: Option<&'a dyn Display>,
    /// The active tenant.
    pub tenant: Option<&'a dyn Display>,
}

/// The fields that identify a row and its state.
#[derive(Default)]
pub struct RowNames<'a> {
    /// The row's id.
    pub id: Option<RowId<'a>>,
    /// The tenant that it belongs to.
    pub tenant: Option<&'a dyn Display>,
    /// The team that it belongs to.
    pub team: Option<&'a dyn Display>,
    /// What changes whenever the row does.
    pub version: Option<&'a dyn Display>,
}

/// A resource. Its generated `All` wildcard implements this.
pub trait Resource: Target<Input = ()> {
    /// The resource with its types erased.
    const INFO: ResourceInfo;
    /// Whether rows belong to a tenant.
    const TENANT_SCOPED: bool = false;
    /// Whether a denial looks like a missing row.
    const HIDDEN: bool = false;
    /// Its relations and links.
    const GRAPH: Graph = Graph { relations: &[], links: &[] };
    /// Its declared fields, for SQL filters.
    #[cfg(feature = "sea-query")]
    const COLUMNS: ColumnsOf<Self> = Columns::NONE;

    /// Visits its permissions, in the order of declaration.
    fn each_permission(visitor: &mut impl PermissionVisitor<Self>);

    /// Reads a row's id, tenant, team and version.
    fn names(_row: &Self::Row) -> RowNames<'_> {
        RowNames::default()
    }

    /// Whether the row belongs to the principal's tenant.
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

/// The wildcard of one resource, such as `doc::All`, or that of the whole policy.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a wildcard",
    label = "expected a resource's wildcard, such as `doc::All`, or the policy's `All`"
)]
pub trait Wildcard: Target<Input = ()> {
    /// Visits each resource that it covers.
    #[doc(hidden)]
    fn each_covered(visitor: &mut impl ResourceVisitor<Self::Policy>);
}

/// Implemented by the type that the vocabulary generates for a relation.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    label = "expected a name from a resource's `relations`, such as `doc::Editor`"
)]
pub trait Relation {
    /// The resource that declares it.
    type Resource: Resource;
    /// How a rule refers to it.
    const REF: RelationRef;
}

/// Generic code to run for each resource of a policy.
pub trait ResourceVisitor<V: Policy> {
    /// Runs it for `R`.
    fn visit<R: Resource<Policy = V>>(&mut self);
}

/// Generic code to run for each permission of a resource.
pub trait PermissionVisitor<R: Resource> {
    /// Runs it for `P`.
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
    /// The OAuth scope: `payout:release`, unless the vocabulary names another.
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
    /// The position of the role that is handed out.
    pub role: u16,
    /// The longest that the role may be held, in seconds.
    pub longest: u32,
    /// Whether it is support access, which is asked for from outside the tenant.
    pub support: bool,
}

/// A resource with its types erased.
#[derive(Debug)]
pub struct ResourceInfo {
    /// The wire name.
    pub name: &'static str,
    /// Its doc comment.
    pub description: &'static str,
    /// The rules of the resource's wildcard.
    pub rules: &'static [Rule],
    /// In the order of declaration.
    pub permissions: &'static [PermissionInfo],
    /// Its relations and links.
    pub graph: Graph,
}

/// A permission with its types erased.
#[derive(Debug)]
pub struct PermissionInfo {
    /// The wire name, such as `payout.release`.
    pub key: &'static str,
    /// Its doc comment.
    pub description: &'static str,
    /// Its own rules, without those of wildcards.
    pub rules: &'static [Rule],
    /// Whether a custom role may include it.
    pub assignable: bool,
    /// Whether it activates a role or gives support access.
    pub elevates: bool,
    /// The fields that a tenant's approval rules may read, if it takes such rules.
    pub rule_fields: Option<&'static [&'static str]>,
}

impl PermissionInfo {
    /// Erases the types of `P`.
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
    permissions_among(V::COVERS, V::RULES)
}

fn permissions_among(
    resources: &'static [ResourceInfo],
    of_all: &'static [Rule],
) -> impl Iterator<Item = (&'static str, [&'static [Rule]; 3])> {
    resources.iter().flat_map(move |resource| {
        let permissions = resource.permissions.iter();
        permissions
            .map(move |permission| (permission.key, [permission.rules, resource.rules, of_all]))
    })
}

/// The wire name of the role or plan at this position.
pub(crate) fn role_name(roles: &[RoleInfo], role: u16) -> &'static str {
    roles.get(usize::from(role)).map_or("", |role| role.name)
}
