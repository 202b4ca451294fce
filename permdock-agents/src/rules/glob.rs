//! Gitignore-style patterns.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Workspace;
use super::hit::Hit;
use super::workspace::{Place, fold, fold_path};

/// The most directory entries to walk. A search of a larger folder is assumed to reach any file.
const MOST_ENTRIES: usize = 20_000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A pattern, as the folder that it starts in and what it matches below that.
pub(super) struct Glob<'a> {
    anchor: Anchor,
    folder: &'a str,
    exact: Below,
    folded: Below,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    /// `*.pem`, `**/keys`
    Anywhere,
    /// `src/**`, `./src`
    Workspace,
    /// `/src`, which a gitignore file starts at the workspace and a person may mean as absolute.
    Slash,
    /// `//etc`
    Root,
    /// `~/.ssh`
    Home,
}

/// The part of a pattern from its first wildcard. A matcher costs more to compile than the rest of
/// a decision, so it is only built for a path that could match.
struct Below {
    line: String,
    matcher: OnceCell<Option<Gitignore>>,
}

impl<'a> Glob<'a> {
    pub fn new(pattern: &'a str) -> Self {
        let anchors = [
            ("//", Anchor::Root),
            ("~/", Anchor::Home),
            ("./", Anchor::Workspace),
            ("/", Anchor::Slash),
        ];
        let floats = pattern.starts_with("**/") || !pattern.trim_end_matches('/').contains('/');
        let (anchor, rest) = anchors
            .into_iter()
            .find_map(|(mark, anchor)| Some((anchor, pattern.strip_prefix(mark)?)))
            .unwrap_or((if floats { Anchor::Anywhere } else { Anchor::Workspace }, pattern));
        let (folder, line) = match rest.find(WILDCARDS) {
            _ if anchor == Anchor::Anywhere => ("", rest.to_owned()),
            None => (rest, String::new()),
            Some(wildcard) => {
                let (folder, below) =
                    rest.split_at(rest[..wildcard].rfind('/').map_or(0, |at| at + 1));
                (folder, if below == "**" { String::new() } else { format!("/{below}") })
            }
        };
        Self { anchor, folder, folded: Below::new(fold(&line)), exact: Below::new(line) }
    }

    /// Whether the pattern, in an allow rule, covers a path. The path must match after its links
    /// are followed, and case counts.
    pub fn allows(&self, place: &Place<'_>) -> bool {
        let Some(base) = self.allowed_base(place.workspace) else { return false };
        let covers = |path: &PathBuf| path.strip_prefix(&base).is_ok_and(|p| self.exact.matches(p));
        place.real.iter().all(covers)
    }

    /// The folder that an allow pattern starts in. Links among the folders that the pattern names
    /// are not followed, since an agent could have made one to widen the rule.
    fn allowed_base(&self, workspace: &Workspace) -> Option<PathBuf> {
        let (start, rest) = match self.anchor {
            Anchor::Home => (workspace.home()?, Path::new(self.folder)),
            Anchor::Root => {
                let absolute = Path::new("/").join(self.folder);
                if let Ok(inside) = absolute.strip_prefix(&workspace.root) {
                    return Some(workspace.real_root.join(inside));
                }
                // The top folder alone is resolved, because `/tmp` and `/etc` are links on macOS.
                let (top, rest) = self.folder.split_once('/').unwrap_or((self.folder, ""));
                (Path::new("/").join(top), Path::new(rest))
            }
            _ => return Some(workspace.real_root.join(self.folder)),
        };
        Some(workspace.resolve(&start)?.join(rest))
    }

    /// Whether the pattern, in a deny or ask rule, covers a path in any spelling or case. A search
    /// aimed at covered files matches, and one that might only come across them is a `Maybe`.
    pub fn restricts(&self, place: &Place<'_>) -> Hit {
        let workspace = place.workspace;
        if self.anchor == Anchor::Home && workspace.home().is_none() {
            // The home folder is unknown, so the pattern is matched under every folder.
            let below = self.exact.line.trim_start_matches('/');
            return Glob::new(&format!("//**/{}{below}", self.folder)).restricts(place);
        }
        let bases = self.restricted_bases(workspace);
        let hit = |path: &PathBuf| {
            if self.covers(&bases, path) {
                return Hit::Yes;
            }
            let Some(search) = &place.search else { return Hit::No };
            if self.covers(&bases, &path.join(search.filter.trim_start_matches("**/"))) {
                return Hit::Yes;
            }
            let folded = fold_path(path);
            let starts = bases.iter().filter_map(|(base, folded_base)| {
                if folded.starts_with(folded_base) {
                    Some(path)
                } else {
                    folded_base.starts_with(&folded).then_some(base)
                }
            });
            let mut starts: Vec<_> = starts.collect();
            starts.dedup();
            let names = Below::new(fold(search.names()));
            let is_read = |file: &Path| {
                let below = file.strip_prefix(path).or_else(|_| file.strip_prefix("/"));
                names.matches(&fold_path(below.unwrap_or(file))) && self.covers(&bases, file)
            };
            let may_reach = |start: &PathBuf| !workspace.is_on_disk || may_hold(start, is_read);
            if starts.into_iter().any(may_reach) { Hit::Maybe } else { Hit::No }
        };
        place.spellings().map(hit).max().unwrap_or(Hit::No)
    }

    /// The folders that the pattern may start in, each also case-folded.
    fn restricted_bases(&self, workspace: &Workspace) -> Vec<(PathBuf, PathBuf)> {
        let (root, top) = (workspace.root.clone(), PathBuf::from("/"));
        let mut bases = match self.anchor {
            Anchor::Anywhere => vec![root, workspace.real_root.clone(), top],
            Anchor::Workspace => vec![root, workspace.real_root.clone()],
            Anchor::Slash => vec![root, workspace.real_root.clone(), top],
            Anchor::Root => vec![top],
            Anchor::Home => workspace.home().into_iter().collect(),
        };
        bases.dedup();
        if !self.folder.is_empty() || self.anchor == Anchor::Home {
            bases.iter_mut().for_each(|base| base.push(self.folder));
            let real: Vec<_> = bases.iter().filter_map(|base| workspace.resolve(base)).collect();
            bases.extend(real);
            bases.dedup();
        }
        bases.into_iter().map(|base| (base.clone(), fold_path(&base))).collect()
    }

    fn covers(&self, bases: &[(PathBuf, PathBuf)], path: &Path) -> bool {
        let folded = fold_path(path);
        let mut under = bases.iter().filter_map(|(base, folded_base)| {
            Some((path.strip_prefix(base).ok(), folded.strip_prefix(folded_base).ok()?))
        });
        let matches = |(exact, folded): (Option<&Path>, &Path)| {
            // Lower-casing can make a class such as `[!a-z]` match less, so a pattern with a class
            // is also tried as written.
            self.folded.matches(folded)
                || (self.exact.line.contains('[') && exact.is_some_and(|p| self.exact.matches(p)))
        };
        match self.anchor {
            // Only the first base that holds the path is used. So for a path in the workspace, the
            // names of the folders above the workspace cannot match.
            Anchor::Anywhere => under.next().is_some_and(matches),
            _ => under.any(matches),
        }
    }
}

/// Whether a wanted file is below `start`, or there are too many files to tell. `.gitignore` and
/// the like are disregarded, since not every tool heeds them.
fn may_hold(start: &Path, is_wanted: impl Fn(&Path) -> bool) -> bool {
    let entries = WalkBuilder::new(start).standard_filters(false).build().flatten();
    entries.enumerate().any(|(count, entry)| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        count > MOST_ENTRIES || (!is_folder && is_wanted(entry.path()))
    })
}

impl Below {
    fn new(line: String) -> Self {
        Self { line, matcher: OnceCell::new() }
    }

    /// Whether the pattern matches a relative path or a folder above it.
    fn matches(&self, path: &Path) -> bool {
        if self.line.is_empty() || self.line == "**" {
            return true;
        }
        let name = self.line.trim_start_matches('/').trim_start_matches("**/");
        let is_one_name = !name.contains(WILDCARDS) && !name.contains('/');
        if is_one_name {
            return path.iter().any(|part| part == name);
        }
        let text = path.to_string_lossy();
        let literal = self.line.split(['[', '{']).next().unwrap_or_default();
        if text.is_empty() || !literal.split(['*', '?', '/']).all(|piece| text.contains(piece)) {
            return false;
        }
        let matcher = self.matcher.get_or_init(|| {
            GitignoreBuilder::new(".").add_line(None, &self.line).ok()?.build().ok()
        });
        // The matcher always exists, because `grammar` refuses patterns that do not compile.
        matcher.as_ref().is_some_and(|matcher| {
            let mut paths =
                path.ancestors().filter(|path| !path.as_os_str().is_empty()).enumerate();
            paths.any(|(up, path)| matcher.matched(path, up > 0).is_ignore())
        })
    }
}
