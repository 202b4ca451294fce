//! Programs that run other programs.

use super::walk::is_not_a_program;
use super::{Script, Word};

pub(super) const SHELLS: &[&str] =
    &["sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh"];

/// A program, its short options that take a value, and how many operands precede the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("arch", "", 0),
    ("builtin", "", 0),
    ("busybox", "", 0),
    ("caffeinate", "tw", 0),
    ("chroot", "", 1),
    ("chrt", "TPD", 1),
    ("command", "", 0),
    ("coproc", "", 0),
    ("doas", "aCu", 0),
    ("env", "aCPSu", 0),
    ("exec", "a", 0),
    ("fakeroot", "bils", 0),
    ("flock", "Ew", 1),
    ("gtimeout", "ks", 1),
    ("ionice", "cnpPu", 0),
    ("ltrace", "aAeFlnopsuwx", 0),
    ("nice", "n", 0),
    ("nocorrect", "", 0),
    ("noglob", "", 0),
    ("nohup", "", 0),
    ("nsenter", "GStW", 0),
    ("pkexec", "u", 0),
    ("prlimit", "op", 0),
    ("setpriv", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "eio", 0),
    ("strace", "abeEIoOpPsSuUX", 0),
    ("sudo", "acCDghpRrtTuU", 0),
    ("systemd-run", "EHMpu", 0),
    ("taskset", "", 1),
    ("time", "fo", 0),
    ("timeout", "ks", 1),
    ("toybox", "", 0),
    ("unbuffer", "", 0),
    ("unshare", "GRSw", 0),
    ("watch", "nq", 0),
    ("xargs", "adEIJLnPRsS", 0),
];

/// Whether a program runs the command among its arguments.
pub(in crate::rules) fn is_wrapper(name: &str) -> bool {
    SHELLS.contains(&name) || WRAPPERS.iter().any(|(wrapper, ..)| *wrapper == name)
}

impl Script {
    /// If `name` is a program that runs other commands, records the ones in its arguments.
    pub(super) fn unwrap(&mut self, name: &str, arguments: &[Word], depth: usize) -> Option<()> {
        let has = |option: &str| arguments.iter().any(|word| word.text == option);
        let first = arguments.first().map_or("", |word| word.text.as_str());
        let operands = &arguments[usize::from(first == "--")..];
        match name {
            _ if SHELLS.contains(&name) => self.shell(arguments, depth),
            "eval" => self.run_text(operands, depth),
            "trap" if operands.len() > 1 => self.run_text(&operands[..1], depth),
            "source" | "." => self.script_file(operands.first()),
            "find" => self.find(arguments, depth),
            "command" if matches!(first, "-v" | "-V") => Some(()),
            "flock" if has("-c") || has("--command") => self.command_option(arguments, depth),
            "su" | "runuser" | "script" => self.command_option(arguments, depth),
            // These give a program another name, or build commands from their input.
            "alias" if arguments.iter().any(|word| !word.is_known() || word.text.contains('=')) => {
                self.give_up()
            }
            "hash" if has("-p") => self.give_up(),
            "mapfile" | "readarray" | "compgen" if has("-C") => self.give_up(),
            "parallel" | "at" | "batch" => self.give_up(),
            _ => match WRAPPERS.iter().find(|(wrapper, ..)| *wrapper == name) {
                Some(wrapper) => self.wrapper(*wrapper, arguments, depth),
                None => Some(()),
            },
        }
    }

    fn give_up(&mut self) -> Option<()> {
        self.unclear = true;
        Some(())
    }

    fn wrapper(
        &mut self,
        (name, valued, operands): (&str, &str, usize),
        arguments: &[Word],
        depth: usize,
    ) -> Option<()> {
        // A long option may or may not take the next word, so both readings are followed.
        let mut readings = vec![(0, operands)];
        let (mut next, mut found) = (0, false);
        while let Some(&(at, operands)) = readings.get(next) {
            next += 1;
            self.spend(readings.len() / 8, depth)?;
            let Some(word) = arguments.get(at) else { continue };
            let text = word.text.as_str();
            let mut follow = |reading| {
                if !readings.contains(&reading) {
                    readings.push(reading);
                }
            };
            if word.splits || (name == "env" && splits_string(text)) {
                return self.give_up();
            } else if text.starts_with("--") {
                follow((at + 1, operands));
                if text != "--" && !text.contains('=') {
                    follow((at + 2, operands));
                }
            } else if let Some(letters) = text.strip_prefix('-') {
                let takes_next =
                    letters.find(|c| valued.contains(c)).is_some_and(|at| at + 1 == letters.len());
                self.unclear |= !word.is_known() && !letters.starts_with(|c| valued.contains(c));
                self.unclear |=
                    takes_next && arguments.get(at + 1).is_some_and(|value| value.splits);
                follow((at + 1 + usize::from(takes_next), operands));
            } else if operands > 0 {
                follow((at + 1, operands - 1));
            } else if text.contains('=') && matches!(name, "env" | "sudo" | "time" | "coproc") {
                follow((at + 1, 0));
            } else {
                found = true;
                self.unclear |= matches!(name, "time" | "coproc") && is_not_a_program(text);
                self.wrapped(name, arguments.split_at(at), depth)?;
            }
        }
        // With no command, these start a shell that reads its input.
        let starts_shell = match name {
            "sudo" | "doas" => arguments.iter().any(|word| {
                matches!(word.text.as_str(), "--shell" | "--login")
                    || has_letter(&word.text, &['s', 'i'])
            }),
            _ => matches!(name, "chroot" | "nsenter" | "unshare" | "pkexec" | "fakeroot"),
        };
        self.unclear |= starts_shell && !found;
        self.unclear |= name == "coproc" && arguments.iter().any(|word| word.text == "{");
        Some(())
    }

    fn wrapped(
        &mut self,
        name: &str,
        (options, command): (&[Word], &[Word]),
        depth: usize,
    ) -> Option<()> {
        match name {
            "watch" => {
                self.run(command, depth)?;
                self.run_text(command, depth)
            }
            "xargs" => {
                let mut command = command.to_vec();
                if let Some(placeholder) = placeholder(options) {
                    self.unclear |= placeholder.contains('\0');
                    command.iter_mut().for_each(|word| *word = word.filling(placeholder));
                }
                command.push(Word::anything());
                self.run(&command, depth)
            }
            _ => self.run(command, depth),
        }
    }

    fn shell(&mut self, arguments: &[Word], depth: usize) -> Option<()> {
        let (mut rest, mut is_inline, mut reads_input) = (arguments, false, false);
        while let [option, tail @ ..] = rest {
            let text = option.text.as_str();
            if !text.starts_with(['-', '+']) {
                break;
            }
            if matches!(text, "--version" | "--help") {
                return Some(());
            }
            self.unclear |= !option.is_known() || text.starts_with("--command");
            is_inline |= has_letter(text, &['c']);
            reads_input |= has_letter(text, &['s']);
            let values = match text {
                "--rcfile" | "--init-file" => 1,
                _ if text.starts_with("--") => 0,
                _ => text.matches(['o', 'O']).count(),
            };
            self.unclear |= tail.iter().take(values).any(|value| !value.is_known());
            rest = tail.get(values..).unwrap_or_default();
        }
        match rest.get(..1) {
            Some(script) if is_inline => self.run_text(script, depth),
            Some(file) if !reads_input => self.script_file(file.first()),
            _ => self.give_up(),
        }
    }

    /// Notes a shell that runs a script. A named file counts as an ordinary program, but a script
    /// that is read from a stream makes the command unclear.
    fn script_file(&mut self, file: Option<&Word>) -> Option<()> {
        self.unclear |= file.is_none_or(|file| {
            let is_stream = file.text.split('/').any(|part| matches!(part, "dev" | "fd" | "stdin"));
            is_stream || file.program_name().is_none()
        });
        Some(())
    }

    fn command_option(&mut self, arguments: &[Word], depth: usize) -> Option<()> {
        let mut found = false;
        for (at, word) in arguments.iter().enumerate() {
            let text = word.text.as_str();
            if let Some(command) = text.strip_prefix("--command=") {
                found = true;
                self.run_text(&[Word::known(command)], depth)?;
            } else if text == "--command" || (has_letter(text, &['c']) && text.ends_with('c')) {
                found = true;
                self.run_text(arguments.get(at + 1..at + 2).unwrap_or_default(), depth)?;
            }
        }
        self.unclear |= !found || arguments.iter().any(|word| word.splits);
        Some(())
    }

    fn find(&mut self, arguments: &[Word], depth: usize) -> Option<()> {
        self.unclear |= arguments.iter().any(|word| word.splits);
        for (at, word) in arguments.iter().enumerate() {
            if matches!(word.text.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir") {
                let rest = &arguments[at + 1..];
                let ends = |pair: &[Word]| {
                    pair[1].text == ";" || (pair[0].text == "{}" && pair[1].text == "+")
                };
                let length = rest.windows(2).position(ends).map_or(rest.len(), |at| at + 1);
                let command: Vec<_> =
                    rest[..length].iter().map(|word| word.filling("{}")).collect();
                self.run(&command, depth)?;
            }
        }
        Some(())
    }
}

/// Whether a word is a group of short options with one of `letters`.
fn has_letter(word: &str, letters: &[char]) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(letters)
}

/// Whether an option is `env -S`, which splits its value by quoting rules that are not the shell's.
fn splits_string(option: &str) -> bool {
    option.starts_with("--s")
        || has_letter(option.split(['u', 'C']).next().unwrap_or(option), &['S'])
}

/// The text that `xargs` replaces with its input.
fn placeholder(options: &[Word]) -> Option<&str> {
    options.iter().enumerate().rev().find_map(|(at, option)| {
        let text = option.text.as_str();
        if text.starts_with("--r") {
            return Some(text.split_once('=').map_or("{}", |(_, placeholder)| placeholder));
        }
        let letter = text.find(['I', 'J', 'i']).filter(|_| has_letter(text, &['I', 'J', 'i']))?;
        match text[letter..].split_at(1) {
            ("i", "") => Some("{}"),
            (_, "") => Some(options.get(at + 1)?.text.as_str()),
            (_, attached) => Some(attached),
        }
    })
}
