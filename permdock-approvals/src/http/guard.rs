//! An enforcing check from inside a handler.

use permdock_core::engine::has_input;
use permdock_core::{Args, Check, Informed, Permission, Policy, Problem, Subject};

use super::arguments::{
    BodyHead, address, beside_input, drop_row_id, envelope, presented, target_extras,
};
use super::exchange::Exchange;
use super::manifest::id_parameter;
use super::problems;
use super::protect::arrival;
use super::reply::Reply;
use super::tape::{Chunks, Tape};
use crate::error::ConfigError;
use crate::flow::{Clearance, Commitment, Envelope, Extras, Presented, authenticate};
use crate::handle::{PermDock, Refusal};

/// What the macros hand a guard, since only they run before the handler's other extractors.
pub struct GuardShare<S: Chunks> {
    /// The handler's other extractors read the body from a clone of this.
    pub body: Tape<S>,
    /// The handler is polled as a `Finishing` on this.
    pub commitment: Commitment,
}

impl<S: Chunks> GuardShare<S> {
    /// Takes the request's body, before anything has read it.
    pub fn new(body: S) -> Self {
        Self { body: Tape::new(body), commitment: Commitment::default() }
    }
}

impl<S: Chunks> Clone for GuardShare<S> {
    fn clone(&self) -> Self {
        Self { body: self.body.clone(), commitment: self.commitment.clone() }
    }
}

/// All of a request that a later check needs.
pub struct Guarded<V: Policy, S: Chunks> {
    /// Who is calling.
    pub subject: Subject<V>,
    permdock: PermDock<V>,
    adapter: &'static str,
    method: String,
    path: String,
    address: String,
    is_routed: bool,
    presented: Presented,
    target: Extras,
    head: BodyHead,
    body: Option<Tape<S>>,
    commitment: Option<Commitment>,
}

impl<V: Policy, S: Chunks> Guarded<V, S> {
    /// Authenticates the caller. Without a `share`, no call can be approved.
    pub async fn of<X: Exchange<Policy = V>>(
        permdock: &PermDock<V>,
        exchange: &mut X,
        share: Option<GuardShare<S>>,
    ) -> Result<Self, Box<Reply>> {
        let read = async {
            Ok((
                authenticate(permdock, exchange.subject()).await.map_err(problems::unavailable)?,
                target_extras(exchange).await?,
            ))
        };
        let (subject, target) = read
            .await
            .map_err(|problem: Box<Problem>| Box::new(Reply::problem(*problem, exchange.path())))?;
        let (body, commitment) = share.map(|share| (share.body, share.commitment)).unzip();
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
            commitment,
        })
    }

    /// Enforces `P` on these arguments.
    pub async fn assert<'a, P: Permission<Policy = V>>(
        &'a self,
        args: Args<'a, P>,
    ) -> Result<Clearance, Box<Reply>> {
        let Self { permdock, subject, commitment, .. } = self;
        let (arrival, envelope) = (arrival(self.adapter, &self.method), self.envelope::<P>(args));
        let enforced = permdock
            .enforce_given::<P>(subject, args, arrival, envelope, commitment.as_ref())
            .await;
        enforced.map_err(|refusal| {
            self.reply(*problems::refusal(refusal, &permdock.shared.http.challenge))
        })
    }

    async fn envelope<'a, P: Permission<Policy = V>>(
        &'a self,
        args: Args<'a, P>,
    ) -> Result<Envelope, Refusal> {
        let call = self.permdock.call::<P>(&self.subject).with(args);
        let mut target = self.target.clone();
        if let Some((resource, id)) = call.place().row {
            let names: Vec<&str> =
                target.iter().map_while(|(name, _)| name.strip_prefix("path:")).collect();
            let position = id_parameter(resource, &names, || self.is_routed);
            drop_row_id(&mut target, position.map(|at| (at, id.to_string())).as_ref());
        }
        let tape = self.body.as_ref().ok_or(ConfigError::Setting(
            "a guard cannot bind an approval to a body that it does not see; take `Guard<…>` by that name, in a handler marked `#[protect(…)]` or `#[public]`",
        ))?;
        let mut body =
            self.head.extras(self.permdock.shared.http.body_limits, tape.whole()).await?;
        if let Some(input) = call.input.filter(|_| has_input::<P>()) {
            body = beside_input(body, input);
        }
        Ok(envelope(self.presented, self.address.clone(), target, body))
    }

    /// Loads the facts of these checks, without enforcing them.
    pub async fn inform(&self, checks: &[Check<'_, V>]) -> Result<Informed<'_, V>, Box<Reply>> {
        self.permdock
            .inform(&self.subject, checks)
            .await
            .map_err(|outage| self.reply(*problems::unavailable(outage)))
    }

    /// The answer for a missing row, which looks like that for a concealed one.
    pub fn not_found(&self) -> Box<Reply> {
        self.reply(*match self.subject.principal() {
            Some(_) => problems::not_found(),
            None => problems::unauthenticated(&self.permdock.shared.http.challenge),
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
        pub struct Guard<V: permdock_core::Policy>($crate::http::Guarded<V, $body>);

        impl<V: permdock_core::Policy> std::fmt::Debug for Guard<V> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple("Guard").field(self.subject()).finish()
            }
        }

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

#[doc(inline)]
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

#[doc(inline)]
pub use __define_refused as define_refused;
