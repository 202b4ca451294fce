//! Refuses another check inside a layer that can ask for approval.
//!
//! A layer cannot see into the service that it wraps, so it must spend before calling it. A check in
//! there could then refuse a call whose approval is gone, and could never resume one of its own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use permdock_core::__private::features;
use permdock_core::Permission;

use crate::access::Access;
use crate::error::ConfigError;

fn conflict(outer: &str, inner: &str) -> ConfigError {
    ConfigError::Wiring(format!(
        "a layer checks `{outer}`, which can ask for approval, outside a check of `{inner}`, which could refuse the call after the approval is spent; check `{outer}` innermost, and let only one permission of a route ask"
    ))
}

/// What a layer or middleware checks.
#[derive(Clone, Copy, Debug)]
pub struct Layered {
    permission: &'static str,
    asks: bool,
}

thread_local! {
    /// A router is handed layers of any type, often composed, so ours must announce themselves.
    static ANNOUNCED: RefCell<Option<Vec<Layered>>> = const { RefCell::new(None) };
}

impl Layered {
    pub const fn of<P: Permission>() -> Self {
        Self { permission: P::KEY, asks: features::<P>().approvals || features::<P>().tenant_rules }
    }

    /// Tells a checked router, if one is listening. Call it when the layer is made or cloned.
    #[inline]
    pub fn announce(self) -> Self {
        _ = ANNOUNCED.try_with(|all| all.borrow_mut().iter_mut().for_each(|all| all.push(self)));
        self
    }

    /// Before the layer's own check. What it returns goes into the request once that has passed.
    #[inline]
    pub(crate) fn enter(
        self,
        seen: &AskingLayers,
        route: impl FnOnce() -> Option<String>,
    ) -> Result<Option<AskingLayer>, ConfigError> {
        if !self.asks {
            return Ok(None);
        }
        seen.any.store(true, Relaxed);
        let layer = AskingLayer { permission: self.permission, route: route() };
        let inner = seen.conflicts().get(&layer).copied();
        inner.map_or(Ok(Some(layer)), |inner| Err(conflict(self.permission, inner)))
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
            Access::Protected { permission, .. } => Some(permission),
            _ => None,
        });
        for inner in declared.chain(self.layers.iter().copied()) {
            if let Some(outer) = added.iter().find(|outer| outer.asks && outer.permission != inner)
            {
                self.conflict.get_or_insert_with(|| conflict(outer.permission, inner));
            }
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

/// Marks a request that has passed a layer which can ask.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AskingLayer {
    permission: &'static str,
    route: Option<String>,
}

/// What requests have shown of such layers, where no checked router could see them.
#[derive(Default)]
pub(crate) struct AskingLayers {
    /// Saves every check of an app without one from looking for the mark.
    any: AtomicBool,
    /// With the permission that was found inside.
    conflicts: Mutex<HashMap<AskingLayer, &'static str>>,
}

impl AskingLayers {
    #[inline]
    pub(crate) fn refuse_inside(
        &self,
        inner: &'static str,
        mark: impl FnOnce() -> Option<AskingLayer>,
    ) -> Result<(), ConfigError> {
        match self.any.load(Relaxed).then(mark).flatten() {
            Some(outer) if outer.permission != inner => Err(self.remember(outer, inner)),
            _ => Ok(()),
        }
    }

    /// So that the layer asks and spends no more on this route.
    #[cold]
    fn remember(&self, outer: AskingLayer, inner: &'static str) -> ConfigError {
        let error = conflict(outer.permission, inner);
        if outer.route.is_some() {
            self.conflicts().insert(outer, inner);
        }
        error
    }

    fn conflicts(&self) -> MutexGuard<'_, HashMap<AskingLayer, &'static str>> {
        self.conflicts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
