//! Recognises secrets by their name or shape, so that approvers are not shown them.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde_json::Value;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

/// How a secret's name ends, whatever its case and separators.
const ENDINGS: &[&str] = &[
    "accesskey",
    "accountkey",
    "apikey",
    "authorization",
    "clientkeydata",
    "cookie",
    "credential",
    "credentials",
    "encryptionkey",
    "licensekey",
    "masterkey",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "secretkeybase",
    "signingkey",
    "subscriptionkey",
    "token",
];
/// These count only as a whole word, since `bypass` and `compat` are no secrets.
const LAST_WORDS: &[&str] =
    &["auth", "jwt", "otp", "pass", "pat", "psk", "pw", "pwd", "sig", "signature"];
/// Names that mean a secret in a URL, and often something else outside one.
const PARAMETERS: &[&str] = &["hmac", "jsessionid", "key", "phpsessid", "sessionid"];
/// How the tokens of well-known services start.
const TOKEN_PREFIXES: &[&str] = &[
    "AIza",
    "AKIA",
    "ASIA",
    "GOCSPX-",
    "dckr_pat_",
    "dop_v1_",
    "eyJ",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "hf_",
    "hvs.",
    "npm_",
    "pypi-",
    "rk_live_",
    "shpat_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "whsec_",
    "xapp-",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "ya29.",
];
const SHORTEST_TOKEN_BODY: usize = 16;

/// Whether a variable, option, header or member of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    // The first two are switches, and `PWD` is the working folder.
    if lower.starts_with("--no-") || lower.starts_with("--ask-") || name == "PWD" {
        return false;
    }
    let joined = lower.replace(['_', '-', '.'], "");
    let last = &lower[last_word_start(name)..];
    let is_variable = name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    ENDINGS.iter().any(|ending| joined.ends_with(ending))
        || LAST_WORDS.contains(&last)
        || (is_variable && (last == "key" || lower.contains("secret_key")))
}

fn last_word_start(name: &str) -> usize {
    let starts_word = |pair: &[u8]| {
        b"_-.".contains(&pair[0]) || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    name.as_bytes().windows(2).rposition(starts_word).map_or(0, |at| at + 1)
}

/// The length of the well-known kind of token that `text` starts with, if it does.
pub fn token_length(text: &str) -> Option<usize> {
    let prefix = TOKEN_PREFIXES.iter().find(|prefix| text.starts_with(**prefix))?;
    // Only a JWT has dots. Elsewhere one could be the start of a host's name.
    let is_in_token =
        |c: char| c.is_ascii_alphanumeric() || "_-".contains(c) || (c == '.' && *prefix == "eyJ");
    let body = text[prefix.len()..].split(|c| !is_in_token(c)).next()?;
    (body.len() >= SHORTEST_TOKEN_BODY).then_some(prefix.len() + body.len())
}

/// A URL, or a bare `/path?query`, without its password and its secret parameters.
///
/// It borrows exactly when there was none. The host, the path and every name stay as they are.
pub fn redact_url(url: &str) -> Cow<'_, str> {
    redact(url, secrets_in_url(url))
}

/// `text` with [`REDACTED`] in place of each of `secrets`, which are in order and do not overlap.
fn redact(text: &str, secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut shown, mut at) = (String::new(), 0);
    for secret in secrets {
        shown.extend([&text[at..secret.start], REDACTED]);
        at = secret.end;
    }
    Cow::Owned(shown + &text[at..])
}

/// The places that [`redact_url`] hides, in order.
pub fn secrets_in_url(url: &str) -> Vec<Range<usize>> {
    let mut at = url.find(['?', '#']).unwrap_or(url.len());
    let mut secrets = Vec::from_iter(login(&url[..at]));
    for parameter in url[at..].split_inclusive(['&', '#']) {
        let found = parameter_secrets(parameter.trim_end_matches(['&', '#']));
        secrets.extend(found.into_iter().map(|secret| at + secret.start..at + secret.end));
        at += parameter.len();
    }
    secrets
}

/// The password before a URL's host, or a token that stands for the user.
fn login(url: &str) -> Option<Range<usize>> {
    let scheme = url.split_once("://")?.0;
    let start = scheme.len() + "://".len();
    // Browsers end the host at a backslash, so what precedes one must stay in view.
    let authority = url[start..].split(['/', '\\']).next().filter(|_| !scheme.contains('/'))?;
    let login = authority.rsplit_once('@')?.0;
    let kept = match token_length(login) {
        Some(_) => 0,
        None => login.find(':')? + 1,
    };
    (kept < login.len()).then_some(start + kept..start + login.len())
}

/// The secrets in one `name=value`, whose value may be another URL, percent-encoded or not.
fn parameter_secrets(parameter: &str) -> Vec<Range<usize>> {
    let is_at = |at: usize, mark: &str| {
        let bytes = parameter.as_bytes().get(at..at + mark.len());
        bytes.is_some_and(|bytes| bytes.eq_ignore_ascii_case(mark.as_bytes()))
    };
    let (mut secrets, mut name_start, mut at) = (Vec::new(), 0, 0);
    while at < parameter.len() {
        let marks = ["=", "%3D", "?", ";", "%3F", "%26"];
        let Some(mark) = marks.into_iter().find(|mark| is_at(at, mark)) else {
            at += 1;
            continue;
        };
        let (name, start) = (&parameter[name_start..at], at + mark.len());
        let up_to = |ends: &[&str]| {
            let is_end = |at: &usize| ends.iter().any(|end| is_at(*at, end));
            (start..parameter.len()).find(is_end).unwrap_or(parameter.len())
        };
        let is_outermost = matches!(&parameter[..name_start], "" | "?");
        // A `key` is as often the path of an object, which approvers need to see.
        let is_path = || is_outermost && name == "key" && parameter[start..].contains('/');
        at = match mark {
            "=" if is_secret_parameter(name) && is_outermost && !is_path() => parameter.len(),
            // Inside another value only one word is hidden, or a name could hide any text after it.
            "=" if is_secret_parameter(name) && !is_outermost => up_to(&["%20", "+", " "]),
            "%3D" if is_secret_parameter(name) => up_to(&["%26", "%20", "+", " "]),
            _ => start + token_length(&parameter[start..]).unwrap_or(0),
        };
        secrets.extend((start < at).then_some(start..at));
        name_start = at;
    }
    secrets
}

/// Whether any member, at any depth, has the name of a secret and a value.
pub(crate) fn names_a_secret(value: &Value) -> bool {
    match value {
        Value::Object(members) => (members.iter())
            .any(|(key, value)| is_secret_name(key) && !value.is_null() || names_a_secret(value)),
        Value::Array(items) => items.iter().any(names_a_secret),
        _ => false,
    }
}

fn is_secret_parameter(encoded: &str) -> bool {
    let decoded = percent_decode_str(encoded).decode_utf8_lossy();
    // Forms write `user[password]` and `token[]`.
    let name = decoded.trim_end_matches(['[', ']']).rsplit('[').next().unwrap_or_default();
    is_secret_name(name) || PARAMETERS.iter().any(|known| name.eq_ignore_ascii_case(known))
}
