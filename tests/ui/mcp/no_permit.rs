include!("../fixtures/mcp_server.rs");

#[tool_router(server_handler)]
impl Server {
    #[tool]
    async fn read(&self) {}
}

fn serve(server: Server) {
    _ = Protected::builder(server, Server::tool_router()).protect("read", Server::read);
}
