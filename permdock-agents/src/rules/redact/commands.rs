//! Finds the secrets among a command's arguments.
//!
//! It splits words by itself, because commands also stand in files and in the argument of `ssh`,
//! where the parser does not look. A word that it misreads is at worst shown.

use std::ops::Range;

use permdock_approvals::secrets::is_secret_name;

use super::programs::{CARRIERS, LEADS, Place, TAKE_SECRETS};
use super::text::{QUOTES, Text, Value};
use crate::rules::shell::is_wrapper;

#[derive(Clone, Copy)]
struct Word<'a> {
    /// The word's text, without the quotes around it.
    text: &'a str,
    /// The offset of `text` in the source.
    at: usize,
    /// The offset of its opening quote, or `at` if it has none.
    start: usize,
}

#[derive(Default)]
struct Command<'a> {
    words: Vec<Word<'a>>,
    /// The offsets of the values that `echo`, `<<<` or a here-document feed to its standard input.
    input: Vec<usize>,
}

pub(super) fn find(text: &Text<'_>) -> Vec<Range<usize>> {
    let mut starts = Vec::new();
    split(text, |command| command.secrets(text, &mut starts));
    starts.sort_unstable();
    let mut read = 0;
    starts.into_iter().filter_map(|at| text.secret(at, Value::Argument, &mut read)).collect()
}

/// Calls `each` with every simple command.
fn split<'a>(text: &Text<'a>, mut each: impl FnMut(&Command<'a>)) {
    let (source, bytes) = (text.source, text.source.as_bytes());
    let (mut command, mut start, mut redirect) = (Command::default(), 0, 0..0);
    let mut documents = text.documents.iter().peekable();
    for at in 0..=bytes.len() {
        let byte = bytes.get(at).copied().unwrap_or(b'\n');
        let is_continuation = bytes[at..].starts_with(b"\\\n");
        if !(is_continuation || b" \t\r\n;|&()`<>".contains(&byte)) || text.is_literal(at) {
            continue;
        }
        if start < at {
            match &source[std::mem::take(&mut redirect)] {
                "" => command.words.push(Word::new(source, start..at)),
                "<<<" => command.input.push(start),
                "<<" => {
                    let body = documents.find(|body| body.start > at);
                    command.input.extend(body.map(|body| body.start));
                }
                // This word is the file of a redirect, and so not an argument.
                _ => {}
            }
        }
        start = at + 1;
        match byte {
            b'<' | b'>' if redirect.end == at => redirect.end += 1,
            b'<' | b'>' => redirect = at..at + 1,
            b' ' | b'\t' | b'\r' | b'\\' => {}
            b'&' if !redirect.is_empty() => {}
            b'\n' if at < bytes.len() && bytes[..at].ends_with(b"\\") => {}
            _ => {
                each(&command);
                let input = if byte == b'|' { command.printed() } else { Vec::new() };
                (command, redirect) = (Command { words: Vec::new(), input }, 0..0);
            }
        }
    }
}

impl<'a> Word<'a> {
    fn new(source: &'a str, place: Range<usize>) -> Self {
        let opened = source[place.clone()].trim_start_matches(QUOTES);
        let (at, start) = (place.end - opened.len(), place.start);
        Self { text: opened.trim_end_matches(QUOTES), at, start }
    }

    fn program(&self) -> &'a str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    fn is_option(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Where the part after the first `mark` starts.
    fn after(&self, mark: char) -> Option<usize> {
        Some(self.at + self.text.find(mark)? + 1)
    }

    fn without(&self, prefix: &str) -> Option<Self> {
        let at = self.at + prefix.len();
        Some(Self { text: self.text.strip_prefix(prefix)?, at, start: at })
    }
}

impl Command<'_> {
    /// Where the operands of `echo` or `printf` start.
    fn printed(&self) -> Vec<usize> {
        let [program, operands @ ..] = &self.words[..] else { return Vec::new() };
        let prints = matches!(program.text, "echo" | "printf");
        let is_value = |word: &&Word<'_>| prints && !word.text.starts_with('%');
        operands.iter().filter(is_value).map(|word| word.start).collect()
    }

    fn secrets(&self, text: &Text<'_>, starts: &mut Vec<usize>) {
        let programs = self.programs(text);
        let is_carried = programs.iter().any(|(_, name)| CARRIERS.contains(name));
        // After `--`, most programs read even `--token` as a file name, so the next word is no
        // secret.
        let options = self.words.windows(2).take_while(|pair| is_carried || pair[0].text != "--");
        let is_secret = |word: Word<'_>| word.is_option() && is_secret_name(word.text);
        starts.extend(options.filter(|pair| is_secret(pair[0])).map(|pair| pair[1].start));

        for (names, subcommand, places) in TAKE_SECRETS {
            let Some(nth) = programs.iter().position(|(_, name)| names.contains(name)) else {
                continue;
            };
            let arguments = &self.words[programs[nth].0 + 1..];
            let position = |wanted: &&str| arguments.iter().position(|word| word.text == *wanted);
            let Some(positions) = subcommand.iter().map(position).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let operands = &arguments[positions.into_iter().max().unwrap_or(0)..];
            // Standard input counts only for the first program. In `docker run … vault login`, the
            // outer program might read it instead.
            let input = if nth == 0 { &self.input[..] } else { &[] };
            places.iter().for_each(|place| place.find(arguments, operands, input, starts));
        }
    }

    /// The words that could name a program, with their positions. A mere argument is left out: in
    /// `rm gh`, `gh` is a file.
    fn programs(&self, text: &Text<'_>) -> Vec<(usize, &str)> {
        let (mut programs, mut is_carried) = (Vec::new(), false);
        for (position, word) in self.words.iter().enumerate() {
            let name = word.program();
            if is_wrapper(name) {
                is_carried = true;
            } else if !LEADS.contains(&word.text) && !word.text.contains('=') {
                programs.push((position, name));
                if CARRIERS.contains(&name) {
                    is_carried = true;
                } else if !is_carried || text.programs.contains(word.text) {
                    break;
                }
            }
        }
        programs
    }
}

impl Place {
    /// Adds to `starts` the offset of each secret in this place. `operands` begins with the last
    /// word of the subcommand.
    fn find(
        self,
        arguments: &[Word<'_>],
        operands: &[Word<'_>],
        input: &[usize],
        starts: &mut Vec<usize>,
    ) {
        let pairs = operands.windows(2);
        match self {
            Self::Valued(options) => starts.extend(values(arguments, options).map(|it| it.start)),
            Self::Prefixed(options, mark) => {
                starts.extend(values(arguments, options).filter_map(|value| value.after(mark)));
            }
            Self::Attached(option) => {
                let rests = arguments.iter().filter_map(|word| word.without(option));
                starts.extend(rests.map(|rest| rest.start));
            }
            Self::Pairs => {
                let operands = operands.iter().filter(|word| !word.is_option());
                starts.extend(operands.filter_map(|word| word.after('=')));
            }
            Self::Operands => {
                let takes_value = |word: Word<'_>| word.is_option() && !word.text.contains('=');
                let free = pairs.filter(|pair| !takes_value(pair[0])).map(|pair| pair[1]);
                starts.extend(free.filter(|word| !word.text.contains('=')).map(|word| word.start));
            }
            Self::Setting => {
                let settings = pairs.filter(|pair| is_secret_name(pair[0].text));
                starts.extend(settings.map(|pair| pair[1].start));
            }
            Self::Input => starts.extend(input),
        }
    }
}

/// The values of `options`, written as `--body a`, `--body=a` or `-ba`.
fn values<'a>(words: &[Word<'a>], options: &[&str]) -> impl Iterator<Item = Word<'a>> {
    words.iter().enumerate().filter_map(move |(position, word)| {
        options.iter().find_map(|option| match word.without(option)? {
            rest if rest.text.is_empty() => words.get(position + 1).copied(),
            rest => rest.without("=").or((option.len() == 2).then_some(rest)),
        })
    })
}
