//! The proof that a call was granted.

pub use permdock_core::__private::Loaded;
use permdock_core::__private::features;
use permdock_core::{Permission, Subject};

use crate::handle::Clearance;

/// What a granted check decided on. Only the flow can make one.
#[non_exhaustive]
pub struct Authorized<P: Permission> {
    pub subject: Subject<P::Policy>,
    pub row: Loaded<P>,
    pub input: P::Input,
    pub clearance: Clearance,
}

/// Whether a check of `P` can use something up, so that a request must not pass it twice.
pub const fn may_spend<P: Permission>() -> bool {
    features::<P>().approvals || features::<P>().tenant_rules || features::<P>().quotas
}

/// Makes `#[protect(A)]` with `Permit<B>` an error.
#[diagnostic::on_unimplemented(
    message = "this handler is protected by `{P}`, so it cannot take a `{Self}`",
    label = "only a `Permit<{P}>` is proved here",
    note = "name the same permission in `#[protect(…)]` and in `Permit<…>`"
)]
pub trait PermitFor<P: Permission>: Sized {
    fn from_authorized(authorized: Authorized<P>) -> Self;
}

/// Defines an adapter's `Permit`. The orphan rule needs one type per framework to extract.
#[macro_export]
#[doc(hidden)]
macro_rules! __define_permit {
    () => {
        /// The proof that this request was granted `P`. Only a granted check makes one.
        ///
        /// It dereferences to the very row that was decided on.
        pub struct Permit<P: permdock_core::Permission>($crate::http::Authorized<P>);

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

            /// Takes the row, or `()` for a collection action.
            pub fn into_row(self) -> $crate::http::Loaded<P> {
                self.0.row
            }

            /// Takes the subject, the row and the input.
            pub fn into_parts(
                self,
            ) -> (permdock_core::Subject<P::Policy>, $crate::http::Loaded<P>, P::Input) {
                (self.0.subject, self.0.row, self.0.input)
            }
        }

        impl<P: permdock_core::Permission> std::ops::Deref for Permit<P> {
            type Target = $crate::http::Loaded<P>;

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
            fn from_authorized(authorized: $crate::http::Authorized<P>) -> Self {
                Self(authorized)
            }
        }
    };
}

pub use __define_permit as define_permit;
