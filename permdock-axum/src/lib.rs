//! PermDock for axum: protected handlers, a router that accepts no unprotected one, and the routes
//! that approvers use.
//!
//! ```
//! use axum::http::request::Parts;
//! use permdock_axum::prelude::*;
//! use permdock_axum::routing::{get, post};
//! use permdock_axum::{MemoryStore, Router, approval_routes};
//!
//! struct User { id: u64, roles: Vec<Role> }
//!
//! define_permissions! {
//!     principal: User { id: id, roles: roles },
//!     roles: [Developer, Lead],
//!     deploy { collection: [Start] },
//! }
//!
//! #[policy]
//! fn deploys() {
//!     allow(deploy::Start).to(Role::Developer).approval(by(Role::Lead));
//! }
//!
//! #[derive(Clone)]
//! struct App { permdock: PermDock<All> }
//!
//! impl PermDockState for App {
//!     type Policy = All;
//!
//!     fn permdock(&self) -> &PermDock<All> { &self.permdock }
//!
//!     async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
//!         // Your authentication goes here.
//!         Ok(Subject::anonymous())
//!     }
//! }
//!
//! #[protect(deploy::Start)]
//! async fn start() -> &'static str { "started" }
//!
//! #[public]
//! async fn health() -> &'static str { "ok" }
//!
//! let app: axum::Router = Router::new()
//!     .route("/deploys", post(start))
//!     .route("/health", get(health))
//!     .nest("/approvals", approval_routes())
//!     .with_state(App { permdock: PermDock::new(MemoryStore::new()) })?;
//! # Ok::<(), permdock_axum::ConfigError>(())
//! ```
//!
//! `#[protect]` also works in a plain `axum::Router`, and [`ProtectLayer`] protects routes and
//! services without a macro.

// docs.rs builds with nightly, which marks each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod actions;
mod approver;
#[cfg(feature = "authzen")]
mod authzen;
mod declared;
#[cfg(feature = "utoipa")]
mod documented;
mod exchange;
#[cfg(feature = "agents")]
mod gate;
mod guard;
mod layer;
mod observing;
mod permit;
mod protected;
mod router;
pub mod routing;
mod several;
mod slash;
mod state;
mod watched;
#[cfg(feature = "aide")]
mod with_aide;

pub use actions::action_routes;
pub use approver::approval_routes;
#[cfg(feature = "authzen")]
pub use authzen::authzen_routes;
pub use declared::PublicService;
#[cfg(feature = "agents")]
pub use gate::gate_routes;
pub use guard::{Guard, Refused};
pub use layer::{Protect, ProtectLayer};
pub use permdock_macros::{
    AxumState as PermDockState, axum_observe as observe, axum_protect as protect,
    axum_public as public,
};
pub use permit::{Permit, Unspent};
pub use router::Router;
pub use state::PermDockState;

// A web app depends on its adapter alone. Where both crates have a name, it is the handle's.
#[cfg(feature = "agents")]
pub use permdock_agents as agents;
pub use permdock_approvals::Denied;
#[cfg(feature = "catalog")]
pub use permdock_approvals::catalog;
#[cfg(feature = "testing")]
pub use permdock_approvals::testing;
pub use permdock_approvals::*;
pub use permdock_core::*;

#[allow(hidden_glob_reexports, reason = "keeps the shared flow out of the names above")]
mod http {}
#[allow(hidden_glob_reexports, reason = "keeps the shared flow out of the names above")]
mod flow {}
#[allow(hidden_glob_reexports, reason = "keeps what joins the crates out of the names above")]
mod engine {}
#[cfg(not(feature = "catalog"))]
#[allow(hidden_glob_reexports, reason = "both crates have one if the app turns it on there")]
mod catalog {}
#[cfg(not(feature = "testing"))]
#[allow(hidden_glob_reexports, reason = "both crates have one if the app turns it on there")]
mod testing {}

/// What a policy and its handlers import.
pub mod prelude {
    pub use permdock_core::prelude::*;

    // `#[protect]` reaches this crate by this name, also when the dependency is renamed.
    #[doc(hidden)]
    pub use crate as permdock_axum;
    pub use crate::{
        BoxError, Guard, InTenant, Load, LoadMany, Observed, Params, PermDock, PermDockState,
        Permit, Unspent, observe, protect, public,
    };
}

/// For the macros.
#[doc(hidden)]
pub mod __private {
    pub use crate::declared::{Public, PutDebugHandlerBelowProtectOrPublic};
    #[cfg(feature = "utoipa")]
    pub use crate::documented::Documented;
    pub use crate::guard::WithGuard;
    pub use crate::observing::Observing;
    pub use crate::protected::{Answered, Protected};
    pub use crate::several::Several;
    pub use crate::state::{Incoming, extract_subject};
    pub use axum::response::IntoResponse as Respond;
    pub use permdock_approvals::http::{
        Checked, NotAPermit, Parameter, Routed, Rows, Selected, check, check_most,
    };
}
