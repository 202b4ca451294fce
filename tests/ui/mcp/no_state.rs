include!("../fixtures/mcp_server.rs");

#[tool_router(server_handler)]
impl Server {
    #[tool]
    async fn read(&self, _: permdock_agents::mcp::Permit<payouts::payout::Read>) {}
}

fn serve(server: Server) {
    _ = Protected::builder(server, Server::tool_router()).protect("read", Server::read);
}
