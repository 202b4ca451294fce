use permdock_agents::{Answer, Gate, GatedCall, Thread, ToolCall, ToolRules, Workspace};
use permdock_approvals::{MemoryStore, PermDock, Refusal, RequestId};
use permdock_core::prelude::*;
use serde_json::json;

pub struct User {
    id: &'static str,
    role: Role,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [Developer, Lead],
    tool { collection: [Call(GatedCall), Careless(GatedCall)] },
}

#[policy]
fn tools() {
    allow(tool::All).to(Role::Developer);
    ask(tool::Call).when(|call, _| call.asks).approval(by(Role::Lead).show([summary]));
    ask(tool::Call).when(|call, _| call.tool == "wire").approval(by(Role::Lead).quorum(2));
}

pub fn person(id: &'static str, role: Role) -> Subject {
    Subject::new(User { id, role }).human()
}

pub fn agent() -> Subject {
    person("dev", Role::Developer).with_actor(Actor::agent("coder")).with_all_scopes()
}

pub fn shell(command: &str) -> ToolCall {
    ToolCall::new("bash", json!({ "command": command }))
}

pub fn edit(path: &str) -> ToolCall {
    ToolCall::new("edit", json!({ "path": path }))
}

pub fn workspace() -> Workspace {
    Workspace::remote("/app").unwrap()
}

pub fn start(rules: ToolRules) -> (PermDock<All>, Thread<tool::Call>) {
    start_behind(&Gate::new(tool::Call, rules))
}

pub fn start_behind(gate: &Gate<tool::Call>) -> (PermDock<All>, Thread<tool::Call>) {
    let permdock = PermDock::new(MemoryStore::new());
    (permdock.clone(), gate.thread(&permdock, "t1", workspace()))
}

pub async fn answer(thread: &Thread<tool::Call>, call: ToolCall) -> Answer {
    match thread.check(&agent(), &call).await {
        Ok(_) => Answer::Allow,
        Err(Refusal::ApprovalRequired(_)) => Answer::Ask,
        Err(Refusal::Denied(_)) => Answer::Deny,
        Err(other) => panic!("{other}"),
    }
}

pub async fn asked(thread: &Thread<tool::Call>, call: ToolCall) -> RequestId {
    match thread.check(&agent(), &call).await {
        Err(Refusal::ApprovalRequired(request)) => request.id,
        other => panic!("{other:?}"),
    }
}
