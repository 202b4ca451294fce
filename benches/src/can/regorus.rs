//! regorus with the policy compiled to bytecode, on one virtual machine that is reused.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regorus::Value;
use regorus::languages::rego::compiler::Compiler;
use regorus::rvm::vm::RegoVM;

use super::engine::{Engine, FACTS, Facts, Id, Scalar};
use crate::Result;

const ENTRY: &str = "data.posts.allow";
const POLICY: &str = r#"
package posts

default allow := false

allow if {
    input.act == "read"
    input.org == input.post_org
}

allow if {
    input.role == "admin"
    input.org == input.post_org
    not input.locked
}

allow if {
    input.act == "update"
    input.role == "editor"
    input.org == input.post_org
    input.author == input.user
    not input.locked
}
"#;

pub struct Regorus {
    machine: RegoVM,
    keys: [Value; 7],
}

impl Regorus {
    pub fn new() -> Result<Self> {
        let mut engine = regorus::Engine::new();
        engine.add_policy("posts.rego".to_owned(), POLICY.to_owned())?;
        let policy = engine.compile_with_entrypoint(&ENTRY.into())?;
        let mut machine = RegoVM::new();
        machine.load_program(Compiler::compile_from_policy(&policy, &[ENTRY])?);
        Ok(Self { machine, keys: FACTS.map(Value::from) })
    }
}

impl Engine for Regorus {
    const NAME: &str = "regorus";
    type Input = Value;

    fn input(&self, facts: &Facts<'_, impl Id>) -> Value {
        let values = facts.values(|value| match value {
            Scalar::Flag(flag) => Value::from(flag),
            Scalar::Number(number) => Value::from(number),
            Scalar::Text(text) => Value::from(text),
        });
        self.keys.iter().cloned().zip(values).collect::<BTreeMap<_, _>>().into()
    }

    fn allows(&mut self, input: Cow<'_, Value>) -> bool {
        self.machine.set_input(input.into_owned());
        matches!(self.machine.execute().expect("regorus runs the program"), Value::Bool(true))
    }
}
