//! Keeps the project's path rules in force wherever the agent has moved to.
//!
//! After `cd secrets` or `cd ..`, a rule on `secrets/**` would match nothing in the directory itself.

use std::path::{self, Component, Path, PathBuf};

use permdock_agents::{Ruling, ToolCall, ToolRules, Workspace};

use crate::failure::Failure;

const FILE_TOOLS: [&str; 7] = ["read", "write", "edit", "notebook_edit", "ls", "glob", "grep"];

/// Decides the call both with `cwd` and with the project as the workspace, and gives the stricter
/// answer.
pub(super) fn decide(
    rules: &ToolRules,
    call: &ToolCall,
    cwd: &str,
    project: Option<&Path>,
) -> Result<Ruling, Failure> {
    let cwd = Path::new(cwd);
    let mut ruling = rules.decide(call, &workspace(cwd)?);
    let Some(project) = project.filter(|_| FILE_TOOLS.contains(&call.tool.as_str())) else {
        return Ok(ruling);
    };
    // Absolute, so that the call means the same from another workspace.
    let path = match call.input["path"].as_str().unwrap_or_default() {
        home if home.starts_with('~') => PathBuf::from(home),
        path => cwd.join(path),
    };
    let mut anchored = call.clone();
    anchored.input["path"] = path.to_string_lossy().into();
    let project = path::absolute(project).map_err(Failure::Directory)?;
    let worktree = worktree(cwd, &project);
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let stays = !climbs && worktree.as_ref().is_some_and(|root| path.starts_with(root));
    for root in worktree.into_iter().chain((!stays).then_some(project)).filter(|root| root != cwd) {
        let other = rules.decide(&anchored, &workspace(&root)?);
        if other.answer > ruling.answer {
            ruling = other;
        }
    }
    Ok(ruling)
}

/// The worktree that `cwd` is in, if any. Claude Code keeps whole checkouts under
/// `.claude/worktrees`, and `.claude` is otherwise protected.
fn worktree(cwd: &Path, project: &Path) -> Option<PathBuf> {
    let worktrees = project.join(".claude").join("worktrees").canonicalize().ok()?;
    let holds_it = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == worktrees);
    cwd.ancestors().find(|folder| folder.parent().is_some_and(holds_it)).map(Path::to_owned)
}

fn workspace(path: &Path) -> Result<Workspace, Failure> {
    Workspace::on_disk(path).map_err(|error| Failure::Event(error.to_string()))
}
