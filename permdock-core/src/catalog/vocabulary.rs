//! Names a policy's roles, resources and permissions.
//!
//! The table's structs are taken apart in full, so that a new field must be given a place.

use std::collections::{BTreeMap, BTreeSet};

use super::file::FORMAT;
use super::model::{self, Catalog, FieldMap};
use super::rules::{names, rules};
use crate::table::relations::{Graph, LinkInfo, RelationInfo};
use crate::table::roles::{Kind, RoleInfo, has_role};
use crate::table::shape::{has_input, has_row};
use crate::table::vocabulary::{
    Elevation, Permission, PermissionInfo, PermissionVisitor, Policy, Resource, ResourceInfo,
    ResourceVisitor, role_name,
};

type Fields = &'static [(&'static str, &'static str)];

impl Catalog {
    /// The catalog of a policy, without routes: `Catalog::of::<All>()`.
    pub fn of<V: Policy>() -> Self {
        let mut catalog = Self {
            permdock_catalog: FORMAT,
            approval_window_seconds: V::WINDOW,
            principal: field_map(V::FIELDS),
            roles: BTreeMap::new(),
            plans: BTreeMap::new(),
            rules: rules::<V>(),
            resources: BTreeMap::new(),
            routes: BTreeSet::new(),
        };
        catalog.add_roles(V::ROLES);
        V::each_resource(&mut Resources(&mut catalog.resources));
        catalog
    }

    fn add_roles(&mut self, roles: &[RoleInfo]) {
        for &RoleInfo { name, description, kind, holds } in roles {
            let held = roles.iter().zip(0..).filter(|&(_, at)| has_role(holds, at));
            let role = model::Role {
                description: description.to_owned(),
                global: kind == Kind::Global,
                inherits: held
                    .map(|(role, _)| role.name)
                    .filter(|&held| held != name)
                    .map(str::to_owned)
                    .collect(),
            };
            match kind {
                Kind::Tenant | Kind::Global => self.roles.insert(name.to_owned(), role),
                Kind::Plan => self.plans.insert(name.to_owned(), role),
            };
        }
    }
}

struct Resources<'a>(&'a mut BTreeMap<String, model::Resource>);

impl<V: Policy> ResourceVisitor<V> for Resources<'_> {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        let ResourceInfo { name, description, rules: _, permissions, graph } = R::INFO;
        let mut permissions = Permissions { infos: permissions.iter(), named: BTreeMap::new() };
        R::each_permission(&mut permissions);
        let resource = model::Resource {
            description: description.to_owned(),
            hidden: R::HIDDEN,
            fields: field_map(R::FIELDS),
            links: links(graph, R::FIELDS),
            relations: relations(graph, R::FIELDS),
            rules: rules::<R>(),
            permissions: permissions.named,
        };
        self.0.insert(name.to_owned(), resource);
    }
}

struct Permissions {
    /// In the order of the visits.
    infos: std::slice::Iter<'static, PermissionInfo>,
    named: BTreeMap<String, Box<model::Permission>>,
}

impl<R: Resource> PermissionVisitor<R> for Permissions {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        let Some(&PermissionInfo {
            key,
            description,
            rules: _,
            assignable: _,
            elevates: _,
            rule_fields,
        }) = self.infos.next()
        else {
            return;
        };
        let role = |position| role_name(R::Policy::ROLES, position).to_owned();
        let permission = model::Permission {
            scope: P::SCOPE.to_owned(),
            description: description.to_owned(),
            row: has_row::<P>(),
            input: has_input::<P>(),
            input_fields: field_map(P::FIELDS),
            read_only: P::READ_ONLY,
            assignable_as: P::ASSIGNABLE_AS.map(role),
            tenant_rules: rule_fields.map(names),
            elevation: P::ELEVATION.map(|Elevation { role: position, longest, support }| {
                model::Elevation { role: role(position), longest_seconds: longest, support }
            }),
            rules: rules::<P>(),
        };
        self.named.insert(key.to_owned(), permission.into());
    }
}

/// Leaves out those of relations and links, which are listed with them.
fn field_map(fields: Fields) -> FieldMap {
    let own = fields.iter().filter(|(meaning, _)| !meaning.contains(' '));
    own.map(|&(meaning, field)| (meaning.to_owned(), field.to_owned())).collect()
}

fn row_fields(fields: Fields, meaning: String) -> impl Iterator<Item = String> {
    fields.iter().filter(move |(own, _)| *own == meaning).map(|(_, field)| format!("row.{field}"))
}

fn links(Graph { relations: _, links }: Graph, fields: Fields) -> BTreeMap<String, String> {
    let link = |&LinkInfo { name, target, field: _ }| {
        let source = row_fields(fields, format!("link {name}")).next();
        (name.to_owned(), format!("{target} = {}", source.as_deref().unwrap_or("stored")))
    };
    links.iter().map(link).collect()
}

fn relations(Graph { relations, links }: Graph, fields: Fields) -> BTreeMap<String, model::Names> {
    let relation = |&RelationInfo { name, includes, stored, field: _, through }| {
        let siblings = includes.iter().map(|&at| relations[usize::from(at)].name);
        let siblings =
            siblings.filter(|&other| other != name).map(|other| format!("{other} of this row"));
        let far = through
            .iter()
            .map(|&(at, far)| format!("{far} of its {}", links[usize::from(at)].name));
        let own = row_fields(fields, format!("relation {name}"));
        (
            name.to_owned(),
            own.chain(siblings).chain(far).chain(stored.then(|| "stored".to_owned())).collect(),
        )
    };
    relations.iter().map(relation).collect()
}
