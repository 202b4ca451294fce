//! A tool that takes an `Unspent`, and never consumes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use permdock_agents::mcp::{PermDockServer, Protected, Unspent};
use permdock_approvals::{BoxError, MemoryStore, PermDock};
use permdock_core::prelude::*;
use permdock_tests::run_case;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, tool, tool_router};
use serde_json::json;

use crate::mcp::client::Host;
use crate::mcp::wiring::piped;

struct User {
    id: &'static str,
}

define_permissions! {
    principal: User { id: id },
    disk { collection: [Wipe] },
}

#[policy]
fn disks() {
    allow(disk::Wipe).to(authenticated()).approval(human());
}

#[derive(Clone)]
struct Wiper {
    permdock: PermDock<All>,
    is_busy: Arc<AtomicBool>,
}

impl PermDockServer for Wiper {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, _: &RequestContext<RoleServer>) -> Result<Subject, BoxError> {
        Ok(Subject::new(User { id: "ann" }))
    }
}

#[tool_router(server_handler)]
impl Wiper {
    #[tool]
    fn wipe(&self, _call: Unspent<disk::Wipe>) -> Result<String, String> {
        if self.is_busy.load(SeqCst) { Err("busy".to_owned()) } else { Ok("wiped".to_owned()) }
    }
}

#[test]
fn a_failure_keeps_the_approval_and_a_success_spends_it() {
    run_case(async {
        let permdock = PermDock::new(MemoryStore::new());
        let wiper = Wiper { permdock: permdock.clone(), is_busy: Arc::new(true.into()) };
        let tools = Protected::builder(wiper.clone(), Wiper::tool_router());
        let ann = piped(tools.protect("wipe", Wiper::wipe).build().unwrap(), Host::plain()).await;
        let pending = ann.call("wipe", json!({})).await.pending();
        let request = pending["approval"]["id"].as_str().unwrap().parse().unwrap();
        let bob = Subject::new(User { id: "bob" }).human();
        permdock.approve(&bob, request, None).await.unwrap();

        assert!(!ann.call("wipe", json!({})).await.ran());
        wiper.is_busy.store(false, SeqCst);
        assert_eq!(ann.call("wipe", json!({})).await.text(), "wiped");
        ann.call("wipe", json!({})).await.not_resumed("approval-consumed");
    });
}
