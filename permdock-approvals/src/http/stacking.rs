//! Refuses the checks that cannot stand inside a layer.
//!
//! A layer cannot see into the service that it wraps, so it must spend before calling it. A check of
//! another permission in there could refuse a call whose approval is gone, and could never resume
//! one of its own. A handler that takes an `Unspent` would find nothing left to roll back.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use permdock_core::Permission;
use permdock_core::engine::features;

use super::access::Access;
use crate::error::ConfigError;
use crate::flow::may_spend;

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

/// What a layer or middleware checks.
#[derive(Clone, Copy, Debug)]
pub struct Layered {
    permission: &'static str,
    pub(super) asks: bool,
    spends: bool,
}

thread_local! {
    /// A router is handed layers of any type, often composed, so ours must announce themselves.
    static ANNOUNCED: RefCell<Option<Vec<Layered>>> = const { RefCell::new(None) };
}

impl Layered {
    pub const fn of<P: Permission>() -> Self {
        let asks = features::<P>().approvals || features::<P>().tenant_rules;
        Self { permission: P::KEY, asks, spends: may_spend::<P>() }
    }

    /// Tells a checked router, if one is listening. Call it when the layer is made or cloned.
    #[inline]
    pub fn announce(self) -> Self {
        _ = ANNOUNCED.try_with(|all| all.borrow_mut().iter_mut().for_each(|all| all.push(self)));
        self
    }

    /// Before the layer's own check. Fails if an earlier request has found a mistake on this route.
    #[inline]
    pub(super) fn enter(
        self,
        seen: &AskingLayers,
        route: impl FnOnce() -> Option<String>,
    ) -> Result<Option<Passage>, ConfigError> {
        if !self.spends {
            return Ok(None);
        }
        seen.any.store(true, Relaxed);
        let place = (self.permission, route());
        if let Some(mistake) = seen.mistakes().get(&place) {
            return Err(mistake.clone());
        }
        Ok(Some(Passage(Arc::new((place, OnceLock::new())))))
    }
}

/// The layers of a checked router, for finding a conflict at start-up.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    layers: Vec<&'static str>,
    conflict: Option<ConfigError>,
}

impl Stack {
    /// Adds the layers that `build` makes or clones, around those so far and the `routes`.
    pub fn wrap(&mut self, routes: impl Iterator<Item = Access>, build: impl FnOnce()) {
        let listening = ANNOUNCED.replace(Some(Vec::new()));
        build();
        let added = ANNOUNCED.replace(listening).unwrap_or_default();
        let declared = routes.filter_map(|access| match access {
            Access::Protected { permission, consumes, .. } => Some((permission, consumes)),
            _ => None,
        });
        for (inner, consumes) in declared.chain(self.layers.iter().map(|&layer| (layer, false))) {
            let mistake = added.iter().find_map(|outer| match outer.permission == inner {
                true => (outer.spends && consumes).then(|| unspent_conflict(inner)),
                false => outer.asks.then(|| conflict(outer.permission, inner)),
            });
            self.conflict = self.conflict.take().or(mistake);
        }
        self.layers.extend(added.iter().map(|layer| layer.permission));
    }

    pub fn merge(&mut self, other: Self) {
        self.layers.extend(other.layers);
        self.conflict = self.conflict.take().or(other.conflict);
    }

    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        self.conflict.clone().map_or(Ok(()), Err)
    }
}

/// A layer's permission, and the method and route of a request, where that is known.
type Place = (&'static str, Option<String>);

/// One request's way through a layer that spends. The checks inside say on it that they have turned
/// the request back before its handler, and for which mistake in the wiring, if any.
#[derive(Clone)]
pub struct Passage(Arc<(Place, OnceLock<Option<ConfigError>>)>);

impl Passage {
    pub(super) fn turn_back(&self, mistake: Option<&ConfigError>) {
        _ = self.0.1.set(mistake.cloned());
    }

    /// Whether the request was turned back. After a mistake, the layer asks and spends no more on
    /// that route.
    pub(super) fn end(&self, seen: &AskingLayers) -> bool {
        let (place @ (_, route), turned_back) = &*self.0;
        if let (Some(Some(mistake)), Some(_)) = (turned_back.get(), route) {
            seen.mistakes().insert(place.clone(), mistake.clone());
        }
        turned_back.get().is_some()
    }
}

/// What requests have shown of layers, where no checked router could see them.
#[derive(Default)]
pub(crate) struct AskingLayers {
    /// Saves every check of an app without one from looking for the mark.
    any: AtomicBool,
    mistakes: Mutex<HashMap<Place, ConfigError>>,
}

impl AskingLayers {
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

    fn mistakes(&self) -> MutexGuard<'_, HashMap<Place, ConfigError>> {
        self.mistakes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
