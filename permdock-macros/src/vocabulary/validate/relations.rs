//! Resolves the names in relations and links.

use std::collections::HashMap;

use syn::ext::IdentExt;

use super::namespace::{Namespace, closures, resolve};
use crate::common::cfg::Cfg;
use crate::common::errors::Errors;
use crate::vocabulary::model::{Relation, Resource};

pub fn relations(resources: &mut [Resource], errors: &mut Errors) {
    for resource in resources.iter_mut() {
        let (mut relations, mut links) = (Namespace::new("relation"), Namespace::new("link"));
        resource
            .relations
            .retain(|relation| relations.claim(&relation.declared, &Cfg::default(), errors));
        resource.links.retain(|link| links.claim(&link.declared, &Cfg::default(), errors));
        include_siblings(resource, errors);
    }
    for position in 0..resources.len() {
        follow_links(resources, position, errors);
    }
    if errors.count() == 0 {
        check_held(resources, errors);
    }
}

/// Reports a relation that only ever leads to other relations, as `Viewer = parent.Viewer` does.
fn check_held(resources: &[Resource], errors: &mut Errors) {
    let relations = resources
        .iter()
        .flat_map(|resource| resource.relations.iter().map(move |relation| (resource, relation)));
    let key = |resource: &Resource, relation: &Relation| {
        (resource.declared.wire_name(), relation.declared.wire_name())
    };
    let mut confers: HashMap<_, Vec<_>> = HashMap::new();
    let mut found = Vec::new();
    for (resource, relation) in relations.clone() {
        let own = key(resource, relation);
        let siblings =
            relation.includes.iter().map(|&at| key(resource, &resource.relations[usize::from(at)]));
        let far = relation.hops.iter().map(|(link, far)| {
            (resource.links[usize::from(*link)].target_name.clone(), far.clone())
        });
        siblings.chain(far).for_each(|source| confers.entry(source).or_default().push(own.clone()));
        if relation.stored || !relation.fields.is_empty() {
            found.push(own);
        }
    }
    // Every relation includes itself, so those left in the map were never reached.
    while let Some(held) = found.pop() {
        found.extend(confers.remove(&held).unwrap_or_default());
    }
    let mut unheld =
        relations.filter(|(resource, relation)| confers.contains_key(&key(resource, relation)));
    if let Some((_, relation)) = unheld.find(|(_, relation)| !relation.hops.is_empty()) {
        let message = "nobody could hold this relation, because it leads only to others like it; \
                       add `stored |` or `row.<field> |`";
        errors.add(&relation.declared.ident, message);
    }
}

fn include_siblings(resource: &mut Resource, errors: &mut Errors) {
    let known = resource.relations.iter().map(|relation| &relation.declared);
    let mut edges = Vec::new();
    for relation in &resource.relations {
        let siblings = relation.siblings.iter();
        edges.push(
            siblings
                .filter_map(|name| {
                    Some((resolve(name, "relation", known.clone(), errors)?, name.clone()))
                })
                .collect(),
        );
    }
    let names: Vec<String> = known.map(|declared| declared.ident.unraw().to_string()).collect();
    for (relation, words) in resource.relations.iter_mut().zip(closures(
        &edges,
        &names,
        |_| "relations include each other",
        errors,
    )) {
        let is_included = |other: &u16| (words[usize::from(*other) / 64] >> (other % 64)) & 1 == 1;
        relation.includes = (0..=u16::MAX).take(names.len()).filter(is_included).collect();
    }
}

fn follow_links(resources: &mut [Resource], position: usize, errors: &mut Errors) {
    let own = &resources[position];
    let known = resources.iter().map(|resource| &resource.declared);
    let targets: Vec<_> = own
        .links
        .iter()
        .map(|link| resolve(link.target.as_ref()?, "resource", known.clone(), errors))
        .collect();
    let mut hops: Vec<Vec<(u16, String)>> = Vec::new();
    for relation in &own.relations {
        let resolved = relation.through.iter().filter_map(|(link, far)| {
            let link = resolve(link, "link", own.links.iter().map(|link| &link.declared), errors)?;
            let Resource { declared, relations, .. } = &resources[targets[link]?];
            let kind = format!("`{}` relation", declared.ident.unraw());
            let far = resolve(far, &kind, relations.iter().map(|one| &one.declared), errors)?;
            Some((u16::try_from(link).ok()?, relations[far].declared.wire_name()))
        });
        hops.push(resolved.collect());
    }
    let names: Vec<_> = targets
        .iter()
        .map(|target| target.map(|target| resources[target].declared.wire_name()))
        .collect();
    let own = &mut resources[position];
    own.links
        .iter_mut()
        .zip(names)
        .for_each(|(link, name)| link.target_name = name.unwrap_or_default());
    own.relations.iter_mut().zip(hops).for_each(|(relation, hops)| relation.hops = hops);
}
