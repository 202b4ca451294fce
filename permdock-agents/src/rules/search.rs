//! Which files a `grep` or `glob` looks at.

use super::grammar;

pub(super) struct Search {
    /// The tool's own pattern for files.
    pub filter: String,
}

impl Search {
    /// `None` for a filter that could lead out of the folder that is searched.
    pub fn filtered_by(filter: &str) -> Option<Self> {
        let mut choices = filter.split(['{', ',', ' ', '(', '|']);
        let bare = filter.replace(['{', '}', '\\', '[', ']'], "");
        let leaves = bare.contains("..") || choices.any(|choice| choice.starts_with(['/', '~']));
        (!leaves).then(|| Self { filter: filter.to_owned() })
    }

    /// Whether the filter is one simple pattern, which every search tool reads the same way.
    pub fn is_plain(&self) -> bool {
        let (before, braced) = self.filter.split_once('{').unwrap_or((&self.filter, "}"));
        !self.filter.contains(|c: char| c.is_whitespace() || "!\\([|".contains(c))
            && !before.contains(',')
            && braced.split_once('}').is_some_and(|(_, after)| !after.contains([',', '{']))
            && grammar::glob_fault(&self.filter).is_none()
    }

    /// A pattern that matches the name of every file searched. The filter's folders are dropped,
    /// because tools differ in how they read them.
    pub fn names(&self) -> &str {
        let name = self.filter.rsplit('/').next().filter(|_| self.is_plain());
        name.filter(|name| grammar::glob_fault(name).is_none()).unwrap_or("**")
    }
}
