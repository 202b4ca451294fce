//! Prints rules in the policy language. Only the build script uses it.

use crate::model::{Condition, Effect, Grantee, Permission, RESOURCES, Rule, Target, permissions};

pub fn module(name: &str, rules: &[Rule]) -> String {
    let resources = RESOURCES.map(|(name, has_tenant)| {
        let tenant = if has_tenant { "org" } else { "none" };
        format!(
            "{name}: Data {{ id: id, tenant: {tenant}, actions: [#[read_only] Read, Edit, Send, Void], \
             collection: [#[read_only] List, Create(Data {{ tenant: org }})] }},\n"
        )
    });
    let call = |permission: Permission| {
        let args = if permission.action == "List" { "()" } else { "$data" };
        format!("$call!({}, {args}),", path(permission))
    };
    let calls: String = permissions().map(call).collect();
    let rules: String = rules.iter().map(statement).collect();
    format!(
        "pub mod {name} {{
            use permdock_core::prelude::*;
            use crate::cases::{{Data, User, unless_panicking}};

            define_permissions! {{
                principal: User {{ id: id, tenant: org, roles: roles, global_roles: staff, plans: plans }},
                roles: [Viewer, Clerk: Viewer, Finance: Viewer, Admin: Clerk + Finance, Suspended],
                global_roles: [Support: Viewer, Auditor],
                plans: [Free, Pro: Free],
                {resources}
            }}

            #[policy]
            fn generated() {{\n{rules}}}
        }}

        macro_rules! each_{name} {{
            ($call:ident, $data:expr) => {{{{ use crate::policies::{name}::*; [{calls}] }}}};
        }}
        ",
        resources = resources.concat(),
    )
}

fn path(permission: Permission) -> String {
    format!("{}::{}", permission.resource.0, permission.action)
}

fn statement(rule: &Rule) -> String {
    let target = match &rule.target {
        Target::These(these) => list(these.iter().copied().map(path)),
        Target::Resource(name) => format!("{name}::All"),
        Target::All => "All".to_owned(),
    };
    let head = match rule.effect {
        Effect::Allow => format!("allow({target})"),
        Effect::Deny => format!("deny({target})"),
        Effect::Ask => format!("ask({target})"),
        Effect::BreakGlass(purpose) => format!("break_glass({target}).purposes({purpose:?})"),
    };
    let names = |names: &[String]| (!names.is_empty()).then(|| format!("{names:?}"));
    let methods = [
        ("to", rule.to.as_ref().map(grantee)),
        ("when", rule.when.map(condition)),
        ("named", rule.name.as_ref().map(|name| format!("{name:?}"))),
        ("approval", rule.quorum.map(|people| format!("by(Role::Finance).quorum({people})"))),
        ("waives", names(&rule.waives)),
        ("lifts", names(&rule.lifts)),
        ("valid_from", rule.from.map(|(text, _)| format!("{text:?}"))),
        ("valid_until", rule.until.map(|(text, _)| format!("{text:?}"))),
    ];
    let methods =
        methods.into_iter().filter_map(|(name, value)| Some(format!(".{name}({})", value?)));
    format!("{head}{};\n", methods.collect::<String>())
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn grantee(who: &Grantee) -> String {
    match who {
        Grantee::Anyone => "anyone()".to_owned(),
        Grantee::Authenticated => "authenticated()".to_owned(),
        Grantee::Role(role) => format!("Role::{role}"),
        Grantee::Plan(plan) => format!("plan(Plan::{plan})"),
        Grantee::SecondFactor => "assurance(amr(\"mfa\"))".to_owned(),
        Grantee::AnyOf(items) => format!("any_of({})", list(items.iter().map(grantee))),
        Grantee::AllOf(items) => format!("all_of({})", list(items.iter().map(grantee))),
    }
}

fn condition(when: Condition) -> String {
    match when {
        Condition::Constant(value) => format!("|_, _| {value}"),
        Condition::Flags(flags) => format!("|data, _| data.has({flags})"),
        Condition::PanicsOn(flags, value) => {
            format!("|data, _| unless_panicking(data.has({flags}), {value})")
        }
        Condition::IsAuthor => "|data, user| data.author == user.id".to_owned(),
        Condition::UserIs(id) => format!("|_, user| user.id == {id}"),
    }
}
