//! Where a path really leads.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::search::Search;

pub(super) const LONGEST_PATH: usize = 4096;
const MOST_LINKS: u32 = 40;

/// The folder that an agent works in. Relative paths and patterns start here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workspace {
    pub(super) root: PathBuf,
    pub(super) real_root: PathBuf,
    pub(super) is_on_disk: bool,
}

/// A workspace's path is not absolute.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the workspace {0:?} is not an absolute path")]
pub struct RelativeWorkspace(PathBuf);

/// The path of a call.
pub(super) struct Place<'a> {
    pub workspace: &'a Workspace,
    /// As written, made absolute and without `..`.
    pub written: PathBuf,
    /// The path with its links followed. There are two if the result depends on whether a tool
    /// removes `..` before or after it follows links.
    pub real: Vec<PathBuf>,
    /// Set if the call also reads what is below the path.
    pub search: Option<Search>,
}

impl Workspace {
    /// A folder on this machine. Symbolic links are followed, as the tools will follow them.
    ///
    /// # Errors
    ///
    /// If the path is not absolute.
    pub fn on_disk(path: impl AsRef<Path>) -> Result<Self, RelativeWorkspace> {
        let mut workspace = Self { is_on_disk: true, ..Self::remote(&path)? };
        if let Some(real_root) = workspace.resolve(path.as_ref()) {
            workspace.real_root = real_root;
        }
        Ok(workspace)
    }

    /// A folder on another machine. Paths are compared as text, and no disk is read.
    ///
    /// # Errors
    ///
    /// If the path is not absolute.
    pub fn remote(path: impl AsRef<Path>) -> Result<Self, RelativeWorkspace> {
        let path = path.as_ref();
        if !path.has_root() {
            return Err(RelativeWorkspace(path.to_owned()));
        }
        let root = without_dots(path);
        Ok(Self { real_root: root.clone(), root, is_on_disk: false })
    }

    pub(super) fn home(&self) -> Option<PathBuf> {
        self.is_on_disk.then(std::env::home_dir).flatten().filter(|home| home.has_root())
    }

    /// `None` if there is no telling where the path leads.
    pub(super) fn place(&self, path: &str, search: Option<Search>) -> Option<Place<'_>> {
        if path.is_empty() || path.len() > LONGEST_PATH || path.contains('\0') {
            return None;
        }
        let climbs = Path::new(path).components().any(|part| part == Component::ParentDir);
        let absolute = match path.split_once('/').unwrap_or((path, "")) {
            ("~", rest) if !climbs => self.home()?.join(rest.trim_start_matches('/')),
            (first, _) if first.starts_with('~') => return None,
            _ => self.root.join(path),
        };
        let written = without_dots(&absolute);
        let mut real = vec![self.resolve(&absolute)?];
        if climbs {
            real.push(self.resolve(&written)?);
        }
        Some(Place { workspace: self, written, real, search })
    }

    /// Follows links in a path that need not exist, which `canonicalize` cannot. `None` for a loop.
    pub(super) fn resolve(&self, path: &Path) -> Option<PathBuf> {
        fn follow(real: &mut PathBuf, path: &Path, links_left: &mut u32) -> Option<()> {
            for part in path.components() {
                step(real, part);
                if let (Component::Normal(_), Ok(target)) = (part, fs::read_link(&*real)) {
                    *links_left = links_left.checked_sub(1)?;
                    real.pop();
                    follow(real, &target, links_left)?;
                }
            }
            Some(())
        }
        if !self.is_on_disk {
            return Some(without_dots(path));
        }
        let (mut real, mut links_left) = (PathBuf::new(), MOST_LINKS);
        follow(&mut real, path, &mut links_left)?;
        Some(real)
    }
}

impl Place<'_> {
    pub fn is_in_workspace(&self) -> bool {
        self.real.iter().all(|path| path.starts_with(&self.workspace.real_root))
    }

    pub fn spellings(&self) -> impl Iterator<Item = &PathBuf> {
        self.real.iter().filter(|real| **real != self.written).chain([&self.written])
    }
}

fn step(path: &mut PathBuf, part: Component<'_>) {
    match part {
        Component::CurDir => {}
        Component::ParentDir => _ = path.pop(),
        _ => path.push(part),
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    path.components().for_each(|part| step(&mut plain, part));
    plain
}

/// Folds case, as a case-insensitive file system does. Upper-casing first also folds `ſ` to `s`.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

pub(super) fn fold_path(path: &Path) -> PathBuf {
    fold(&path.to_string_lossy()).into()
}

impl std::fmt::Display for Workspace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root.display().fmt(f)
    }
}
