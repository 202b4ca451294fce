//! Refuses the checks that cannot stand inside a layer.
//!
//! A layer cannot see into the service that it wraps, so it must spend before calling it. A check of
//! another permission in there could refuse a call whose approval is gone, and could never resume
//! one of its own. A handler that takes an `Unspent` would find nothing left to roll back.
//!
//! A router cannot see into layers either, so the first call to meet such a check finds the mistake.
//! That call gets its approval back, and the layer refuses the route from then on.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard, OnceLock, PoisonError};

use permdock_core::Permission;

use crate::error::ConfigError;
use crate::flow::may_spend;
use crate::http_settings::{LayerOnRoute, SeenLayers};

fn conflict(outer: &str, inner: &str) -> ConfigError {
    ConfigError::Wiring(format!(
        "a layer checks `{outer}`, which can ask for approval, outside a check of `{inner}`, which could refuse the call after the approval is spent; check `{outer}` innermost, and let only one permission of a route ask"
    ))
}

pub(super) fn unspent_conflict(permission: &str) -> ConfigError {
    ConfigError::Wiring(format!(
        "a layer spends `{permission}` before a handler that takes an `Unspent`, so a rollback would not keep it; remove the layer from that route, and write `#[protect(…)]` on the handler"
    ))
}

/// One request's way through a layer that spends. The checks inside say on it that they have turned
/// the request back before its handler, and for which mistake in the wiring, if any.
#[derive(Clone)]
pub struct Passage(Arc<(LayerOnRoute, OnceLock<Option<ConfigError>>)>);

impl Passage {
    pub(super) fn turn_back(&self, mistake: Option<&ConfigError>) {
        _ = self.0.1.set(mistake.cloned());
    }

    /// Whether the request was turned back. After a mistake, the layer asks and spends no more on
    /// that route.
    pub(super) fn end(&self, seen: &SeenLayers) -> bool {
        let (place @ (_, route), turned_back) = &*self.0;
        if let (Some(Some(mistake)), Some(_)) = (turned_back.get(), route) {
            seen.mistakes().insert(place.clone(), mistake.clone());
        }
        turned_back.get().is_some()
    }
}

impl SeenLayers {
    /// Before the check of a layer for `P`. Fails if an earlier request has found a mistake on this
    /// route. A layer that never spends needs no passage.
    #[inline]
    pub(super) fn enter<P: Permission>(
        &self,
        route: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Passage>, ConfigError> {
        if const { !may_spend::<P>() } {
            return Ok(None);
        }
        self.any.store(true, Relaxed);
        let place = (P::KEY, route());
        if let Some(mistake) = self.mistakes().get(&place) {
            return Err(mistake.clone());
        }
        Ok(Some(Passage(Arc::new((place, OnceLock::new())))))
    }

    /// `mark` is the passage through a layer that can ask, if the request has made one.
    #[inline]
    pub(super) fn refuse_inside(
        &self,
        inner: &'static str,
        mark: impl FnOnce() -> Option<Passage>,
    ) -> Result<(), ConfigError> {
        let Some(passage) = self.any.load(Relaxed).then(mark).flatten() else {
            return Ok(());
        };
        let ((outer, _), _) = *passage.0;
        if outer == inner {
            return Ok(());
        }
        let mistake = conflict(outer, inner);
        passage.turn_back(Some(&mistake));
        Err(mistake)
    }

    fn mistakes(&self) -> MutexGuard<'_, HashMap<LayerOnRoute, ConfigError>> {
        self.mistakes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
