//! The server that clients talk to. It handles tools itself, and passes the rest to the app's
//! server.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use permdock_approvals::flow::{self, Commitment, Finishing, on_any_thread};
use permdock_approvals::http::tool;
use rmcp::handler::server::common::reject_cursor;
use rmcp::handler::server::tool::{ToolCallContext, ToolRouter};
use rmcp::model::{self, CacheScope, CallToolRequestParams, ListToolsResult};
use rmcp::service::{NotificationContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::approval;
use super::handler::{Context, ToolResult};
use super::permit::Refused;
use super::server::PermDockServer;
use super::tool::Tool;

/// An rmcp server whose every tool is protected, or declared public. Clones share the server.
///
/// It lists and calls the tools itself. Resources, prompts and all else pass to `S` unchecked.
pub struct Protected<S: PermDockServer>(pub(super) Arc<Inner<S>>);

pub(super) struct Inner<S: PermDockServer> {
    pub(super) server: Arc<S>,
    pub(super) tools: BTreeMap<String, Declared<S>>,
    pub(super) longest_wait: Duration,
}

pub(super) struct Declared<S: PermDockServer> {
    pub(super) description: model::Tool,
    pub(super) access: Access<S>,
}

pub(super) enum Access<S: PermDockServer> {
    /// A router of this one tool.
    Public(ToolRouter<S>),
    Guarded(Box<dyn Tool<S>>),
}

type Page = Option<model::PaginatedRequestParams>;
type Notified = NotificationContext<RoleServer>;

macro_rules! pass_on {
    (requests: $($method:ident($($name:ident: $type:ty),*) -> $output:ty;)*) => {$(
        async fn $method(&self, $($name: $type,)* context: Context) -> Result<$output, ErrorData> {
            self.0.server.$method($($name,)* context).await
        }
    )*};
    (notifications: $($method:ident($($name:ident: $type:ty),*);)*) => {$(
        async fn $method(&self, $($name: $type,)* context: Notified) {
            self.0.server.$method($($name,)* context).await;
        }
    )*};
}

impl<S: PermDockServer> Protected<S> {
    async fn call(
        self,
        request: CallToolRequestParams,
        context: Context,
        commitment: Commitment,
    ) -> ToolResult {
        let Inner { server, tools, longest_wait } = &*self.0;
        match tools.get(&*request.name).map(|tool| &tool.access) {
            Some(Access::Public(router)) => {
                router.call(ToolCallContext::new(server, request, context)).await
            }
            Some(Access::Guarded(tool)) => {
                approval::call(&**tool, server, request, &context, &commitment, *longest_wait).await
            }
            None => Err(ErrorData::invalid_params("tool not found", None)),
        }
    }
}

#[allow(deprecated, reason = "older clients still send these requests")]
impl<S: PermDockServer> ServerHandler for Protected<S> {
    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> ToolResult {
        let call = |commitment| self.clone().call(request, context, commitment);
        Finishing::new(Commitment::default(), on_any_thread, call).await
    }

    async fn list_tools(&self, page: Page, context: Context) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let Inner { server, tools, .. } = &*self.0;
        let subject = flow::authenticate(server.permdock(), server.subject(&context)).await;
        let subject = subject
            .map_err(|outage| Refused::from(*tool::refusal(outage.into())).into_protocol_error())?;
        let offered = tools.values().filter(|tool| match &tool.access {
            Access::Public(_) => true,
            Access::Guarded(tool) => tool.is_offered_to(server, &subject),
        });
        let offered = offered.map(|tool| tool.description.clone()).collect();
        let list = ListToolsResult::with_all_items(offered);
        Ok(list.with_cache_scope(CacheScope::Private).with_ttl_ms(0))
    }

    fn get_tool(&self, name: &str) -> Option<model::Tool> {
        self.0.tools.get(name).map(|tool| tool.description.clone())
    }

    fn get_info(&self) -> model::ServerConfig {
        self.0.server.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [model::ProtocolVersion]> {
        self.0.server.supported_protocol_versions()
    }

    fn negotiate_initialize(
        &self,
        request: &model::InitializeRequestParams,
    ) -> Result<model::InitializeResult, ErrorData> {
        self.0.server.negotiate_initialize(request)
    }

    fn accepted_subscription_filter(
        &self,
        requested: &model::SubscriptionFilter,
    ) -> Option<model::SubscriptionFilter> {
        self.0.server.accepted_subscription_filter(requested)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.0.server.listen(context).await
    }

    pass_on! {
        requests:
        ping() -> ();
        initialize(request: model::InitializeRequestParams) -> model::InitializeResult;
        discover() -> model::DiscoverResult;
        complete(request: model::CompleteRequestParams) -> model::CompleteResult;
        set_level(request: model::SetLevelRequestParams) -> ();
        get_prompt(request: model::GetPromptRequestParams) -> model::GetPromptResponse;
        list_prompts(page: Page) -> model::ListPromptsResult;
        list_resources(page: Page) -> model::ListResourcesResult;
        list_resource_templates(page: Page) -> model::ListResourceTemplatesResult;
        read_resource(request: model::ReadResourceRequestParams) -> model::ReadResourceResponse;
        read_resource_directory(request: model::ReadResourceDirectoryRequestParams)
            -> model::ReadResourceDirectoryResult;
        subscribe(request: model::SubscribeRequestParams) -> ();
        unsubscribe(request: model::UnsubscribeRequestParams) -> ();
        get_task(request: model::GetTaskParams) -> model::GetTaskResult;
        update_task(request: model::UpdateTaskParams) -> ();
        cancel_task(request: model::CancelTaskParams) -> ();
        list_skills(page: Page) -> model::ListSkillsResult;
        get_skill(request: model::GetSkillRequestParams) -> model::GetSkillResult;
        on_custom_request(request: model::CustomRequest) -> model::CustomResult;
    }

    pass_on! {
        notifications:
        on_cancelled(notification: model::CancelledNotificationParam);
        on_progress(notification: model::ProgressNotificationParam);
        on_initialized();
        on_roots_list_changed();
        on_custom_notification(notification: model::CustomNotification);
    }
}

impl<S: PermDockServer> Clone for Protected<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S: PermDockServer> fmt::Debug for Protected<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Protected").field(&self.0.tools.keys()).finish()
    }
}
