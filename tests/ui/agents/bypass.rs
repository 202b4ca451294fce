fn main() {
    let _ = permdock_agents::tool_rules! { mode: Bypass };
}
