//! Enforces a PermDock policy: asks for approvals, takes verdicts, and resumes a call at most once.
//!
//! [`PermDock`] is the handle. It needs no web framework, so a background job calls it directly;
//! `permdock-axum` and `permdock-actix` call it for you.
//!
//! ```
//! use permdock_approvals::{MemoryStore, PermDock, Refusal};
//! use permdock_core::prelude::*;
//!
//! struct User { name: &'static str, role: Role }
//!
//! define_permissions! {
//!     principal: User { id: name, roles: role },
//!     roles: [Developer, Lead],
//!     deploy { collection: [Start(String)] },
//! }
//!
//! #[policy]
//! fn deploys() {
//!     allow(deploy::Start).to(Role::Developer).approval(by(Role::Lead));
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let permdock = PermDock::new(MemoryStore::new());
//! let ann = Subject::new(User { name: "ann", role: Role::Developer });
//! let lee = Subject::new(User { name: "lee", role: Role::Lead }).human();
//! let version = "v42".to_owned();
//!
//! let Err(Refusal::ApprovalRequired(request)) = permdock.enforce(&ann, deploy::Start, &version).await
//! else { panic!("a deploy needs approval") };
//! permdock.approve(&lee, request.id, None).await?;
//!
//! assert!(permdock.resume(&ann, deploy::Start, &version, request.token).await.is_ok());
//! assert!(permdock.resume(&ann, deploy::Start, &version, request.token).await.is_err());
//! # Ok(())
//! # }
//! ```

// docs.rs builds with nightly, which marks each item with the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "catalog")]
pub mod catalog;
mod deadline;
mod error;
mod events;
pub mod evidence;
pub mod flow;
mod handle;
pub mod http;
mod http_settings;
#[doc(hidden)]
pub mod legible;
#[doc(hidden)]
pub mod loopback;
mod named_values;
pub mod relations;
mod request;
#[doc(hidden)]
pub mod secrets;
pub mod store;
mod telemetry;
#[cfg(feature = "testing")]
pub mod testing;

/// For implementing [`Notifier`], [`ApprovalRuleSource`] and the other async traits.
pub use async_trait::async_trait;
pub use error::{BoxError, ConfigError, Outage};
pub use events::{
    ApprovalEvent, DecisionEvent, DecisionSink, Happening, Notifier, Observation, Outcome, Retry,
    TracingSink,
};
#[cfg(feature = "webhook")]
pub use events::{Webhook, WebhookError};
pub use flow::{Claim, ClaimAll, Clearance, InTenant, Load, LoadMany, Observed, Params, RowKey};
pub use handle::{
    ApprovalRuleSource, Builder, Denied, InvalidRows, Page, Paging, PermDock, Refusal,
    RequestError, Step,
};
pub use http::access::Access;
#[cfg(feature = "authzen")]
#[doc(inline)]
pub use http::authzen::{Entity, Pdp};
pub use http::manifest::Route;
#[cfg(feature = "utoipa")]
#[doc(inline)]
pub use http::openapi::document_routes;
#[doc(inline)]
pub use http::{ProblemType, Reply, RequestHead};
pub use jiff::Timestamp;
#[cfg(feature = "multipart")]
pub use named_values::Upload;
pub use request::{
    Ineligible, Leaver, PlanStep, Request, RequestCheck, RequestId, RequestState, Requester,
    ResourceRef, Signature, Similar, Status, Verdict,
};
#[cfg(feature = "postgres")]
pub use store::PostgresStore;
#[cfg(feature = "sqlite")]
pub use store::SqliteStore;
pub use store::{Backlog, MemoryStore};
