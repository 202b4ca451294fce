//! cedar-policy with the facts in the request's context, so that it builds no entity store.

use std::borrow::Cow;

use cedar_policy::{
    Authorizer, Context, Decision, Entities, EntityUid, PolicySet, Request, RestrictedExpression,
};

use super::engine::{Engine, FACTS, Facts, Id, Scalar};
use crate::Result;

const POLICY: &str = r#"
permit (principal, action == Action::"read", resource)
when { context.org == context.post_org };

permit (principal, action == Action::"update", resource)
when { context.role == "editor" && context.org == context.post_org && context.author == context.user };

permit (principal, action, resource)
when { context.role == "admin" && context.org == context.post_org };

forbid (principal, action, resource)
when { context.locked && action != Action::"read" };
"#;

pub struct Cedar {
    authorizer: Authorizer,
    policies: PolicySet,
    entities: Entities,
    principal: EntityUid,
    resource: EntityUid,
    actions: Vec<(&'static str, EntityUid)>,
}

impl Cedar {
    pub fn new() -> Result<Self> {
        let action = |name| Ok((name, format!(r#"Action::"{name}""#).parse()?));
        Ok(Self {
            authorizer: Authorizer::new(),
            policies: POLICY.parse()?,
            entities: Entities::empty(),
            principal: r#"User::"caller""#.parse()?,
            resource: r#"Post::"target""#.parse()?,
            actions: ["read", "update", "delete"].into_iter().map(action).collect::<Result<_>>()?,
        })
    }
}

impl Engine for Cedar {
    const NAME: &str = "cedar-policy";
    type Input = Request;

    fn input(&self, facts: &Facts<'_, impl Id>) -> Request {
        let values = facts.values(|value| match value {
            Scalar::Flag(flag) => RestrictedExpression::new_bool(flag),
            Scalar::Number(number) => RestrictedExpression::new_long(number),
            Scalar::Text(text) => RestrictedExpression::new_string(text.to_owned()),
        });
        // The action has a place of its own in a request.
        let pairs = FACTS.into_iter().zip(values).skip(1);
        let context = Context::from_pairs(pairs.map(|(name, value)| (name.to_owned(), value)))
            .expect("the names are distinct");
        let (_, action) =
            self.actions.iter().find(|(name, _)| *name == facts.action()).expect("a known action");
        Request::new(self.principal.clone(), action.clone(), self.resource.clone(), context, None)
            .expect("there is no schema to violate")
    }

    fn allows(&mut self, request: Cow<'_, Request>) -> bool {
        let response = self.authorizer.is_authorized(&request, &self.policies, &self.entities);
        response.decision() == Decision::Allow
    }
}
