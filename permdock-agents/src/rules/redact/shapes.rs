//! Finds secrets by their own shape: in URLs, in private keys, and well-known tokens.

use std::ops::Range;

use permdock_approvals::secrets::{secrets_in_url, token_length};

use super::text::Text;
use super::words::{ends_word, is_base64};

pub(super) fn find(text: &Text<'_>) -> Vec<Range<usize>> {
    let mut found = [urls(text), tokens(text.source)].concat();
    found.retain(|secret| text.may_hide(&text.source[secret.clone()]));
    found.extend(key_lines(text));
    found
}

fn urls(text: &Text<'_>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, word) in pieces(text.source, |c| ends_word(c) && !"&$;".contains(c)) {
        let mut starts: Vec<_> = word.match_indices("://").map(|(start, _)| start).collect();
        // An address may lack its scheme, or be only a path.
        if starts.is_empty() && word.split_once('?').is_some_and(|(path, _)| path.contains('/')) {
            starts.push(0);
        }
        let ends = starts.iter().copied().skip(1).chain([word.len()]);
        for (start, end) in starts.iter().zip(ends).map(|(start, end)| (at + start, at + end)) {
            let secrets = secrets_in_url(&text.source[start..end]).into_iter();
            found.extend(secrets.filter_map(|it| inert(text, start + it.start..start + it.end)));
        }
    }
    found
}

/// Shortens a secret in a URL so that it ends before any character that a shell would act on.
fn inert(text: &Text<'_>, secret: Range<usize>) -> Option<Range<usize>> {
    let (value, after) = text.source[secret.start..].split_at(secret.len());
    let is_literal = text.is_literal(secret.start);
    match value.find(|c| c == ';' || (!is_literal && ends_word(c))) {
        // The shell ends the URL before the `@`, so what looks like a login is really the host.
        Some(_) if after.starts_with('@') => None,
        Some(length) => Some(secret.start..secret.start + length),
        None => (!after.starts_with("://")).then_some(secret),
    }
}

fn tokens(source: &str) -> Vec<Range<usize>> {
    let (mut found, mut read) = (Vec::new(), 0);
    for (at, _) in pieces(source, |c| !c.is_ascii_alphanumeric() && c != '_' && c != '-') {
        if let Some(length) = (at >= read).then(|| token_length(&source[at..])).flatten() {
            read = at + length;
            // Text shaped like a token is shown where it names a function, a folder or a host.
            let is_name = source[read..].starts_with(['(', '/'])
                || (source[..at].ends_with("://") && !source[read..].starts_with(['@', ':']));
            found.extend((!is_name).then_some(at..read));
        }
    }
    found
}

/// The lines of base64 in a PEM block, also where JSON has written its line breaks as `\n`.
fn key_lines(text: &Text<'_>) -> Vec<Range<usize>> {
    let (mut found, mut is_open) = (Vec::new(), false);
    for (at, piece) in pieces(text.source, |c| c == '\n' || c == '\\') {
        let is_escaped = text.source[..at].ends_with('\\');
        let line = piece.strip_prefix('n').filter(|_| is_escaped).unwrap_or(piece).trim_start();
        let (start, line) = (at + piece.len() - line.len(), line.trim_end());
        if line.contains("-----") {
            is_open = line.contains("-----BEGIN ") && line.contains("PRIVATE KEY");
        } else if is_open && is_base64(line) && !text.programs.contains(line) {
            found.push(start..start + line.len());
        }
    }
    found
}

/// Splits `source` at the separators, and gives each piece with its offset.
fn pieces(source: &str, separates: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    source.split_inclusive(separates).filter_map(move |piece| {
        let start = at;
        at += piece.len();
        Some((start, piece.trim_end_matches(separates))).filter(|(_, piece)| !piece.is_empty())
    })
}
