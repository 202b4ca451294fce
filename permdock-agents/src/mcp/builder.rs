//! Says who may call each of a server's tools.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use permdock_approvals::ConfigError;
use permdock_approvals::http::AnyPermit;
use rmcp::handler::server::tool::{ToolRoute, ToolRouter};

use super::handler::{Handler, TakesPermit, Unaware};
use super::layout::Layout;
use super::permit::Permit;
use super::protected::{Access, Declared, Inner, Protected};
use super::server::PermDockServer;
use super::tool::ToolPermission;

/// Well under the minute after which clients commonly drop a request.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Builds a [`Protected`] server. Every tool of the router must be declared, once.
#[must_use = "nothing is protected until this is built and served"]
pub struct Builder<S: PermDockServer> {
    inner: Inner<S>,
    undeclared: BTreeMap<String, ToolRoute<S>>,
    flaw: Option<String>,
}

impl<S: PermDockServer> Protected<S> {
    /// Starts protecting `tools`, such as the `tool_router()` that `#[tool_router]` generates.
    /// Its disabled tools are left out.
    pub fn builder(server: S, tools: ToolRouter<S>) -> Builder<S> {
        Builder {
            inner: Inner {
                server: Arc::new(server),
                tools: BTreeMap::new(),
                longest_wait: LONGEST_WAIT,
            },
            undeclared: tools.into_iter().map(|route| (route.name().to_owned(), route)).collect(),
            flaw: None,
        }
    }
}

impl<S: PermDockServer> Builder<S> {
    /// Serves the tool `name` with `method`, whose first parameter is a [`Permit`] or an
    /// [`Unspent`](super::Unspent) and so names its permission.
    ///
    /// The row's id, as `<resource>_id`, and the permission's input join the tool's input schema.
    pub fn protect<P, State, Via: 'static>(
        self,
        name: &str,
        method: impl TakesPermit<S, P, Via>,
    ) -> Self
    where
        P: ToolPermission<S, State>,
    {
        self.declare(name, |route| guarded(route, method, true))
    }

    /// Requires a permission for a tool that takes no permit.
    ///
    /// Its own arguments must include the row's id, as `<resource>_id` or else `id`, and the fields
    /// of the permission's input. They are parsed for the tool only after its approval is spent.
    pub fn require<P, State>(self, name: &str, _permission: P) -> Self
    where
        P: ToolPermission<S, State>,
        Permit<P>: Send,
    {
        self.declare(name, |route| {
            let tool = Unaware::<S, P>(ToolRouter::new().with_route(route.clone()), PhantomData);
            guarded(route, tool, false)
        })
    }

    /// Lets anyone list and call a tool.
    pub fn public(self, name: &str) -> Self {
        self.declare(name, |route| {
            let description = route.attr.clone();
            Ok(Declared {
                description,
                access: Access::Public(ToolRouter::new().with_route(route)),
            })
        })
    }

    /// How long a client that opened the inbox link is held for a verdict, before it is told that
    /// its request is still pending. The default is 20 seconds, and the most 15 minutes.
    pub fn longest_wait(mut self, wait: Duration) -> Self {
        self.inner.longest_wait = wait;
        self
    }

    /// Fails, naming the fix, if a tool was not declared or a declaration cannot work.
    pub fn build(self) -> Result<Protected<S>, ConfigError> {
        let flaw = if let Some(flaw) = self.flaw {
            flaw
        } else if !self.undeclared.is_empty() {
            format!(
                "nothing says who may call `{}`; declare each tool with `.protect(…)`, \
                 `.require(…)` or `.public(…)`",
                self.undeclared.into_keys().collect::<Vec<_>>().join("`, `")
            )
        } else if self.inner.server.get_info().capabilities.tools.is_none() {
            "the server does not announce its tools; write `#[tool_router(server_handler)]`, \
             or enable them in its `get_info`"
                .to_owned()
        } else {
            return Ok(Protected(Arc::new(self.inner)));
        };
        Err(ConfigError::Wiring(flaw))
    }

    fn declare(
        mut self,
        name: &str,
        declare: impl FnOnce(ToolRoute<S>) -> Result<Declared<S>, String>,
    ) -> Self {
        let declared = match self.undeclared.remove(name) {
            Some(route) => declare(route),
            None if self.inner.tools.contains_key(name) => Err("it is declared twice".to_owned()),
            None => Err("the router has no tool of that name".to_owned()),
        };
        match declared {
            Ok(tool) => _ = self.inner.tools.insert(name.to_owned(), tool),
            Err(flaw) => _ = self.flaw.get_or_insert(format!("cannot serve `{name}`: {flaw}")),
        }
        self
    }
}

fn guarded<S: PermDockServer, P: ToolPermission<S, State>, State, Via: 'static>(
    route: ToolRoute<S>,
    handler: impl Handler<S, Via, Permit: AnyPermit<Permission = P>>,
    takes_permit: bool,
) -> Result<Declared<S>, String> {
    let mut description = route.attr;
    let layout =
        Layout::of(P::needs(), Arc::make_mut(&mut description.input_schema), takes_permit)?;
    Ok(Declared { description, access: Access::Guarded(P::guard(handler, layout)) })
}

impl<S: PermDockServer> fmt::Debug for Builder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("undeclared", &self.undeclared.keys())
            .finish_non_exhaustive()
    }
}
