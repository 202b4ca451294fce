//! The proof that a call was granted.

use permdock_core::engine::{HeldRow, Holding, Loaded};
use permdock_core::{Permission, Subject};

use super::responder::Responder;
use crate::flow::{Authorized, Clearance};

/// What a permit holds: an [`Authorized`] call, whose row is redacted if a rule restricts its fields.
pub struct Permitted<P: Permission> {
    /// Who was granted the call.
    pub subject: Subject<P::Policy>,
    /// The row, a `Redacted` row, or `()`.
    pub row: HeldRow<P>,
    /// The declared input, or `()`.
    pub input: P::Input,
    /// The terms of the grant.
    pub clearance: Clearance,
}

impl<P: Permission> Permitted<P> {
    /// Takes the subject, the whole row and the input.
    #[inline]
    pub fn into_parts(self) -> (Subject<P::Policy>, Loaded<P>, P::Input) {
        (self.subject, P::Needs::release(self.row), self.input)
    }
}

impl<P: Permission> From<Authorized<P>> for Permitted<P> {
    #[inline]
    fn from(Authorized { subject, row, input, clearance, .. }: Authorized<P>) -> Self {
        Self { subject, row: P::Needs::hold(row, || clearance.fields()), input, clearance }
    }
}

/// Makes `#[protect(A)]` with `Permit<B>` an error.
#[diagnostic::on_unimplemented(
    message = "this handler is protected by `{P}`, so it cannot take a `{Self}`",
    label = "only a `Permit<{P}>` is proved here",
    note = "name the same permission in `#[protect(…)]` and in `Permit<…>`"
)]
pub trait PermitFor<P: Permission>: Sized {
    /// Whether the handler spends, rather than the flow.
    const CONSUMES: bool = false;

    /// `responder` words the refusal of a call that is still to be spent.
    fn from_authorized(authorized: Authorized<P>, responder: Option<&Responder>) -> Self;
}

/// A `Permit` or an `Unspent`, of whichever permission.
pub trait AnyPermit: PermitFor<Self::Permission> {
    /// Its permission.
    type Permission: Permission;
}

/// Defines an adapter's `Permit` and `Unspent`, with the `Refused` that is in scope. The orphan rule needs one type per framework to extract.
#[macro_export]
#[doc(hidden)]
macro_rules! __define_permit {
    () => {
        /// The proof that this request was granted `P`. Only a granted check makes one.
        ///
        /// It dereferences to the very row that was decided on. If a rule restricts the row's
        /// fields, that is a [`Redacted`](permdock_core::Redacted) row.
        pub struct Permit<P: permdock_core::Permission>($crate::http::Permitted<P>);

        impl<P: permdock_core::Permission> Permit<P> {
            /// Who was granted the call. Keep it to check again, as a long stream should.
            pub fn subject(&self) -> &permdock_core::Subject<P::Policy> {
                &self.0.subject
            }

            /// The declared input that was decided on.
            pub fn input(&self) -> &P::Input {
                &self.0.input
            }

            /// The request that was spent on this call, if it needed approval.
            pub fn request_id(&self) -> Option<$crate::RequestId> {
                self.0.clearance.request
            }

            /// What the handler owes alongside the call.
            pub fn obligations(&self) -> &[permdock_core::Obligation] {
                self.0.clearance.obligations()
            }

            /// All the terms of the grant: also its fields, its quota and an activation's membership.
            pub fn clearance(&self) -> &$crate::Clearance {
                &self.0.clearance
            }

            /// Takes the row, or `()` for a collection action. It does not compile if a rule
            /// restricts the row's fields.
            pub fn into_row(self) -> $crate::http::Loaded<P>
            where
                P: permdock_core::CoversWholeRow,
            {
                self.into_unredacted_row()
            }

            /// Takes the subject, the row and the input. It does not compile if a rule restricts
            /// the row's fields.
            pub fn into_parts(
                self,
            ) -> (permdock_core::Subject<P::Policy>, $crate::http::Loaded<P>, P::Input)
            where
                P: permdock_core::CoversWholeRow,
            {
                self.into_unredacted_parts()
            }

            /// Takes the row as a value that serialises with only the fields that this call covers.
            pub fn into_redacted(self) -> permdock_core::Redacted<$crate::http::Loaded<P>> {
                let fields = self.0.clearance.fields();
                permdock_core::Redacted::new(self.into_unredacted_row(), fields)
            }

            /// Takes the whole row, with the fields that this call does not cover.
            pub fn into_unredacted_row(self) -> $crate::http::Loaded<P> {
                self.into_unredacted_parts().1
            }

            /// Takes the subject, the whole row and the input.
            pub fn into_unredacted_parts(
                self,
            ) -> (permdock_core::Subject<P::Policy>, $crate::http::Loaded<P>, P::Input) {
                self.0.into_parts()
            }
        }

        impl<P: permdock_core::Permission> std::ops::Deref for Permit<P> {
            type Target = $crate::http::HeldRow<P>;

            fn deref(&self) -> &Self::Target {
                &self.0.row
            }
        }

        impl<P: permdock_core::Permission> std::fmt::Debug for Permit<P> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple("Permit").field(&P::KEY).field(self.subject()).finish()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P: permdock_core::Permission> $crate::http::PermitFor<P> for Permit<P> {
            #[inline(always)]
            fn from_authorized(
                authorized: $crate::flow::Authorized<P>,
                _: Option<&$crate::http::Responder>,
            ) -> Self {
                Self(authorized.into())
            }
        }

        /// Taken in place of a [`Permit`], by a handler that spends the call's approval and quota
        /// in its own transaction. All else has been checked.
        ///
        /// The row and the input are in the permit, which only [`consume`](Self::consume) gives.
        /// If the handler succeeds without consuming, the call is spent afterwards and the mistake is
        /// logged.
        #[must_use = "the call may not run until this is consumed"]
        pub struct Unspent<P: permdock_core::Permission>(
            $crate::flow::Authorized<P>,
            $crate::http::Responder,
        );

        impl<P: permdock_core::Permission> Unspent<P> {
            /// Spends in `transaction`, which must be on the store's database, so that your writes
            /// and the spent approval commit or roll back together. Do it first, and commit soon.
            /// After an error, roll back.
            pub async fn consume(
                self,
                transaction: &mut impl $crate::store::Transaction,
            ) -> Result<Permit<P>, Refused> {
                let consumed = self.0.consume(transaction).await;
                let permit = consumed.map(|authorized| Permit(authorized.into()));
                permit.map_err(|refusal| Refused(self.1.refuse(refusal)))
            }
        }

        impl<P: permdock_core::Permission> std::fmt::Debug for Unspent<P> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple("Unspent").field(&P::KEY).finish()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<P: permdock_core::Permission> $crate::http::PermitFor<P> for Unspent<P> {
            const CONSUMES: bool = true;

            fn from_authorized(
                authorized: $crate::flow::Authorized<P>,
                responder: Option<&$crate::http::Responder>,
            ) -> Self {
                Self(authorized, responder.cloned().unwrap_or_default())
            }
        }

        impl<P: permdock_core::Permission> $crate::http::Held for Permit<P> {
            fn request(&self) -> Option<$crate::RequestId> {
                self.0.clearance.request
            }
        }

        impl<P: permdock_core::Permission> $crate::http::Held for Unspent<P> {
            fn request(&self) -> Option<$crate::RequestId> {
                self.0.clearance.request
            }
        }

        impl<P: permdock_core::Permission> $crate::http::AnyPermit for Permit<P> {
            type Permission = P;
        }

        impl<P: permdock_core::Permission> $crate::http::AnyPermit for Unspent<P> {
            type Permission = P;
        }
    };
}

#[doc(inline)]
pub use __define_permit as define_permit;
