//! The specifier of a `bash` rule.

use super::{Script, Word, Written};
use crate::rules::hit::Hit;

/// In a command that cannot be parsed, how many words after a program are searched for the rule's
/// other words.
const NEARBY: usize = 64;

pub(in crate::rules) struct CommandPattern {
    words: Vec<String>,
    is_prefix: bool,
}

impl CommandPattern {
    pub fn new(specifier: &str) -> Self {
        let prefix = specifier.strip_suffix(":*");
        // This cannot fail, because `grammar` has checked that the quotes are balanced.
        let words = shlex::split(prefix.unwrap_or(specifier)).unwrap_or_default();
        Self { words, is_prefix: prefix.is_some() }
    }

    /// Whether the pattern, in an allow rule, matches a command word for word. A prefix rule does
    /// not match a command that starts a program which the rule does not name.
    pub fn allows(&self, command: &Written) -> bool {
        let words = command.words.iter().map(|word| &word.text);
        if !self.is_prefix {
            return words.eq(&self.words);
        }
        words.take(self.words.len()).eq(&self.words)
            && (command.starts.is_empty() || self.starts().as_ref() == Some(&command.starts))
    }

    fn starts(&self) -> Option<Vec<String>> {
        let mut script = Script::empty();
        script.add_written(self.words.iter().map(|word| Word::known(word)).collect(), 0)?;
        Some(script.written.pop()?.starts)
    }

    /// Whether the pattern, in a deny or ask rule, matches. The program may be named by any path,
    /// and its options may come in any order.
    pub fn restricts(&self, script: &Script) -> Hit {
        let Some((program, wanted)) = self.words.split_first() else { return Hit::Presumed };
        let program = Word::known(program).program_name();
        let commands = script.runs.iter().filter_map(|words| words.split_first());
        let hits = commands.filter(|(name, _)| name.program_name() == program).map(|(_, given)| {
            if self.fits(wanted, given, false) {
                Hit::Yes
            } else if self.fits(wanted, given, true) {
                Hit::Maybe
            } else {
                Hit::No
            }
        });
        let spells_it = |words: &Vec<Word>| {
            let starts = (0..words.len()).filter(|at| words[*at].program_name() == program);
            let mut given = starts.map(|at| &words[at + 1..words.len().min(at + NEARBY)]);
            given.any(|given| self.fits(wanted, given, false))
        };
        let unread = match script.unclear {
            true if script.rough.iter().any(spells_it) => Hit::Presumed,
            true => Hit::Maybe,
            false => Hit::No,
        };
        hits.fold(unread, Hit::max)
    }

    /// Whether the `given` arguments match the `wanted` ones. With `guess`, a word that is only
    /// known at run time matches anything that it could expand to.
    fn fits(&self, wanted: &[String], given: &[Word], guess: bool) -> bool {
        let is = |word: &Word, text: &str| word.text == text || (guess && word.could_be(text));
        let (options, operands): (Vec<_>, Vec<_>) = wanted.iter().partition(|w| is_option(w));
        let has_option = |option: &&String| {
            let has_letter = |letter| given.iter().any(|w| letters(&w.text).contains(letter));
            given.iter().any(|word| is(word, option) || word.text.split('=').next() == Some(option))
                || (!letters(option).is_empty() && letters(option).chars().all(has_letter))
        };
        if !options.iter().all(has_option) {
            return false;
        }
        // `git -C dir push` must match `git push`, so options are skipped, and so are words that
        // may be their values.
        let (mut operands, mut rest, mut may_be_value) = (&operands[..], given, false);
        while let [operand, later @ ..] = operands {
            let [word, tail @ ..] = rest else { return false };
            if guess && word.splits {
                return true;
            }
            if is(word, operand) {
                operands = later;
            } else if !(may_be_value || is_option(&word.text) || word.text.starts_with('+')) {
                return false;
            }
            let takes_value = is_option(&word.text) && !word.text.contains('=');
            // A word that matched the operand may instead have been an option's value, so the next
            // word may be skipped too.
            may_be_value = takes_value || (may_be_value && is(word, operand));
            rest = tail;
        }
        let is_named = |word: &Word| {
            let is_wanted = |letter| options.iter().any(|option| letters(option).contains(letter));
            (guess && word.splits)
                || wanted.iter().any(|text| is(word, text))
                || (!letters(&word.text).is_empty() && letters(&word.text).chars().all(is_wanted))
        };
        self.is_prefix || rest.iter().all(is_named)
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// The letters of a group of short options such as `-rf`.
fn letters(word: &str) -> &str {
    let is_group =
        |group: &&str| group.len() <= 5 && group.chars().all(|c| c.is_ascii_alphabetic());
    word.strip_prefix('-').filter(is_group).unwrap_or_default()
}
