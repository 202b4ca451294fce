//! Works out what a shell command would run, by parsing it. Nothing is ever executed.

mod parse;
mod pattern;
mod trust;
mod walk;
mod word;
mod wrappers;

use std::collections::HashSet;
use std::ops::Range;

pub(super) use self::pattern::CommandPattern;
pub(super) use self::word::Word;
use self::wrappers::SHELLS;
pub(super) use self::wrappers::is_wrapper;

const LONGEST_COMMAND: usize = 64 << 10;
const DEEPEST_NESTING: usize = 32;
/// The budget, in bytes, for reading text again when a wrapper or `sh -c` starts another command.
const MOST_REREAD: usize = 4 * LONGEST_COMMAND;

pub(super) struct Script {
    /// The simple commands as they are written, which is what allow rules see.
    pub written: Vec<Written>,
    /// The written commands and all that they start in turn, which is what deny and ask rules see.
    runs: Vec<Vec<Word>>,
    /// Every word that could be a path.
    pub words: Vec<Word>,
    /// The files that it redirects output to.
    pub outputs: Vec<Word>,
    /// Where its source has literal text between quotes, in order.
    pub quoted: Vec<Range<usize>>,
    /// Where its source has the body of a here-document, in order.
    pub documents: Vec<Range<usize>>,
    /// For an `unclear` script, all its text split into commands with no regard for quotes. Deny
    /// and ask rules search this as well.
    rough: Vec<Vec<Word>>,
    /// Whether it consists only of literal words joined by operators.
    pub literal: bool,
    /// Whether it fails to parse, or runs a program that is only known at run time.
    pub unclear: bool,
    runs_text: bool,
    reread_left: usize,
}

pub(super) struct Written {
    pub words: Vec<Word>,
    /// The programs that it starts in turn, as `sudo` and `find -exec` do.
    starts: Vec<String>,
}

impl Script {
    /// Parses a command. Throughout this module, `None` means that it is too large or too deeply
    /// nested.
    pub fn read(source: &str) -> Option<Self> {
        if source.len() > LONGEST_COMMAND {
            return None;
        }
        let mut script = Self::empty();
        for (words, depth) in script.walk(source, 0)? {
            script.add_written(words, depth)?;
        }
        if script.unclear {
            // Whether a backslash joins two lines depends on quoting that could not be parsed, so
            // both readings are kept.
            script.rough = [source, &source.replace("\\\n", "")].map(roughly).concat();
        }
        Some(script)
    }

    fn empty() -> Self {
        Self {
            written: Vec::new(),
            runs: Vec::new(),
            words: Vec::new(),
            outputs: Vec::new(),
            quoted: Vec::new(),
            documents: Vec::new(),
            rough: Vec::new(),
            literal: true,
            unclear: false,
            runs_text: false,
            reread_left: MOST_REREAD,
        }
    }

    fn add_written(&mut self, words: Vec<Word>, depth: usize) -> Option<()> {
        let (first_started, literal) = (self.runs.len() + 1, self.literal);
        self.run(&words, depth)?;
        // What the command starts does not make the script less literal: a rule that allows
        // `sh -c '…'` word for word has also named all that is in the quotes.
        self.literal = literal;
        let started = self.runs.iter().skip(first_started).filter_map(|words| words.first());
        let starts = started.map(|program| program.text.clone()).collect();
        self.written.push(Written { words, starts });
        Some(())
    }

    /// Records a command, and whatever it starts.
    fn run(&mut self, words: &[Word], depth: usize) -> Option<()> {
        let [program, arguments @ ..] = words else { return Some(()) };
        self.spend(words.iter().map(|word| word.text.len() + 1).sum(), depth)?;
        let Some(name) = program.program_name() else {
            self.unclear = true;
            return Some(());
        };
        self.runs.push(words.to_vec());
        self.unwrap(&name, arguments, depth + 1)
    }

    /// Records the commands in a text that a shell is given to run.
    fn run_text(&mut self, words: &[Word], depth: usize) -> Option<()> {
        self.runs_text = true;
        if !words.iter().all(Word::is_known) {
            self.unclear = true;
            return Some(());
        }
        let source = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        // The extra 64 bytes charge for starting a parser, so that many tiny scripts use up the
        // budget.
        self.spend(source.len() + 64, depth)?;
        self.walk(&source, depth)?.iter().try_for_each(|(words, depth)| self.run(words, *depth))
    }

    fn spend(&mut self, bytes: usize, depth: usize) -> Option<()> {
        self.reread_left = self.reread_left.checked_sub(bytes)?;
        (depth <= DEEPEST_NESTING).then_some(())
    }

    /// Whether a quoted text or a variable could end up being run by a shell, which may be
    /// another program's argument, as in `docker exec app sh -c …`.
    pub fn may_run_text(&self) -> bool {
        let mut names = self.words.iter().filter_map(Word::program_name);
        let is_shell = |name: &str| SHELLS.contains(&name) || matches!(name, "eval" | "ssh");
        self.unclear || self.runs_text || names.any(|name| is_shell(&name))
    }

    /// The distinct programs, as they are written.
    pub fn programs(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let programs = self.runs.iter().filter_map(|words| words.first());
        programs.filter(|word| seen.insert(&word.text)).map(Word::shown).collect()
    }
}

/// Splits at every operator and space, with no regard for quotes.
fn roughly(source: &str) -> Vec<Vec<Word>> {
    let bare = source.replace(['\'', '"', '\\', '$'], "");
    let commands = bare.split([';', '|', '&', '\n', '(', ')', '`', '{', '}', '<', '>']);
    commands.map(|command| command.split_whitespace().map(Word::known).collect()).collect()
}
