fn main() {
    let _ = permdock_agents::tool_rules! { deny: ["Bash(rm:*)"] };
}
