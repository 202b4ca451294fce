//! PermDock for actix-web: protected handlers, a router that accepts no unprotected one, and the
//! routes that approvers use.
//!
//! ```
//! use actix_web::{App, HttpRequest, HttpServer, web};
//! use permdock_actix::prelude::*;
//! use permdock_actix::routing::{get, post};
//! use permdock_actix::{MemoryStore, Router, approval_routes};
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
//! struct State { permdock: PermDock<All> }
//!
//! impl PermDockState for State {
//!     type Policy = All;
//!
//!     fn permdock(&self) -> &PermDock<All> { &self.permdock }
//!
//!     async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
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
//! let routes = Router::new()
//!     .route("/deploys", post(start))
//!     .route("/health", get(health))
//!     .nest("/approvals", approval_routes::<All>())
//!     .with_state(web::Data::new(State { permdock: PermDock::new(MemoryStore::new()) }))?;
//! let server = HttpServer::new(move || App::new().configure(routes.config()));
//! # Ok::<(), permdock_actix::ConfigError>(())
//! ```
//!
//! `#[protect]` also works in a plain `App` that calls [`install`], and [`Protect`] protects scopes
//! and services without a macro.

// docs.rs builds with nightly, which marks each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod actions;
mod approver;
#[cfg(feature = "authzen")]
mod authzen;
mod declared;
mod exchange;
#[cfg(feature = "agents")]
mod gate;
mod guard;
mod long_poll;
mod middleware;
mod observing;
mod permit;
mod protected;
mod reply;
mod router;
pub mod routing;
mod several;
mod state;
mod table;
mod watched;

pub use actions::action_routes;
pub use approver::approval_routes;
#[cfg(feature = "authzen")]
pub use authzen::authzen_routes;
#[cfg(feature = "agents")]
pub use gate::gate_routes;
pub use guard::Guard;
pub use middleware::{Protect, ProtectService};
pub use permdock_macros::{
    ActixState as PermDockState, actix_observe as observe, actix_protect as protect,
    actix_public as public,
};
pub use permit::{Permit, Unspent};
pub use reply::Refused;
pub use router::{Router, Routes, Wrapped};
pub use state::{PermDockState, install};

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
    pub use crate as permdock_actix;
    pub use crate::{
        BoxError, Guard, InTenant, Load, LoadMany, Observed, Params, PermDock, PermDockState,
        Permit, Unspent, observe, protect, public,
    };
}

/// For the macros.
#[doc(hidden)]
pub mod __private {
    pub use crate::declared::{Declared, DeclaredService, Public};
    pub use crate::guard::WithGuard;
    pub use crate::observing::Observing;
    pub use crate::protected::{Answered, Protected};
    pub use crate::several::Several;
    pub use crate::state::{Incoming, extract_subject};
    pub use actix_web::Responder as Respond;
    pub use permdock_approvals::http::{
        Checked, Declaration, NotAPermit, Parameter, Routed, Rows, Selected, check, check_most,
    };
}
