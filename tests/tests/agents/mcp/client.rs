//! rmcp's client, as a host would set it up.

use std::sync::Arc;

use permdock_tests::Server;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, ElicitRequestParams,
    ElicitResult, ElicitationAction, Implementation, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};
use tokio::sync::watch;

/// What a client speaks, and how it answers a link.
#[derive(Clone)]
pub struct Host {
    pub version: ProtocolVersion,
    pub elicitation: Value,
    pub answer: ElicitationAction,
    /// The links that it has shown.
    pub links: Arc<watch::Sender<Vec<String>>>,
}

impl Host {
    /// Speaks the current protocol, and accepts every link.
    pub fn with_links() -> Self {
        Self {
            version: ProtocolVersion::V_2026_07_28,
            elicitation: json!({ "url": {} }),
            answer: ElicitationAction::Accept,
            links: Arc::default(),
        }
    }

    pub fn plain() -> Self {
        Self { elicitation: Value::Null, ..Self::with_links() }
    }

    pub async fn connect(self, server: &Server, user: &str) -> Client {
        let config =
            StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", server.origin()));
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        self.over(StreamableHttpClientTransport::with_client(http, config.auth_header(user))).await
    }

    pub async fn over<E: std::error::Error + Send + Sync + 'static, A>(
        self,
        transport: impl IntoTransport<RoleClient, E, A>,
    ) -> Client {
        let lifecycle = match self.version.has_initialize() {
            true => ClientLifecycleMode::Initialize,
            false => {
                ClientLifecycleMode::Discover { preferred_versions: vec![self.version.clone()] }
            }
        };
        Client(self.serve_with_lifecycle(transport, lifecycle).await.unwrap())
    }
}

impl ClientHandler for Host {
    fn get_info(&self) -> ClientConfig {
        let capabilities: ClientCapabilities =
            serde_json::from_value(json!({ "elicitation": self.elicitation })).unwrap();
        ClientConfig::new(capabilities, Implementation::new("host", "1"))
            .with_protocol_version(self.version.clone())
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let ElicitRequestParams::UrlElicitationParams { url, .. } = request else {
            panic!("a form cannot approve")
        };
        self.links.send_modify(|links| links.push(url));
        Ok(ElicitResult::new(self.answer.clone()))
    }
}

pub struct Client(pub RunningService<RoleClient, Host>);

pub fn request(tool: &str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool.to_owned())
        .with_arguments(serde_json::from_value(arguments).unwrap())
}

impl Client {
    /// Follows `input_required` as rmcp does.
    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.send(request(tool, arguments)).await
    }

    pub async fn send(&self, request: CallToolRequestParams) -> Outcome {
        Outcome(self.0.call_tool(request).await.unwrap())
    }

    pub async fn tools(&self) -> Vec<String> {
        let tools = self.0.list_all_tools().await.unwrap();
        tools.into_iter().map(|tool| tool.name.into_owned()).collect()
    }

    pub async fn schema(&self, name: &str) -> Value {
        let tools = self.0.list_all_tools().await.unwrap();
        json!(tools.iter().find(|tool| tool.name == name).unwrap().input_schema)
    }

    pub fn links(&self) -> Vec<String> {
        self.0.service().links.borrow().clone()
    }

    /// The id of the request behind the first link, once that is shown.
    pub async fn shown(&self) -> String {
        let mut links = self.0.service().links.subscribe();
        let links = links.wait_for(|links| !links.is_empty()).await.unwrap();
        links[0].split_once("?request=").unwrap().1.to_owned()
    }
}

#[derive(Debug, PartialEq)]
pub struct Outcome(pub CallToolResult);

impl Outcome {
    pub fn ran(&self) -> bool {
        self.0.is_error != Some(true)
    }

    #[track_caller]
    pub fn json(self) -> Value {
        assert!(self.ran(), "{self:?}");
        self.0.structured_content.unwrap()
    }

    #[track_caller]
    pub fn text(self) -> String {
        assert!(self.ran(), "{self:?}");
        self.0.content[0].as_text().unwrap().text.clone()
    }

    #[track_caller]
    pub fn problem(self, status: u16) -> Value {
        assert!(!self.ran(), "{self:?}");
        let problem = self.0.structured_content.unwrap();
        assert_eq!(problem["status"], status, "{problem}");
        // For hosts that give the model only the text.
        assert_eq!(self.0.content[0].as_text().unwrap().text, problem.to_string());
        problem
    }

    #[track_caller]
    pub fn pending(self) -> Value {
        let problem = self.problem(403);
        assert_eq!(problem["type"], "https://permdock.com/problems/approval-required");
        assert_eq!(problem["approval"]["status"], "pending");
        assert!(problem["token"].as_str().unwrap().starts_with("pd1."));
        problem
    }

    #[track_caller]
    pub fn not_resumed(self, detail: &str) {
        let problem = self.problem(403);
        assert_eq!(problem["denials"][0]["detail"], detail, "{problem}");
    }
}
