//! `permdock hook pre-tool-use`.
//!
//! Claude Code runs the call unless a hook denies it or exits with 2, so every `Failure` that can
//! leave this module must have that code.

mod event;
mod held;
mod tools;

use std::path::Path;

use permdock_agents::{Answer, Ruling, ToolCall, ToolRules, Workspace};
use serde_json::json;

use self::event::Event;
use self::held::Hold;
use crate::args::PreToolUse;
use crate::failure::Failure;
use crate::{settings, terminal};

pub(crate) fn pre_tool_use(args: &PreToolUse) -> Result<(), Failure> {
    let hold = args.server.url.as_ref().map(|_| Hold::start(args)).transpose()?;
    let event = Event::read()?;
    let rules = settings::read(&args.rules, ToolRules::from_toml)?;
    // The agent's directory need not be ours.
    let file = std::path::absolute(&args.rules).map_err(Failure::Directory)?;
    let read_only = args.read_only.iter().map(String::as_str).chain(tools::OF_THE_SESSION);
    let rules = rules.guarding(file).read_only(read_only);

    let call = tools::translate(&event.tool_name, event.tool_input)?;
    let ruling = decide(&rules, &call, &event.cwd, args.project.as_deref())?;
    let is_final = match ruling.answer {
        // No server knows these as read-only, so it would hold each one.
        Answer::Allow => tools::OF_THE_SESSION.contains(&call.tool.as_str()),
        Answer::Ask => false,
        Answer::Deny => true,
    };
    let (answer, reason) = match hold.filter(|_| !is_final) {
        Some(hold) => hold.decide(&call, &event.cwd, ruling.answer == Answer::Ask),
        None => (ruling.answer, ruling.reason.to_string()),
    };
    let output = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": answer,
        "permissionDecisionReason": format!("PermDock: {}", terminal::inert(&reason)),
    } });
    terminal::print(&format!("{output}\n"))
}

fn decide(
    rules: &ToolRules,
    call: &ToolCall,
    cwd: &str,
    project: Option<&Path>,
) -> Result<Ruling, Failure> {
    let workspace =
        |path: &Path| Workspace::on_disk(path).map_err(|error| Failure::Event(error.to_string()));
    let ruling = rules.decide(call, &workspace(Path::new(cwd))?);
    // After `cd secrets`, a rule on `secrets/**` would match nothing in the directory itself.
    let root = project.and_then(|project| event::root_above(cwd, project));
    let Some((root, anchored)) = root.and_then(|root| Some((root, tools::anchored(call, cwd)?)))
    else {
        return Ok(ruling);
    };
    let from_root = rules.decide(&anchored, &workspace(&root)?);
    Ok(if from_root.answer > ruling.answer { from_root } else { ruling })
}
