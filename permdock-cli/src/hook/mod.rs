//! `permdock hook pre-tool-use`.
//!
//! Claude Code runs the call unless a hook denies it or exits with 2, so every `Failure` that can
//! leave this module must have that code.

mod event;
mod held;
mod project;
mod tools;

use permdock_agents::{Answer, ToolRules};
use serde_json::json;

use self::event::Event;
use self::held::Hold;
use crate::args::PreToolUse;
use crate::failure::Failure;
use crate::{escape, settings, terminal};

pub(crate) fn pre_tool_use(args: &PreToolUse) -> Result<(), Failure> {
    let hold = args.server.url.as_ref().map(|_| Hold::start(args)).transpose()?;
    let event = Event::read()?;
    let rules = settings::read(&args.rules, ToolRules::from_toml)?;
    // The path is made absolute, since the agent may work in another directory than this process.
    let file = std::path::absolute(&args.rules).map_err(Failure::Directory)?;
    let read_only = args.read_only.iter().map(String::as_str).chain(tools::OF_THE_SESSION);
    let rules = rules.guarding(file).read_only(read_only);

    let call = tools::translate(&event.tool_name, event.tool_input)?;
    let ruling = project::decide(&rules, &call, &event.cwd, args.project.as_deref())?;
    let (answer, reason) = match hold.filter(|_| ruling.answer == Answer::Ask) {
        Some(hold) => hold.decide(&call, &event.cwd, &ruling.reason.to_string()),
        None => (ruling.answer, ruling.reason.to_string()),
    };
    let output = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": answer,
        "permissionDecisionReason": format!("PermDock: {}", escape::inert(&reason)),
    } });
    terminal::print(&format!("{output}\n"))
}
