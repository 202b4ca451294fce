//! An enforcing check from inside a handler.

use permdock_core::__private::{Arguments, Facts, has_input};
use permdock_core::{Args, Check, Informed, Permission, Policy, Problem, Subject};
use serde::Serialize;

use super::arguments::{
    BodyHead, Extras, address, beside_input, drop_row_id, presented, target_extras,
};
use super::exchange::Exchange;
use super::flow::authenticate;
use super::problems::{self, Refused};
use super::reply::Reply;
use super::tape::{Chunks, Tape};
use super::transport::{refuse_head, stopped};
use crate::error::ConfigError;
use crate::handle::{Clearance, PermDock, Presented, Transport};
use crate::manifest::id_parameter;

/// All of a request that a later check needs.
#[derive(Debug)]
pub struct Guarded<V: Policy, Body> {
    pub subject: Subject<V>,
    pub permdock: PermDock<V>,
    adapter: &'static str,
    method: String,
    path: String,
    address: String,
    is_routed: bool,
    presented: Presented,
    target: Extras,
    head: BodyHead,
    /// Only the macros can reach the body before the handler's other extractors do.
    body: Option<Body>,
}

/// One `assert`, as the handle sees it.
struct Assertion<'a, V: Policy, Body, Input> {
    request: &'a Guarded<V, Body>,
    input: Option<&'a Input>,
    extras: Extras,
}

impl<V: Policy, S: Chunks, Input: Serialize> Transport for Assertion<'_, V, Tape<S>, Input> {
    type Error = Refused;

    fn adapter(&self) -> &'static str {
        self.request.adapter
    }

    fn presented(&self) -> Presented {
        self.request.presented
    }

    fn may_change(&self) -> Result<(), Refused> {
        refuse_head(&self.request.method)
    }

    async fn arguments(&mut self) -> Result<Arguments<'_>, Refused> {
        let Guarded { permdock, head, body, .. } = self.request;
        let tape = body.as_ref().ok_or_else(|| {
            problems::misconfigured(ConfigError::Setting(
                "a guard cannot bind an approval to a body that it does not see; take `Guard<…>` by that name, in a handler marked `#[protect(…)]` or `#[public]`",
            ))
        })?;
        let body = head.extras(permdock.shared.body_limits, tape.whole()).await?;
        self.extras.extend(match self.input {
            Some(input) => beside_input(body, input),
            None => body,
        });
        Ok(Arguments {
            input: None,
            extras: &self.extras,
            address: Some(&self.request.address),
            has_secret: false,
        })
    }
}

impl<V: Policy, S: Chunks> Guarded<V, Tape<S>> {
    pub async fn of<X: Exchange<Policy = V>>(
        permdock: &PermDock<V>,
        exchange: &mut X,
        body: Option<Tape<S>>,
    ) -> Result<Self, Box<Reply>> {
        let read = async {
            Ok((
                authenticate(permdock, exchange).await.map_err(problems::unavailable)?,
                target_extras(exchange).await?,
            ))
        };
        let (subject, target) = read
            .await
            .map_err(|problem: Refused| Box::new(Reply::problem(*problem, exchange.path())))?;
        Ok(Self {
            subject,
            permdock: permdock.clone(),
            adapter: X::ADAPTER,
            method: exchange.method().to_owned(),
            path: exchange.path().to_owned(),
            address: address(exchange),
            is_routed: exchange.is_routed(),
            presented: presented(exchange),
            target,
            head: BodyHead::of(exchange),
            body,
        })
    }

    pub async fn assert<'a, P: Permission<Policy = V>>(
        &'a self,
        args: Args<'a, P>,
    ) -> Result<Clearance, Box<Reply>> {
        let call = self.permdock.call::<P>(&self.subject).with(args);
        let mut extras = self.target.clone();
        if let Some((resource, id)) = call.place().row {
            let names: Vec<&str> =
                extras.iter().map_while(|(name, _)| name.strip_prefix("path:")).collect();
            let position = id_parameter(resource, &names, || self.is_routed);
            drop_row_id(&mut extras, position.map(|at| (at, id.to_string())).as_ref());
        }
        let input = call.input.filter(|_| has_input::<P>());
        let mut assertion = Assertion { request: self, input, extras };
        let judged = self.permdock.judge(call, Facts::default(), &mut assertion).await;
        judged.map_err(|stop| self.reply(*stopped(stop, &self.permdock.shared.challenge)))
    }

    pub async fn inform(&self, checks: &[Check<'_, V>]) -> Result<Informed<'_, V>, Box<Reply>> {
        self.permdock
            .inform(&self.subject, checks)
            .await
            .map_err(|outage| self.reply(*problems::unavailable(outage)))
    }

    pub fn not_found(&self) -> Box<Reply> {
        self.reply(*match self.subject.principal() {
            Some(_) => problems::not_found(),
            None => problems::unauthenticated(&self.permdock.shared.challenge),
        })
    }

    fn reply(&self, problem: Problem) -> Box<Reply> {
        Box::new(Reply::problem(problem, &self.path))
    }
}

/// Defines an adapter's `Guard`, whose methods fail with the `Refused` that is in scope.
#[macro_export]
#[doc(hidden)]
macro_rules! __define_guard {
    ($body:ty) => {
        /// An extractor for enforcing checks inside a handler, on rows that it loads itself.
        ///
        /// `V` is the policy's `All`. Extracting it authenticates the caller, and checks nothing.
        #[derive(Debug)]
        pub struct Guard<V: permdock_core::Policy>($crate::http::Guarded<V, $body>);

        impl<V: permdock_core::Policy> Guard<V> {
            /// Enforces a permission as `#[protect]` does: it loads facts, asks for an approval,
            /// resumes one by the request's header, and spends a quota.
            ///
            /// An approval is bound to `args`, the path, the query and the body. To see the body,
            /// the guard must be a parameter of a handler marked `#[protect]` or `#[public]`.
            pub async fn assert<'a, P: permdock_core::Permission<Policy = V>>(
                &'a self,
                _permission: P,
                args: permdock_core::Args<'a, P>,
            ) -> Result<$crate::Clearance, Refused> {
                self.0.assert::<P>(args).await.map_err(Refused)
            }

            /// Loads the facts that these checks need, without enforcing them.
            pub async fn inform(
                &self,
                checks: &[permdock_core::Check<'_, V>],
            ) -> Result<permdock_core::Informed<'_, V>, Refused> {
                self.0.inform(checks).await.map_err(Refused)
            }

            /// The answer for a row that is missing. It is the one that [`assert`](Self::assert)
            /// gives for a row that the caller must not learn of, so the two cannot be told apart.
            pub fn not_found(&self) -> Refused {
                Refused(self.0.not_found())
            }

            /// Who is calling.
            pub fn subject(&self) -> &permdock_core::Subject<V> {
                &self.0.subject
            }
        }
    };
}

pub use __define_guard as define_guard;

/// Defines an adapter's `Refused`, which the adapter then makes a response of.
#[macro_export]
#[doc(hidden)]
macro_rules! __define_refused {
    () => {
        /// The Problem Details answer of a check that did not pass. Return it with `?`.
        #[derive(Debug)]
        pub struct Refused(pub(crate) Box<$crate::http::Reply>);

        impl std::fmt::Display for Refused {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "PermDock answered {}", self.0.status)
            }
        }

        impl std::error::Error for Refused {}
    };
}

pub use __define_refused as define_refused;
