//! What a word looks like, wherever it stands.

/// Values that switch something on or off, as in `auth: false`, and the names of types.
const SETTINGS: &[&str] = &[
    "0", "1", "basic", "bearer", "disabled", "enabled", "false", "include", "inherit", "no",
    "none", "null", "off", "on", "optional", "read", "required", "str", "string", "token", "true",
    "trust", "write", "yes",
];
/// In `--private-key a.pem`, the value says which key is used and gives nothing away.
const KEY_FILES: &[&str] = &[".json", ".key", ".p12", ".pem", ".txt", ".yaml", ".yml"];

/// Whether a character means something to a shell, or cannot be seen.
pub(super) fn ends_word(c: char) -> bool {
    c.is_whitespace() || c.is_control() || ";|&<>()$`'\"\\".contains(c)
}

/// Skips the `Bearer` of `Bearer a1b2`.
pub(super) fn after_scheme(value: &str) -> &str {
    let rest = ["bearer ", "basic ", "token "].iter().find_map(|scheme| {
        let (start, rest) = value.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme).then_some(rest)
    });
    rest.unwrap_or(value)
}

/// Whether a value looks generated, unlike the name of a program or a file.
pub(super) fn is_mixed(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let has_capital = value.bytes().any(|byte| byte.is_ascii_uppercase());
    !value.contains(' ') && ((digits > 0 && has_capital) || (digits >= 4 && value.len() >= 16))
}

/// Whether a text looks like a base64 key. A path such as `/sbin/reboot` has the same alphabet, so
/// more than an eighth of the text must be capitals.
pub(super) fn is_base64(text: &str) -> bool {
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    capitals * 8 > text.len()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

pub(super) fn is_setting(value: &str) -> bool {
    SETTINGS.iter().any(|setting| value.eq_ignore_ascii_case(setting))
}

pub(super) fn could_be_program(word: &str) -> bool {
    word.len() < 10 && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Whether approvers need to see a word: it is a path, an address, an option, a pattern, or an
/// operator after a string.
pub(super) fn says_what_is_done(word: &str) -> bool {
    // `{"` is only the start of JSON, so it may be hidden. `!!` makes YAML construct an object.
    let is_marked = word.starts_with(|c| "/~.-*{[@+,%:".contains(c)) && !word.starts_with("{\"");
    (is_marked && !(word.len() >= 20 && is_base64(word)))
        || word.starts_with("!!")
        || KEY_FILES.iter().any(|extension| word.ends_with(extension))
        || word.contains("://")
        || word.contains("../")
}
