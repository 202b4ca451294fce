//! Spells tokens the same however they are formatted, and whichever compiler reads them.
//!
//! Approval tokens include this spelling, so a change here voids every open approval.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::chain::{flattened, is_punct};

pub fn spelling(tokens: TokenStream) -> String {
    let mut words = Vec::new();
    spell(tokens, &mut words);
    words.join(" ")
}

fn spell(tokens: TokenStream, words: &mut Vec<String>) {
    let mut tokens = flattened(tokens).into_iter().peekable();
    let start = words.len();
    let (mut in_parameters, mut body_at) = (false, None);
    while let Some(token) = tokens.next() {
        if is_punct(&token, '|') {
            // A `|` opens a closure's parameters only at the start of an expression. Elsewhere it
            // is an operator, and braces after it must be kept.
            body_at = in_parameters.then_some(words.len() + 1);
            in_parameters = !in_parameters
                && words[start..].last().is_none_or(|word| word == "," || word == "move");
        }
        let TokenTree::Group(group) = token else {
            words.push(token.to_string());
            continue;
        };
        // rustfmt adds and removes the braces around a closure's body and a match arm.
        let is_arm =
            matches!(words.as_slice(), [.., equals, arrow] if equals == "=" && arrow == ">");
        let is_closure_body =
            body_at == Some(words.len()) && tokens.peek().is_none_or(|next| is_punct(next, ','));
        let is_one_expression = !group.stream().into_iter().any(|token| is_punct(&token, ';'));
        let brackets = match group.delimiter() {
            Delimiter::Brace if (is_arm || is_closure_body) && is_one_expression => None,
            Delimiter::Brace => Some(["{", "}"]),
            Delimiter::Bracket => Some(["[", "]"]),
            Delimiter::Parenthesis | Delimiter::None => Some(["(", ")"]),
        };
        words.extend(brackets.map(|[open, _]| open.to_owned()));
        spell(group.stream(), words);
        words.extend(brackets.map(|[_, close]| close.to_owned()));
        if is_arm && group.delimiter() == Delimiter::Brace {
            tokens.next_if(|next| is_punct(next, ','));
            words.push(",".to_owned());
        }
    }
    if words.len() > start {
        words.pop_if(|last| last == ",");
    }
}
