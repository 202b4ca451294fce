//! What a shell command would run. It is only ever parsed.

mod parse;
mod pattern;
mod trust;
mod walk;
mod word;
mod wrappers;

use std::collections::HashSet;

pub(super) use self::pattern::CommandPattern;
use self::word::Word;

const LONGEST_COMMAND: usize = 64 << 10;
const DEEPEST_NESTING: usize = 32;
/// Bytes that wrappers and inner scripts may have read again, in all.
const MOST_REREAD: usize = 4 * LONGEST_COMMAND;

pub(super) struct Script {
    /// The simple commands as they are written, which is what allow rules see.
    pub written: Vec<Written>,
    /// Those, and the commands that they start, which is what deny and ask rules see.
    runs: Vec<Vec<Word>>,
    /// Every word that could be a path.
    pub words: Vec<Word>,
    /// It is nothing but literal words, joined by operators.
    pub literal: bool,
    /// It does not parse, or runs a program that is only known at run time.
    pub unclear: bool,
    reread_left: usize,
}

pub(super) struct Written {
    pub words: Vec<Word>,
    /// The programs that it starts in turn, as `sudo` and `find -exec` do.
    starts: Vec<String>,
}

impl Script {
    /// `None` for a command that is past a limit, as in all of this module.
    pub fn read(source: &str) -> Option<Self> {
        if source.len() > LONGEST_COMMAND {
            return None;
        }
        let mut script = Self::empty();
        for (words, depth) in script.walk(source, 0)? {
            script.add_written(words, depth)?;
        }
        Some(script)
    }

    fn empty() -> Self {
        Self {
            written: Vec::new(),
            runs: Vec::new(),
            words: Vec::new(),
            literal: true,
            unclear: false,
            reread_left: MOST_REREAD,
        }
    }

    fn add_written(&mut self, words: Vec<Word>, depth: usize) -> Option<()> {
        let (first_started, literal) = (self.runs.len() + 1, self.literal);
        self.run(&words, depth)?;
        // A rule that spells out `sh -c '…'` has spelled out whatever is in the quotes.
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
        if !words.iter().all(Word::is_known) {
            self.unclear = true;
            return Some(());
        }
        let source = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        // Starting a parser costs about as much as reading a few words.
        self.spend(source.len() + 64, depth)?;
        self.walk(&source, depth)?.iter().try_for_each(|(words, depth)| self.run(words, *depth))
    }

    fn spend(&mut self, bytes: usize, depth: usize) -> Option<()> {
        self.reread_left = self.reread_left.checked_sub(bytes)?;
        (depth <= DEEPEST_NESTING).then_some(())
    }

    /// The distinct programs, as they are written.
    pub fn programs(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let programs = self.runs.iter().filter_map(|words| words.first());
        programs.filter(|word| seen.insert(&word.text)).map(Word::shown).collect()
    }
}
