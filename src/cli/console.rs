//! Messages for people on stderr, and results on stdout. Colour is left out in pipes and under `NO_COLOR`.

use clap::builder::styling::{AnsiColor, Style};
use raywright::{Error, Result};
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

pub fn error(error: &Error) {
    labelled("error", AnsiColor::Red.on_default().bold(), error);
}

pub fn warning(warning: &Error) {
    labelled("warning", AnsiColor::Yellow.on_default().bold(), warning);
}

pub fn errors(errors: &[Error]) {
    for each in errors {
        error(each);
    }
}

pub fn warnings(warnings: &[Error]) {
    for each in warnings {
        warning(each);
    }
}

fn labelled(label: &str, style: Style, problem: &Error) {
    note(format_args!("{style}{label}:{style:#} {}", printable(&problem.to_string())));
}

/// A line on stderr.
pub fn note(line: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A command's result on stdout. A reader that has gone, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::file("stdout", error)),
        _ => Ok(()),
    }
}

/// Paths for a message.
pub fn listed(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    printable(&names.join(", "))
}

/// Text from a user's file, with nothing left in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}
