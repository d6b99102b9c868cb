//! JSON for other programs to read.

use super::console;
use raywright::{Error, Result};
use serde::Serialize;
use serde_json::{Map, Value};

pub fn object(fields: &[(&str, Value)]) -> Value {
    let mut object = Map::new();
    for (key, value) in fields {
        object.insert((*key).to_owned(), value.clone());
    }
    Value::Object(object)
}

pub fn value_of(value: &impl Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(Error::new)
}

pub fn pretty(value: &impl Serialize) -> Result<String> {
    serde_json::to_string_pretty(value).map_err(Error::new)
}

/// One value on stdout.
pub fn print(value: &impl Serialize) -> Result<()> {
    console::print(pretty(value)?)
}
