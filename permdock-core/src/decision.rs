//! The three outcomes of a check.

use std::fmt;

use crate::binding::{Arguments, Binding};
use crate::call::Call;
use crate::denial::Denial;
use crate::diagnose::{alternatives, denials};
use crate::evaluate::{Outcome, outcome};
use crate::shape::Args;
use crate::subject::Subject;
use crate::token::Token;
use crate::vocabulary::{Permission, Policy};

/// The answer to [`Subject::decide`].
///
/// It borrows what was decided on, so tokens, denials and alternatives cost nothing until read.
#[must_use = "a decision enforces nothing by itself"]
pub enum Decision<'a, P: Permission> {
    /// An allow matched, no deny did, and nobody need approve.
    Granted(Granted<'a, P>),
    /// The call must not run.
    Denied(Denied<'a, P>),
    /// The call may run once people have approved it.
    ApprovalRequired(ApprovalRequired<'a, P>),
}

/// A granted call.
pub struct Granted<'a, P: Permission>(Call<'a, P>);

/// A denied call.
pub struct Denied<'a, P: Permission>(Call<'a, P>);

/// A call that needs approval.
pub struct ApprovalRequired<'a, P: Permission>(Call<'a, P>);

impl<V: Policy> Subject<V> {
    /// Whether the call is granted outright. One that needs approval is not.
    ///
    /// `args` is `&row`, `(&row, &input)`, `&input` or `()`, as the permission was declared.
    #[must_use = "a check enforces nothing by itself"]
    #[inline]
    pub fn can<'a, P: Permission<Policy = V>>(&'a self, _permission: P, args: Args<'a, P>) -> bool {
        outcome(Call::<P>::new(self, args)) == Outcome::Granted
    }

    /// Decides the call, without asking, spending or recording anything.
    #[inline]
    pub fn decide<'a, P: Permission<Policy = V>>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> Decision<'a, P> {
        let call = Call::new(self, args);
        match outcome(call) {
            Outcome::Granted => Decision::Granted(Granted(call)),
            Outcome::Denied => Decision::Denied(Denied(call)),
            Outcome::ApprovalRequired => Decision::ApprovalRequired(ApprovalRequired(call)),
        }
    }
}

impl<P: Permission> Granted<'_, P> {
    /// Identifies this very call. It is not a capability: holding it grants nothing.
    pub fn token(&self) -> Token {
        Binding::of(self.0, Arguments::default()).token()
    }
}

impl<P: Permission> ApprovalRequired<'_, P> {
    /// Binds an approval to this very call: subject, row, arguments, rules and shown fields.
    pub fn token(&self) -> Token {
        Binding::of(self.0, Arguments::default()).token()
    }
}

impl<P: Permission> Denied<'_, P> {
    /// Why each consulted role did not grant. Never empty.
    pub fn denials(&self) -> Vec<Denial> {
        denials(self.0)
    }

    /// The keys of the resource's other permissions that the subject does hold here.
    pub fn alternatives(&self) -> Vec<&'static str> {
        alternatives(self.0)
    }
}

impl<P: Permission> fmt::Debug for Decision<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Granted(granted) => granted.fmt(f),
            Self::Denied(denied) => denied.fmt(f),
            Self::ApprovalRequired(ask) => ask.fmt(f),
        }
    }
}

impl<P: Permission> fmt::Debug for Granted<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Granted").field(&P::KEY).finish()
    }
}

impl<P: Permission> fmt::Debug for Denied<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Denied").field(&P::KEY).field(&self.denials()).finish()
    }
}

impl<P: Permission> fmt::Debug for ApprovalRequired<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ApprovalRequired").field(&P::KEY).field(&self.token()).finish()
    }
}
