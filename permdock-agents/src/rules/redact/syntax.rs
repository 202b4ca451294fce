//! What kind of text a string is, which says how much of it can be taken for a secret.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// A shell command, which is parsed.
    Command,
    /// A `.env` file.
    Variables,
    /// Settings, prose or a shell script, where a value needs no quotes.
    Data,
    /// Source code, in which only a quoted string can be a secret.
    Code,
    /// A file whose values are commands, whatever their names.
    Tasks,
}

const DATA_EXTENSIONS: &[&str] = &[
    "bash",
    "cfg",
    "cnf",
    "conf",
    "config",
    "ini",
    "json",
    "key",
    "md",
    "pem",
    "properties",
    "sh",
    "tfvars",
    "toml",
    "txt",
    "xml",
    "yaml",
    "yml",
    "zsh",
];
const TASK_FILES: &[&str] =
    &["composer.json", "deno.json", "justfile", "makefile", "package.json", "procfile"];
/// The members in which tools take a program.
const CODE_MEMBERS: &[&str] = &["code", "expression", "function", "query", "script", "sql"];

impl Syntax {
    pub fn of_file(path: &str) -> Self {
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        match name.trim_start_matches('.').rsplit_once('.') {
            _ if TASK_FILES.contains(&name.as_str()) => Self::Tasks,
            _ if name.starts_with(".env") || name.ends_with(".env") => Self::Variables,
            Some((_, extension)) if !DATA_EXTENSIONS.contains(&extension) => Self::Code,
            _ => Self::Data,
        }
    }

    pub fn of_member(name: &str) -> Option<Self> {
        CODE_MEMBERS.contains(&name).then_some(Self::Code)
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Code | Self::Tasks)
    }
}
