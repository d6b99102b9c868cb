//! Shell commands that repeat the flags which this process was started with.

use clap::parser::ValueSource;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Gives all of the program's commands and flags.
pub type Definition = fn() -> clap::Command;

/// The words of a command, which reach the program as they are whatever characters they hold.
#[derive(Clone)]
pub struct CommandLine(Vec<OsString>);

impl CommandLine {
    pub fn new(program: impl Into<OsString>) -> Self {
        Self(vec![program.into()])
    }

    /// This program, by the name that it was started under.
    pub fn raywright() -> Self {
        Self::new(std::env::args_os().next().unwrap_or("raywright".into()))
    }

    pub fn word(mut self, word: impl Into<OsString>) -> Self {
        self.0.push(word.into());
        self
    }

    pub fn words(mut self, words: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.0.extend(words.into_iter().map(Into::into));
        self
    }

    pub fn paths(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        for path in paths {
            let path = path.as_ref();
            let folder = if is_like_a_flag(path.as_os_str()) { "." } else { "" };
            self = self.word(Path::new(folder).join(path));
        }
        self
    }

    pub fn flag(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut flag = OsString::from(format!("--{name}"));
        let value = value.as_ref();
        if is_like_a_flag(value) {
            flag.push("=");
            flag.push(value);
            self.word(flag)
        } else {
            self.word(flag).word(value)
        }
    }

    pub fn outputs(mut self, outputs: &[PathBuf]) -> Self {
        for output in outputs {
            self = self.flag("output", output);
        }
        self
    }

    /// Adds the flags that this process was given, but for those with these long names.
    pub fn own_flags_except(mut self, definition: Definition, left_out: &[&str]) -> Self {
        let program = definition();
        let matches = definition().get_matches();
        let (name, given) = matches.subcommand().expect("a command is running");
        let command = program.find_subcommand(name).expect("the program has the command that is running");
        for argument in command.get_arguments() {
            let id = argument.get_id().as_str();
            let Some(name) = argument.get_long() else { continue };
            if left_out.contains(&name) || given.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            if argument.get_action().takes_values() {
                for value in given.get_raw(id).into_iter().flatten() {
                    self = self.flag(name, value);
                }
            } else {
                self = self.word(format!("--{name}"));
            }
        }
        self
    }

    /// As a POSIX shell reads it.
    pub fn quoted(&self) -> Vec<u8> {
        let words = self.0.iter().map(|word| word.as_encoded_bytes());
        shlex::bytes::try_join(words).expect("neither arguments nor paths hold a NUL")
    }

    pub fn to_command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }
}

/// For people to paste into a terminal, which would obey control characters even between quotes.
impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let words: Vec<String> = self.0.iter().map(|word| printable_word(word)).collect();
        f.write_str(&words.join(" "))
    }
}

fn printable_word(word: &OsStr) -> String {
    if let Some(text) = word.to_str()
        && !text.contains(char::is_control)
        && let Ok(quoted) = shlex::try_quote(text)
    {
        return quoted.into_owned();
    }
    let escaped = |&byte: &u8| match byte {
        b'.' | b'/' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"$(printf '{}')\"", word.as_encoded_bytes().iter().map(escaped).collect::<String>())
}

fn is_like_a_flag(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}
