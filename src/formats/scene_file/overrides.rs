//! Keys set from outside the scene file, as by `-D key=value`.

use super::diagnostic::Location;
use super::form::Raw;
use crate::{Error, Result};
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// One key and its value, parsed from text such as `materials.paint.color=[1, 0, 0]`.
///
/// A number in the key picks an item of a list, counted from 0. A value that is not valid TOML is a string, and
/// an empty one removes the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    text: String,
    keys: Vec<String>,
    value: String,
}

impl std::str::FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::invalid("expected KEY=VALUE, such as `camera.fov=30`");
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        let line = format!("{key} = 0");
        let parsed = DeTable::parse(&line).map_err(|_| malformed())?;
        // A dotted key parses as nested tables of one entry each.
        let mut level = DeValue::Table(parsed.into_inner());
        let mut keys = Vec::new();
        while let DeValue::Table(table) = level {
            let (key, below) = table.into_iter().next().ok_or_else(malformed)?;
            keys.push(key.into_inner().into_owned());
            level = below.into_inner();
        }
        join_numbered_name(&mut keys);
        Ok(Self { text: text.to_owned(), keys, value: value.trim().to_owned() })
    }
}

/// Blender calls materials `Paint.001`. No key of a material is a number, so such a name needs no quotes.
fn join_numbered_name(keys: &mut Vec<String>) {
    while let [table, name, number, _, ..] = &mut keys[..]
        && matches!(table.as_str(), "materials" | "model_materials")
        && number.parse::<u32>().is_ok()
    {
        *name = format!("{name}.{number}");
        keys.remove(2);
    }
}

impl std::fmt::Display for Override {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Override {
    /// Its key and value, if the key has no dot. In a scene of Mitsuba's, those are a parameter's.
    pub fn as_parameter(&self) -> Option<(&str, &str)> {
        let [name] = &self.keys[..] else { return None };
        Some((name, &self.value))
    }

    /// Sets the key in a parsed file, as the override with this index.
    pub(super) fn apply<'a>(&'a self, index: usize, root: &mut Raw<'a>) -> Result<()> {
        let span = Location::span_of_override(index);
        let mut slot = root;
        for (depth, key) in self.keys.iter().enumerate() {
            let is_last = depth + 1 == self.keys.len();
            if is_last
                && self.value.is_empty()
                && let DeValue::Table(table) = slot.get_mut()
            {
                return match table.remove(key.as_str()) {
                    Some(_) => Ok(()),
                    None => Err(Error::invalid(format!("`{key}` is not set"))),
                };
            }
            slot = descend(slot, key, &span)?;
        }
        let value = match DeValue::parse(&self.value) {
            Ok(value) => value.into_inner(),
            Err(_) => DeValue::String(self.value.as_str().into()),
        };
        *slot = respan(value, &span);
        Ok(())
    }
}

/// The item of a list or the value of a key. A missing key is added, with an empty table.
fn descend<'s, 'a>(parent: &'s mut Raw<'a>, key: &'a str, span: &Range<usize>) -> Result<&'s mut Raw<'a>> {
    match parent.get_mut() {
        DeValue::Table(table) => {
            let key = Spanned::new(span.clone(), key.into());
            let empty = Spanned::new(span.clone(), DeValue::Table(DeTable::new()));
            Ok(table.entry(key).or_insert(empty))
        }
        DeValue::Array(items) => {
            let length = items.len();
            let item = key.parse::<usize>().ok().and_then(|index| items.get_mut(index));
            item.ok_or_else(|| Error::invalid(format!("a list of {length} has no item `{key}`; the first is 0")))
        }
        other => Err(Error::invalid(format!("a {} has no key `{key}`", other.type_str()))),
    }
}

/// Gives a value, and all the keys and values in it, one span.
fn respan<'a>(value: DeValue<'a>, span: &Range<usize>) -> Raw<'a> {
    let value = match value {
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| respan(item.into_inner(), span)).collect())
        }
        DeValue::Table(table) => {
            let mut respanned = DeTable::new();
            for (key, value) in table {
                respanned.insert(Spanned::new(span.clone(), key.into_inner()), respan(value.into_inner(), span));
            }
            DeValue::Table(respanned)
        }
        plain => plain,
    };
    Spanned::new(span.clone(), value)
}
