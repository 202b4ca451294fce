//! The endpoints.

use std::collections::HashSet;

use permdock_core::{Policy, Problem};
use serde_json::{Map, Value, json};

use super::action::Action;
use super::address::Address;
use super::inquiry::Inquiry;
use super::pdp::{Pdp, Settings};
use super::question::{Batch, Question};
use crate::error::ConfigError;
use crate::flow::authenticate;
use crate::handle::PermDock;
use crate::http::access::Access;
use crate::http::exchange::Exchange;
use crate::http::input::read_json;
use crate::http::manifest::Route;
use crate::http::problems;
use crate::http::reply::Reply;

/// One of the AuthZEN endpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// Decides one question.
    Evaluation,
    /// Decides a batch.
    Evaluations,
    /// Lists the actions that a subject may take on a resource.
    SearchAction,
    /// The document that names the others.
    Metadata,
}

/// Path, name in the metadata document, and endpoint.
const API: [(&str, &str, Endpoint); 3] = [
    ("/access/v1/evaluation", "access_evaluation_endpoint", Endpoint::Evaluation),
    ("/access/v1/evaluations", "access_evaluations_endpoint", Endpoint::Evaluations),
    ("/access/v1/search/action", "search_action_endpoint", Endpoint::SearchAction),
];

/// A [`Pdp`] whose settings have been checked.
pub struct Service<V: Policy> {
    pub(super) address: Address,
    pub(super) settings: Settings<V>,
}

impl<V: Policy> Service<V> {
    /// What an adapter mounts.
    pub fn routes(&self) -> Vec<(Route, Endpoint)> {
        let (prefix, permission) = (&self.address.prefix, self.settings.permission);
        let access = Access::AuthZen { permission };
        let mut routes = Vec::from(API.map(|(path, _, endpoint)| {
            (Route { method: "POST", path: format!("{prefix}{path}"), access }, endpoint)
        }));
        let path = format!("/.well-known/authzen-configuration{prefix}");
        routes.push((Route { method: "GET", path, access: Access::Public }, Endpoint::Metadata));
        routes
    }

    /// Answers a request to one of those routes.
    pub async fn serve<X: Exchange<Policy = V>>(
        &self,
        permdock: &PermDock<V>,
        exchange: &mut X,
        endpoint: Endpoint,
    ) -> Reply {
        let mut reply = match self.answer(permdock, exchange, endpoint).await {
            Ok(reply) => reply,
            // AuthZEN's errors are bare messages, not Problem Details.
            Err(problem) => {
                let mut reply = Reply::json(problem.status, &problem.detail);
                reply.headers.extend(problem.headers);
                reply
            }
        };
        // The id is echoed unchecked: it arrived as a header's value, so it is valid as one.
        let id = exchange.header("x-request-id").map(String::from_utf8_lossy);
        reply.headers.extend(id.map(|id| ("x-request-id", id.into_owned())));
        reply
    }

    async fn answer<X: Exchange<Policy = V>>(
        &self,
        permdock: &PermDock<V>,
        exchange: &mut X,
        endpoint: Endpoint,
    ) -> Result<Reply, Box<Problem>> {
        if endpoint == Endpoint::Metadata {
            return Ok(self.metadata());
        }
        let caller =
            authenticate(permdock, exchange.subject()).await.map_err(problems::unavailable)?;
        (self.settings.admit)(permdock, &caller, X::ADAPTER)?;
        let (body, _) = read_json(exchange, permdock.shared.http.body_limits, None).await?;
        let body = Value::Object(body);
        let question = Question::read(&body, "")?;
        let mut inquiry = Inquiry::new(&self.settings, permdock, &caller);
        if endpoint == Endpoint::SearchAction {
            let names = inquiry.search(question).await?;
            let results = Vec::from_iter(names.iter().map(|name| json!({ "name": name })));
            return Ok(Reply::json(200, &json!({ "results": results })));
        }
        if endpoint == Endpoint::Evaluations {
            let batch = Batch::read(&body, question, self.settings.max_evaluations)?;
            if !batch.questions.is_empty() {
                let answers = inquiry.evaluate_all(batch).await?;
                return Ok(Reply::json(200, &json!({ "evaluations": answers })));
            }
        }
        Ok(Reply::json(200, &inquiry.evaluate(question).await?))
    }

    fn metadata(&self) -> Reply {
        let url = &self.address.identifier;
        let endpoints = API.map(|(path, name, _)| (name, format!("{url}{path}")));
        let members = [("policy_decision_point", url.clone())].into_iter().chain(endpoints);
        Reply::json(200, &Map::from_iter(members.map(|(name, url)| (name.into(), url.into()))))
    }
}

impl<V: Policy, State> Pdp<V, State> {
    /// Checks the settings, for an adapter to mount the result.
    pub fn into_service(self) -> Result<Service<V>, ConfigError> {
        let Self { url, settings, .. } = self;
        if settings.subjects.is_empty() {
            return Err(ConfigError::Setting(
                "the AuthZEN decision point knows no type of subject; add `.subject(\"user\", …)`",
            ));
        }
        let mut taken = HashSet::new();
        for Action { resource, name, .. } in &settings.actions {
            if !taken.insert((*resource, name.as_str())) {
                return Err(ConfigError::Wiring(format!(
                    "two AuthZEN actions of `{resource}` are named `{name}`; rename one"
                )));
            }
        }
        Ok(Service { address: Address::parse(&url)?, settings })
    }
}
