//! Keeps an agent from rewriting the rules that bind it.

use std::cell::OnceCell;
use std::path::{self, Path, PathBuf};

use super::hit::Hit;
use super::shell::Word;
use super::target::{Subject, Target};
use super::tool::Kind;
use super::workspace::{Place, fold, fold_path};

const CONFIG_NAMES: [&str; 2] = [".permdock", "permdock.toml"];
/// How many of a call's arguments are resolved on disk. The rest are only compared as text.
const MOST_FOLLOWED: usize = 256;

/// Whether a call could change PermDock's config: `Yes` if it names the file, and `Maybe` for a
/// command that names the file's folder or has a wildcard that could match the file.
pub(super) fn could_change_config(target: &Target<'_>, guarded: &[PathBuf]) -> Hit {
    let config = Config { target, guarded, files: OnceCell::new() };
    let strings = target.strings.iter().copied();
    match &target.subject {
        // An edit changes only the file at its path, so its content is free to mention the config.
        Subject::Place(place) if target.kind == Kind::Edit => config.holds(place).into(),
        Subject::Script(script) => {
            let (words, names) = (&script.words, config.names());
            let is_aimed = |word: &Word| word.text.contains(".p") && word.could_name(".permdock");
            if words.iter().any(is_aimed)
                || config.is_among(words.iter().map(|word| word.text.as_str()), true)
                || config.is_among(strings, false)
            {
                Hit::Yes
            } else if words.iter().any(|word| names.iter().any(|name| word.could_name(name)))
                || config.has_folder_among(words)
            {
                Hit::Maybe
            } else {
                Hit::No
            }
        }
        // Text with spaces is taken for a prompt, which is free to mention the config too: a fetch
        // writes nothing, and each call that a subagent makes is decided by itself.
        Subject::Agent(_) | Subject::Host(_) => {
            config.is_among(strings.filter(|text| !text.contains(char::is_whitespace)), true).into()
        }
        _ => config.is_among(strings, true).into(),
    }
}

struct Config<'a> {
    target: &'a Target<'a>,
    guarded: &'a [PathBuf],
    files: OnceCell<Vec<PathBuf>>,
}

impl Config<'_> {
    fn names(&self) -> Vec<String> {
        let guarded = self.guarded.iter().filter_map(|path| path.file_name()?.to_str());
        guarded.chain(CONFIG_NAMES).map(fold).collect()
    }

    fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| self.find_files())
    }

    /// The paths of the config files, and on disk also where they lead if they are links.
    fn find_files(&self) -> Vec<PathBuf> {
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
        place.spellings().map(|path| fold_path(path)).any(|path| {
            path.iter().any(|part| CONFIG_NAMES.iter().any(|name| part == *name))
                || self.files().iter().any(|file| path.starts_with(file))
        })
    }

    fn is_among<'t>(&self, texts: impl Iterator<Item = &'t str>, as_paths: bool) -> bool {
        let (names, workspace) = (self.names(), self.target.workspace);
        texts.enumerate().any(|(index, text)| {
            let folded = fold(text);
            let is_followed = as_paths && index < MOST_FOLLOWED && !text.contains('\n');
            names.iter().any(|name| self.is_mentioned(&folded, name))
                || (is_followed && workspace.place(text, None).is_some_and(|at| self.holds(&at)))
        })
    }

    /// Whether `name` is in `text`, other than as a part of a longer name or in another folder.
    fn is_mentioned(&self, text: &str, name: &str) -> bool {
        let continues = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let is_elsewhere = |before: &str| {
            let path = before.strip_suffix('/').unwrap_or_default();
            let folder = &path[path.trim_end_matches(|c| continues(c) || c == '.').len()..];
            let ending = format!("{folder}/{name}");
            !CONFIG_NAMES.contains(&name)
                && folder.contains(continues)
                && !self.files().iter().any(|file| file.to_string_lossy().ends_with(&ending))
        };
        text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            !before.ends_with(continues) && !after.starts_with(continues) && !is_elsewhere(before)
        })
    }

    /// Whether a word names the config's folder, or is a wildcard in it. The workspace and the
    /// folders above it are left out, since ordinary commands name them.
    fn has_folder_among(&self, words: &[Word]) -> bool {
        let workspace = self.target.workspace;
        let roots = [&workspace.root, &workspace.real_root].map(|root| fold_path(root));
        let is_apart = |folder: &&Path| !roots.iter().any(|root| root.starts_with(folder));
        let folders: Vec<_> =
            self.files().iter().filter_map(|file| file.parent()).filter(is_apart).collect();
        let paths = words.iter().filter_map(|word| match word.is_known() {
            true => Some(word.text.as_str()),
            false => Some(word.text.rsplit_once('/')?.0),
        });
        let is_named_alike = |path: &&str| {
            let path = fold_path(Path::new(path));
            folders.iter().any(|folder| folder.file_name() == path.file_name())
        };
        paths.filter(is_named_alike).take(MOST_FOLLOWED).any(|path| {
            let is_folder = |at: &PathBuf| folders.contains(&fold_path(at).as_path());
            workspace.place(path, None).is_none_or(|place| place.spellings().any(is_folder))
        })
    }
}
