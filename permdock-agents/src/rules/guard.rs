//! Keeps an agent from rewriting the rules that bind it.

use std::path::{self, Path, PathBuf};

use super::target::{Subject, Target};
use super::tool::Kind;
use super::workspace::{Place, fold, fold_path};

const CONFIG_NAMES: [&str; 2] = [".permdock", "permdock.toml"];
/// How many arguments of one call are followed on disk. The rest are only read as text.
const MOST_FOLLOWED: usize = 256;

pub(super) fn could_change_config(target: &Target<'_>, guarded: &[PathBuf]) -> bool {
    let config = Config { target, guarded, files: Default::default() };
    match &target.subject {
        // An edit changes its path alone, so its text may mention the config.
        Subject::Place(place) if target.kind == Kind::Edit => config.holds(place),
        Subject::Script(script) => {
            let names = config.names();
            script.words.iter().any(|word| names.iter().any(|name| word.could_name(name)))
                || config.is_among(script.words.iter().map(|word| word.text.as_str()), true)
                || config.is_among(target.strings.iter().copied(), false)
        }
        _ => config.is_among(target.strings.iter().copied(), true),
    }
}

struct Config<'a> {
    target: &'a Target<'a>,
    guarded: &'a [PathBuf],
    files: std::cell::OnceCell<Vec<PathBuf>>,
}

impl Config<'_> {
    fn names(&self) -> Vec<String> {
        let guarded = self.guarded.iter().filter_map(|path| path.file_name()?.to_str());
        guarded.chain(CONFIG_NAMES).map(fold).collect()
    }

    /// Where the config really is, since it may be a link itself.
    fn files(&self) -> Vec<PathBuf> {
        let workspace = self.target.workspace;
        let guarded = self.guarded.iter().map(PathBuf::as_path);
        let all = guarded.chain(CONFIG_NAMES.map(Path::new));
        let mut files: Vec<_> = all.map(|path| workspace.root.join(path)).collect();
        if workspace.is_on_disk {
            let relative = self.guarded.iter().filter(|path| path.is_relative());
            files.extend(relative.filter_map(|path| path::absolute(path).ok()));
        }
        let real: Vec<_> = files.iter().filter_map(|path| workspace.resolve(path)).collect();
        files.iter().chain(&real).map(|path| fold_path(path)).collect()
    }

    fn holds(&self, place: &Place<'_>) -> bool {
        let files = self.files.get_or_init(|| self.files());
        place.spellings().map(|path| fold_path(path)).any(|path| {
            path.iter().any(|part| CONFIG_NAMES.iter().any(|name| part == *name))
                || files.iter().any(|file| path.starts_with(file))
        })
    }

    fn is_among<'t>(&self, texts: impl Iterator<Item = &'t str>, as_paths: bool) -> bool {
        let (names, workspace) = (self.names(), self.target.workspace);
        texts.enumerate().any(|(index, text)| {
            let folded = fold(text);
            let is_followed = as_paths && index < MOST_FOLLOWED && !text.contains('\n');
            names.iter().any(|name| mentions(&folded, name))
                || (is_followed && workspace.place(text, None).is_some_and(|at| self.holds(&at)))
        })
    }
}

/// Whether `name` is in `text` other than as a part of a longer name.
fn mentions(text: &str, name: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(continues) && !text[at + name.len()..].starts_with(continues)
    })
}
