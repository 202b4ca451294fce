//! Turns a closure's spelling, which has a space between any two tokens, into readable Rust.
//!
//! The text as written would not do: it changes with the formatting, and with the compiler.

const OPERATORS: [&str; 20] = [
    "&&", "||", "==", "!=", "<=", ">=", "=>", "->", "::", "..", "..=", "<<", ">>", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=",
];
const KEYWORDS: [&str; 10] =
    ["as", "else", "if", "in", "let", "match", "move", "mut", "return", "while"];

pub(super) fn readable(spelling: &str) -> String {
    let tokens = tokens(spelling);
    let (mut text, mut after_operand, mut in_parameters, mut glued) =
        (String::new(), false, false, true);
    let mut generics = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let token = token.as_str();
        let opens_group = tokens.get(at + 1).is_some_and(|next| ["(", "[", "{"].contains(&&**next));
        let closes_generics = generics > 0 && token.starts_with('>');
        let (glue_before, glue_after) = match token {
            "<" if generics > 0 || text.ends_with("::") => {
                generics += 1;
                (true, true)
            }
            ">" | ">>" if closes_generics => {
                generics = generics.saturating_sub(token.len());
                (true, false)
            }
            "|" if in_parameters => {
                in_parameters = false;
                (true, false)
            }
            "|" if !after_operand => {
                in_parameters = true;
                (false, true)
            }
            "." | ".." | "..=" | "::" | "(" | "[" => (after_operand, true),
            ")" | "]" | "," | ";" | ":" | "?" => (true, false),
            "!" if after_operand && opens_group => (true, true),
            "!" | "-" | "&" | "*" | "'" => (false, !after_operand),
            _ => (false, false),
        };
        if !glued && !glue_before {
            text.push(' ');
        }
        text.push_str(token);
        glued = glue_after;
        let is_value = token.len() > 1 && token.ends_with(['"', '\'', '#', '.']) && token != ".."
            || token.ends_with(|last: char| last.is_alphanumeric() || last == '_');
        after_operand = is_value && !KEYWORDS.contains(&token)
            || [")", "]", "}", "?"].contains(&token)
            || closes_generics;
    }
    text
}

/// With each operator in one piece.
fn tokens(spelling: &str) -> Vec<String> {
    let (mut tokens, mut rest) = (Vec::<String>::new(), spelling);
    while !rest.is_empty() {
        let quoted = quoted_length(rest).unwrap_or(0);
        let end = rest[quoted..].find(' ').map_or(rest.len(), |space| quoted + space);
        let token = &rest[..end];
        match tokens.last_mut() {
            Some(last) if last.len() < 3 && OPERATORS.contains(&&*format!("{last}{token}")) => {
                last.push_str(token);
            }
            _ => tokens.push(token.to_owned()),
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    tokens
}

/// How far the literal that starts `text` reaches, if it is one that can hold a space.
fn quoted_length(text: &str) -> Option<usize> {
    let body = text.trim_start_matches(['b', 'c', 'r', '#']);
    let prefix = &text[..text.len() - body.len()];
    if body.starts_with("' '") {
        return Some(prefix.len() + 3);
    }
    let body = body.strip_prefix('"')?;
    let close = if prefix.contains('r') {
        body.find(&format!("\"{}", prefix.trim_start_matches(['b', 'c', 'r'])))
    } else {
        let mut escaped = false;
        body.find(|character| {
            let closes = character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            closes
        })
    };
    Some(prefix.len() + close? + 2)
}
