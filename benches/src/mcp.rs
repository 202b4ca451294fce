//! Tool calls from rmcp's client over an in-memory pipe, beside the same server without PermDock.

use permdock_agents::mcp::{PermDockServer, Permit, Protected};
use permdock_approvals::{BoxError, PermDock};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{RequestContext, RunningService};
use rmcp::{RoleClient, RoleServer, ServerHandler, ServiceExt, tool, tool_router};
use serde_json::{Value, json};

use crate::office::{self, All, Batch, Office, Subject, access, batch, invoice};
use crate::runtime;
use crate::sampling::{sample, timed};

impl PermDockServer for Office {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &RequestContext<RoleServer>) -> Result<Subject, BoxError> {
        Ok(office::subject("alice"))
    }
}

#[tool_router(server_handler)]
impl Office {
    #[tool]
    async fn read(&self, _invoice: Permit<invoice::Read>) -> String {
        "ok".into()
    }

    #[tool]
    async fn release(&self, _invoice: Permit<invoice::Release>) -> String {
        "ok".into()
    }

    #[tool]
    async fn evaluate(&self, _access: Permit<access::Evaluate>) -> String {
        "ok".into()
    }

    #[tool]
    async fn draft(&self, _batch: Permit<batch::Draft>) -> String {
        "ok".into()
    }
}

struct Unprotected;

#[tool_router(server_handler)]
impl Unprotected {
    #[tool]
    async fn read(&self) -> String {
        "ok".into()
    }

    #[tool]
    async fn draft(&self, _batch: Parameters<Batch>) -> String {
        "ok".into()
    }
}

type Client = RunningService<RoleClient, ()>;

async fn connect(server: impl ServerHandler) -> crate::Result<Client> {
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move { server.serve(far).await.ok()?.waiting().await.ok() });
    Ok(().serve(near).await?)
}

pub fn run() -> crate::Result {
    let (runtime, permdock, bob) = (runtime()?, office::permdock()?, office::subject("bob"));
    let server = Protected::builder(Office(permdock.clone()), Office::tool_router())
        .protect("read", Office::read)
        .protect("release", Office::release)
        .protect("evaluate", Office::evaluate)
        .protect("draft", Office::draft)
        .build()?;
    let (ours, bare) =
        (runtime.block_on(connect(server))?, runtime.block_on(connect(Unprotected))?);
    let call = |client: &Client, tool: &'static str, arguments: &Value, runs: bool| {
        let arguments = serde_json::from_value(arguments.clone())?;
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let (time, result) = timed(|| runtime.block_on(client.call_tool(request)));
        let result = result?;
        assert_eq!(result.is_error != Some(true), runs, "{result:?}");
        crate::Result::Ok((time, result.structured_content.unwrap_or_default()))
    };

    sample(
        2_000,
        ["without PermDock", "granted", "denied", "ask", "resume", "tools/list"],
        |id| {
            let invoice = json!({ "invoice_id": id });
            // The first call to a server finds the caches cold.
            call(&bare, "read", &invoice, true)?;
            call(&ours, "read", &invoice, true)?;
            let (plain, _) = call(&bare, "read", &invoice, true)?;
            let (granted, _) = call(&ours, "read", &invoice, true)?;
            let (denied, _) = call(&ours, "evaluate", &json!({}), false)?;
            let (ask, problem) = call(&ours, "release", &invoice, false)?;
            let request =
                problem["approval"]["id"].as_str().ok_or("not held for approval")?.parse()?;
            runtime.block_on(permdock.approve(&bob, request, None))?;
            let (resume, _) = call(&ours, "release", &invoice, true)?;
            let (list, tools) = timed(|| runtime.block_on(ours.list_all_tools()));
            assert_eq!(tools?.len(), 3);
            Ok([plain, granted, denied, ask, resume, list])
        },
    )?;
    let batch = json!(Batch::seeded(10_000));
    sample(11, ["1 MB of arguments, without PermDock", "1 MB of arguments, granted"], |_| {
        Ok([call(&bare, "draft", &batch, true)?.0, call(&ours, "draft", &batch, true)?.0])
    })
}
