//! casbin with the whole policy in its matcher, which it then evaluates once and not once per row.

use std::borrow::Cow;

use casbin::rhai::Dynamic;
use casbin::{CoreApi, DefaultModel, Enforcer, MemoryAdapter, Model};

use super::engine::{Engine, FACTS, Facts, Id, Scalar};
use crate::Result;

const MATCHER: &str = r#"r.org == r.post_org && (r.act == "read" || !r.locked && (r.role == "admin" || r.role == "editor" && r.act == "update" && r.author == r.user))"#;

pub struct Casbin(Enforcer);

impl Casbin {
    pub fn new() -> Result<Self> {
        let mut model = DefaultModel::default();
        model.add_def("r", "r", &FACTS.join(", "));
        model.add_def("p", "p", "unused");
        model.add_def("e", "e", "some(where (p.eft == allow))");
        model.add_def("m", "m", MATCHER);
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        Ok(Self(runtime.block_on(Enforcer::new(model, MemoryAdapter::default()))?))
    }
}

impl Engine for Casbin {
    const NAME: &str = "casbin";
    /// Script values, which skip the serde pass that a tuple of arguments takes.
    type Input = Vec<Dynamic>;

    fn input(&self, facts: &Facts<'_, impl Id>) -> Self::Input {
        Vec::from(facts.values(|value| match value {
            Scalar::Flag(flag) => flag.into(),
            // casbin builds its script engine with 32-bit integers.
            Scalar::Number(number) => Dynamic::from_int(number.try_into().expect("a small id")),
            Scalar::Text(text) => text.into(),
        }))
    }

    fn allows(&mut self, input: Cow<'_, Self::Input>) -> bool {
        self.0.enforce(input.into_owned()).expect("casbin evaluates the matcher")
    }
}
