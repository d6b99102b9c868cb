//! The values that `$name` stands for.

use crate::limits::Limit;
use crate::{Error, Result};
use foldhash::HashMap;
use std::borrow::Cow;
use std::cell::Cell;

const LONGEST_NAME: usize = 128;
/// Defaults may be made of each other, and so double in length with each line.
const SUBSTITUTED_BYTES: Limit = Limit { most: 64 << 20, what: "bytes that parameters stand for" };

struct Parameter {
    value: String,
    is_used: Cell<bool>,
}

#[derive(Default)]
pub struct Parameters {
    by_name: HashMap<String, Parameter>,
    substituted_bytes: Cell<u64>,
}

impl Parameters {
    /// Gives a value to a name that has none yet.
    pub fn set_default(&mut self, name: &str, value: &str) {
        self.by_name
            .entry(name.to_owned())
            .or_insert_with(|| Parameter { value: value.to_owned(), is_used: false.into() });
    }

    pub fn is_used(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|parameter| parameter.is_used.get())
    }

    /// `\$` is a plain dollar sign.
    #[inline]
    pub fn substitute<'a>(&self, text: &'a str) -> Result<Cow<'a, str>> {
        if text.as_bytes().contains(&b'$') { self.replace_names(text).map(Cow::Owned) } else { Ok(text.into()) }
    }

    fn replace_names(&self, text: &str) -> Result<String> {
        let mut result = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            if let Some(before) = before.strip_suffix('\\') {
                result.extend([before, "$"]);
                rest = after;
            } else {
                let (name, parameter) = self.find(after)?;
                parameter.is_used.set(true);
                self.substituted_bytes.update(|bytes| bytes + parameter.value.len() as u64);
                SUBSTITUTED_BYTES.check(self.substituted_bytes.get())?;
                result.extend([before, &parameter.value]);
                rest = &after[name.len()..];
            }
        }
        Ok(result + rest)
    }

    /// The parameter with the longest name that some text starts with.
    fn find(&self, text: &str) -> Result<(&String, &Parameter)> {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let word = &text[..text.bytes().take(LONGEST_NAME).take_while(is_in_name).count()];
        let found = (1..=word.len()).rev().find_map(|length| self.by_name.get_key_value(&word[..length]));
        found.ok_or_else(|| {
            let name = word.split(['-', '.']).next().unwrap_or(word);
            Error::malformed(format!("`${name}` has no value; give it one with `-D {name}=VALUE`"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_name_and_the_first_value_count() {
        let mut parameters = Parameters::default();
        for (name, value) in [("res", "1"), ("resx", "2"), ("res", "3"), ("idle", "4")] {
            parameters.set_default(name, value);
        }
        assert_eq!(parameters.substitute(r"$resx $resy.png \$res").unwrap(), "2 1y.png $res");
        assert!(parameters.is_used("res") && !parameters.is_used("idle"));
        assert!(parameters.substitute("$other.png").unwrap_err().message().contains("-D other="));
    }
}
