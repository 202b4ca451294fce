//! What a handler has done with its guard, which decides whether its answer may be sent.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::error::ConfigError;
use crate::flow::Observed;
use crate::http::responder::{Rendered, Responder, is_success};
use crate::request::RequestId;

/// What a handler got from its `#[protect]`.
pub trait Held {
    /// Whether that is nothing, because nothing was checked before it started.
    const IS_UNCHECKED: bool = false;

    /// The request that was approved for it.
    fn request(&self) -> Option<RequestId>;
}

impl Held for () {
    const IS_UNCHECKED: bool = true;

    fn request(&self) -> Option<RequestId> {
        None
    }
}

impl Held for Observed {
    fn request(&self) -> Option<RequestId> {
        None
    }
}

impl<T: Held> Held for Vec<T> {
    fn request(&self) -> Option<RequestId> {
        self.first()?.request()
    }
}

/// The permits of one call all name the same request.
macro_rules! held {
    ($(($($other:ident),*))*) => {$(
        impl<First: Held, $($other),*> Held for (First, $($other,)*) {
            fn request(&self) -> Option<RequestId> {
                self.0.request()
            }
        }
    )*};
}

held! { () (B) (B, C) (B, C, D) (B, C, D, E) (B, C, D, E, F) }

/// It is shared by a handler's guard and the code that runs that handler.
#[derive(Default)]
pub struct GuardRecord {
    /// The keys of the `guard` list, or none.
    declared: &'static [&'static str],
    pub(super) responder: OnceLock<Responder>,
    was_used: AtomicBool,
    was_granted: AtomicBool,
    was_refused: AtomicBool,
    approval: Mutex<Approval>,
}

/// A request carries one token, so only one of its checks can need approval.
#[derive(Clone, Copy, Default)]
enum Approval {
    #[default]
    NotNeeded,
    Needed,
    Given(RequestId),
}

impl GuardRecord {
    pub(super) fn new(declared: &'static [&'static str]) -> Self {
        Self { declared, ..Self::default() }
    }

    pub(super) fn note_use(&self) {
        self.was_used.store(true, Relaxed);
    }

    pub(super) fn note_refusal(&self) {
        self.was_refused.store(true, Relaxed);
    }

    pub(super) fn note_grant(&self, request: Option<RequestId>) {
        self.was_granted.store(true, Relaxed);
        self.note_approval(request);
    }

    /// Notes the request that a check of this call has spent, if any.
    pub fn note_approval(&self, request: Option<RequestId>) {
        if let Some(request) = request {
            *self.approval.lock().unwrap_or_else(PoisonError::into_inner) =
                Approval::Given(request);
        }
    }

    /// Fails if another check has needed approval already, with the request that it has spent.
    pub(super) fn begin_approval(&self) -> Result<(), Option<RequestId>> {
        let mut approval = self.approval.lock().unwrap_or_else(PoisonError::into_inner);
        match std::mem::replace(&mut *approval, Approval::Needed) {
            Approval::NotNeeded => Ok(()),
            Approval::Needed => Err(None),
            Approval::Given(request) => Err(Some(request)),
        }
    }

    pub(super) fn refuse_undeclared(&self, permission: &str) -> Result<(), ConfigError> {
        self.note_use();
        match self.declared.is_empty() || self.declared.contains(&permission) {
            true => Ok(()),
            false => Err(ConfigError::Wiring(format!(
                "a handler asserts `{permission}`, which it does not declare; add it to the `guard` list of its `#[protect(…)]`"
            ))),
        }
    }

    /// Whether the handler, which held a `T`, has made the check that it owes.
    pub fn is_settled<T: Held>(&self) -> bool {
        match self.declared {
            [] => !T::IS_UNCHECKED || self.was_used.load(Relaxed),
            _ => self.was_granted.load(Relaxed),
        }
    }

    /// The refusal to send in place of an unsettled handler's answer, if that is a success.
    pub fn withhold(&self, status: u16) -> Option<Box<Rendered>> {
        let mistake = match self.declared {
            _ if !is_success(status, self.was_refused.load(Relaxed)) => return None,
            [] => "a `#[public]` handler took a `Guard` and succeeded without using it, so its answer is withheld; assert a permission, and declare it with `#[protect(guard = […])]`".to_owned(),
            keys => format!(
                "a handler succeeded without being granted `{}`, so its answer is withheld; call `guard.assert(…).await?` on every path that succeeds, or `guard.filter(…).await?` for a list",
                keys.join("` or `")
            ),
        };
        Some(
            self.responder
                .get()
                .cloned()
                .unwrap_or_default()
                .refuse(ConfigError::Wiring(mistake).into()),
        )
    }
}
