use payouts::{All, Subject};
use permdock_agents::mcp::{PermDockServer, Protected};
use permdock_approvals::{BoxError, PermDock};
use rmcp::{RoleServer, service::RequestContext, tool, tool_router};

struct Server(PermDock<All>);

impl PermDockServer for Server {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &RequestContext<RoleServer>) -> Result<Subject, BoxError> {
        Ok(Subject::anonymous())
    }
}

#[tool_router(server_handler)]
impl Server {
    #[tool]
    async fn read(&self, _: permdock_agents::mcp::Permit<payouts::payout::Read>) {}
}

fn serve(server: Server) {
    _ = Protected::builder(server, Server::tool_router()).protect("read", Server::read);
}

fn main() {}
