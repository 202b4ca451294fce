//! One permission's checks in a policy of 4 rules, and in one of 4,000 over 1,000 resources.
//!
//! The policies are generated into one program, so that they are timed side by side.

use crate::report::{Target, ratio, time};
use crate::scratch::{Crate, permdock_core};
use crate::{Result, generate};

pub fn run() -> Result {
    let scratch = Crate::new("scale", "shared-target", &(permdock_core() + "fastrand = \"2\"\n"))?;
    scratch.write("main.rs", include_str!("program.rs"))?;
    scratch.write("timing.rs", include_str!("../timing.rs"))?;
    scratch.write("workload.rs", include_str!("../can/workload.rs"))?;
    scratch.write("small.rs", &policy(1))?;
    scratch.write("large.rs", &policy(1_000))?;
    scratch.write("crowded.rs", &generate::single(200, 20))?;

    for line in scratch.cargo(&["run", "--release", "--quiet"])?.lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [call, small, large] => {
                let (small, large) = (small.parse()?, large.parse()?);
                time(&format!("{call}, 4 rules"), small);
                time(&format!("{call}, 4,000 rules over 1,000 resources"), large);
                ratio(&format!("{call}, 4,000 rules / 4"), large / small, Target::AtMost(1.1));
            }
            [call, crowded] => {
                time(&format!("{call}, 200 rules on one permission"), crowded.parse()?);
            }
            _ => return Err(format!("expected a label and times, not `{line}`").into()),
        }
    }
    Ok(())
}

/// The same four rules for each resource. `Timed` is a permission from the middle.
fn policy(resources: usize) -> String {
    let (mut declared, mut rules) = (String::new(), String::new());
    for post in (0..resources).map(|number| format!("post{number}")) {
        declared +=
            &format!("{post}: Post {{ id: id, tenant: org, actions: [Read, Update, Delete] }},\n");
        rules += &format!(
            "allow({post}::Read).to(Role::Viewer);
            allow({post}::Update).to(Role::Editor).when(|post, user| post.author == user.id);
            allow([{post}::Update, {post}::Delete]).to(Role::Admin);
            deny([{post}::Update, {post}::Delete]).when(|post, _| post.locked);\n"
        );
    }
    let middle = resources / 2;
    format!(
        "use permdock_core::prelude::*;
        pub use self::post{middle}::Update as Timed;
        type User = crate::workload::User<u64, Role>;
        type Post = crate::workload::Post<u64>;
        define_permissions! {{
            principal: User {{ id: id, tenant: org, roles: role }},
            roles: [Viewer, Editor: Viewer, Admin: Editor],
            {declared}
        }}
        #[policy]
        fn posts() {{ {rules} }}"
    )
}
