//! The Python literals that a `.npy` header is made of.

use crate::{Error, Result};
use std::fmt;

/// Records nest a few levels at most, and a bound keeps the stack small.
const MOST_NESTED: usize = 64;

pub enum Literal<'a> {
    Bool(bool),
    Integer(i128),
    /// What stands between the quotes, with any escapes as they were written.
    String(&'a str),
    /// `None` or a float, as it was written.
    Other(&'a str),
    Tuple(Vec<Self>),
    List(Vec<Self>),
    Dict(Vec<(Self, Self)>),
}

impl<'a> Literal<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut parser = LiteralParser { rest: text };
        match parser.value(0) {
            Some(value) if parser.rest.trim_start().is_empty() => Ok(value),
            _ => {
                let offset = text.len() - parser.rest.len();
                Err(Error::malformed(format!("could not parse Python expression: syntax error at byte {offset}")))
            }
        }
    }
}

/// Each method returns `None` at a syntax error, and leaves `rest` there.
struct LiteralParser<'a> {
    rest: &'a str,
}

impl<'a> LiteralParser<'a> {
    fn value(&mut self, depth: usize) -> Option<Literal<'a>> {
        if depth > MOST_NESTED {
            None
        } else if self.eat('(') {
            self.items(')', depth).map(Literal::Tuple)
        } else if self.eat('[') {
            self.items(']', depth).map(Literal::List)
        } else if self.eat('{') {
            self.entries(depth).map(Literal::Dict)
        } else if self.eat('\'') {
            self.string('\'')
        } else if self.eat('"') {
            self.string('"')
        } else {
            self.word()
        }
    }

    /// Skips white space, and then `token` if it is next.
    fn eat(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    /// Whether an item is followed by the end of its sequence, or by a comma, which is skipped.
    fn ends_item(&mut self, close: char) -> bool {
        self.eat(',') || self.rest.starts_with(close)
    }

    fn items(&mut self, close: char, depth: usize) -> Option<Vec<Literal<'a>>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.value(depth + 1)?);
            if !self.ends_item(close) {
                return None;
            }
        }
        Some(items)
    }

    fn entries(&mut self, depth: usize) -> Option<Vec<(Literal<'a>, Literal<'a>)>> {
        let mut entries = Vec::new();
        while !self.eat('}') {
            let key = self.value(depth + 1)?;
            if !self.eat(':') {
                return None;
            }
            entries.push((key, self.value(depth + 1)?));
            if !self.ends_item('}') {
                return None;
            }
        }
        Some(entries)
    }

    fn string(&mut self, quote: char) -> Option<Literal<'a>> {
        let mut characters = self.rest.char_indices();
        while let Some((offset, character)) = characters.next() {
            if character == '\\' {
                characters.next();
            } else if character == quote {
                let contents = &self.rest[..offset];
                self.rest = &self.rest[offset + 1..];
                return Some(Literal::String(contents));
            }
        }
        None
    }

    fn word(&mut self) -> Option<Literal<'a>> {
        let after = self.rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || "+-._".contains(letter));
        let word = &self.rest[..self.rest.len() - after.len()];
        let literal = match word {
            "True" => Literal::Bool(true),
            "False" => Literal::Bool(false),
            _ => match integer(word) {
                Some(integer) => Literal::Integer(integer),
                None if word == "None" || word.parse::<f64>().is_ok() => Literal::Other(word),
                None => return None,
            },
        };
        self.rest = after;
        Some(literal)
    }
}

fn integer(word: &str) -> Option<i128> {
    let digits = word.replace('_', "").to_ascii_lowercase();
    match digits.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16).ok(),
        Some(("0o", digits)) => i128::from_str_radix(digits, 8).ok(),
        Some(("0b", digits)) => i128::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok(),
    }
}

/// For messages about a `descr`.
impl fmt::Display for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let texts = |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>();
        match self {
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::String(contents) => write!(f, "'{contents}'"),
            Self::Other(word) => f.write_str(word),
            // The shape of a field.
            Self::Tuple(items) if matches!(items.first(), Some(Self::Integer(_))) => {
                write!(f, "({},)", texts(items).join(","))
            }
            Self::Tuple(items) => write!(f, "({})", texts(items).join(", ")),
            Self::List(items) if items.is_empty() => f.write_str("[]"),
            Self::List(items) => write!(f, "[{}, ]", texts(items).join(", ")),
            Self::Dict(_) => f.write_str("{...}"),
        }
    }
}
