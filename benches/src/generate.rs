//! The source text of large policies.

const TYPES: &str = "
use permdock_core::prelude::*;

pub struct User { pub id: u64, pub org: u64, pub roles: Vec<Role> }
pub struct Row {
    pub id: u64, pub org: u64, pub revision: u32, pub author: u64, pub amount: u64, pub locked: bool,
}
";

/// Ten rules for each resource, in one policy function for each ten resources.
pub fn spread(resources: usize, roles: usize) -> String {
    let mut source = vocabulary(resources, roles);
    for first in (0..resources).step_by(10) {
        let rules: String =
            (first..resources.min(first + 10)).map(|number| ten_rules(number, roles)).collect();
        source += &format!("#[policy]\nfn policy{first}() {{\n{rules}}}\n");
    }
    source
}

fn ten_rules(number: usize, roles: usize) -> String {
    let [a, b, c] = [0, 1, 2].map(|offset| format!("Role::R{}", (number + offset) % roles));
    let r = format!("thing{number}");
    format!(
        r#"
    allow([{r}::Read, {r}::List]).to({a});
    allow({r}::Read).to(authenticated()).when(|row, user| row.author == user.id);
    allow({r}::Create).to(any_of([{a}, {b}]));
    allow({r}::Update).to({b}).when(|row, user| row.author == user.id && row.amount != {number});
    allow([{r}::Update, {r}::Delete]).to({c});
    allow({r}::Release).to({b});
    allow({r}::Delete).to({b}).approval(by({c}).quorum(2).ttl("30m").stale_on(ResourceChange));
    ask({r}::Release).when(|row, _| row.amount > {number}).approval(by({c}).show([amount]));
    deny([{r}::Update, {r}::Delete]).when(|row, _| row.locked).named("locked");
    deny({r}::Release).when(|row, user| row.author == user.id).named("own");
"#
    )
}

/// Every rule on one permission: of each ten, seven allow, one asks and two deny.
pub fn single(rules: usize, roles: usize) -> String {
    let rule = |number| {
        let role = format!("Role::R{}", number % roles);
        let when = format!("when(|row, _| row.amount == {number})");
        match number % 10 {
            0 | 1 => format!("deny(thing0::Release).to({role}).{when}.named(\"rule{number}\");\n"),
            2 => format!("ask(thing0::Release).{when}.approval(by({role}).quorum(2));\n"),
            _ => format!("allow(thing0::Release).to({role}).{when};\n"),
        }
    };
    let rules: String = (0..rules).map(rule).collect();
    format!("{}#[policy]\nfn rules() {{\n{rules}}}\n", vocabulary(1, roles))
}

/// Roles inherit in chains of five.
fn vocabulary(resources: usize, roles: usize) -> String {
    let role = |number| match number % 5 {
        0 => format!("R{number}, "),
        _ => format!("R{number}: R{}, ", number - 1),
    };
    let resource = |number| {
        format!(
            "thing{number}: Row {{ id: id, tenant: org, version: revision, \
             actions: [Read, Update, Delete, Release], collection: [List, Create] }},\n"
        )
    };
    let roles: String = (0..roles).map(role).collect();
    let resources: String = (0..resources).map(resource).collect();
    format!(
        "{TYPES}\ndefine_permissions! {{\nprincipal: User {{ id: id, tenant: org, roles: roles }},\n\
         roles: [{roles}],\n{resources}}}\n"
    )
}
