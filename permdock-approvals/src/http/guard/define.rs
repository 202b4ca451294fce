//! The types that each adapter defines for its guard.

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
                self.0.fmt(f)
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

            /// Enforces several checks as one call, such as the two sides of a transfer. They make
            /// one request for approval, and spend all or nothing.
            pub async fn assert_all(
                &self,
                checks: &[permdock_core::Check<'_, V>],
            ) -> Result<Vec<$crate::Clearance>, Refused> {
                self.0.assert_all(checks).await.map_err(Refused)
            }

            /// Keeps the rows on which the caller has this permission without an approval, such as
            /// the hits of a search. It counts as the handler's check, even if it keeps none, and
            /// asks and spends nothing.
            pub async fn filter<P, Row>(
                &self,
                permission: P,
                rows: Vec<Row>,
            ) -> Result<Vec<Row>, Refused>
            where
                P: permdock_core::Permission<
                        Policy = V,
                        Shape = permdock_core::engine::OnRow,
                        Input = (),
                        Row: Sync,
                    >,
                Row: std::borrow::Borrow<P::Row>,
            {
                self.0.filter(permission, rows).await.map_err(Refused)
            }

            /// What the caller can do with these rows, and without one. It enforces nothing.
            pub async fn actions<W: permdock_core::Wildcard<Policy = V>>(
                &self,
                of: W,
                rows: &[W::Row],
            ) -> Result<permdock_core::Actions, Refused> {
                self.0.actions(of, rows).await.map_err(Refused)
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
                self.0.subject()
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
        /// A check that did not pass, with the response that answers it. Return it with `?`.
        #[derive(Debug)]
        pub struct Refused(pub(crate) Box<$crate::http::Rendered>);

        impl Refused {
            /// Why, as far as the caller may know.
            pub fn refusal(&self) -> &$crate::Refusal {
                &self.0.refusal
            }
        }

        impl From<Refused> for $crate::Refusal {
            fn from(refused: Refused) -> Self {
                refused.0.refusal
            }
        }

        impl std::fmt::Display for Refused {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "PermDock answered {}", self.0.reply.status)
            }
        }

        impl std::error::Error for Refused {}
    };
}

#[doc(inline)]
pub use __define_refused as define_refused;
