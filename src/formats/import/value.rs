//! The values of the scene file that an importer writes.

use crate::Result;
use glam::{DAffine3, DMat4, DVec2, DVec3};
use std::fmt::Write;
use toml_writer::{ToTomlValue, TomlStringBuilder};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Number(f64),
    Text(String),
    /// A path that is absolute, or relative to the folder of the scene's first file.
    File(String),
    /// The name of a file that the importer has made.
    Generated(String),
    List(Vec<Value>),
    Table(Table),
}

/// Keys and their values, in the order in which they were set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table(Vec<(&'static str, Value)>);

/// Makes a [`Table`], as in `table! { "type" => "glass", "ior" => 1.5 }`.
macro_rules! table {
    ($($key:literal => $value:expr),* $(,)?) => {
        $crate::formats::import::value::Table::default()$(.with($key, $value))*
    };
}
pub(super) use table;

impl Table {
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((key, value.into())),
        }
    }

    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    #[must_use]
    pub fn with_all(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |table, (key, value)| table.with(key, value))
    }

    /// With a `matrix`, unless it changes nothing.
    #[must_use]
    pub fn placed(self, matrix: DAffine3) -> Self {
        if matrix == DAffine3::IDENTITY { self } else { self.with("matrix", matrix) }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.0.iter().position(|(known, _)| *known == key)?;
        Some(self.0.remove(index).1)
    }

    pub fn entries(&self) -> impl Iterator<Item = &(&'static str, Value)> {
        self.0.iter()
    }
}

/// How a scene file names other files.
pub struct Paths<'a> {
    /// That of the generated files.
    pub folder: &'a str,
    pub of_file: &'a dyn Fn(&str) -> Result<String>,
}

impl Value {
    /// Appends it as TOML, on one line.
    pub fn write(&self, text: &mut String, paths: &Paths) -> Result<()> {
        match self {
            Self::Bool(is_set) => text.push_str(if *is_set { "true" } else { "false" }),
            Self::Number(number) if number.is_nan() => text.push_str("nan"),
            Self::Number(number) => text.push_str(zmij::Buffer::new().format(number + 0.0).trim_end_matches(".0")),
            Self::Text(string) => push_quoted(text, string),
            Self::File(name) => push_quoted(text, &(paths.of_file)(name)?),
            Self::Generated(name) => push_quoted(text, &format!("{}/{name}", paths.folder)),
            Self::List(items) => {
                text.push('[');
                for (index, item) in items.iter().enumerate() {
                    text.push_str(if index == 0 { "" } else { ", " });
                    item.write(text, paths)?;
                }
                text.push(']');
            }
            Self::Table(table) => {
                text.push('{');
                for (index, (key, value)) in table.entries().enumerate() {
                    let _ = write!(text, "{} {key} = ", if index == 0 { "" } else { "," });
                    value.write(text, paths)?;
                }
                text.push_str(" }");
            }
        }
        Ok(())
    }

    /// Text that is the same for equal values, and only for those.
    pub fn to_key(&self) -> String {
        let mut key = String::new();
        let _ = self.write(&mut key, &Paths { folder: "", of_file: &|name| Ok(format!("file {name}")) });
        key
    }
}

fn push_quoted(text: &mut String, string: &str) {
    text.push_str(&TomlStringBuilder::new(string).as_basic().to_toml_value());
}

macro_rules! conversions {
    ($($from:ty => $convert:expr;)+) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                ($convert)(value)
            }
        }
    )+};
}

conversions! {
    bool => Value::Bool;
    f64 => Value::Number;
    u32 => |number: u32| Value::Number(number.into());
    &str => |text: &str| Value::Text(text.to_owned());
    String => Value::Text;
    Table => Value::Table;
    Vec<Value> => Value::List;
    DVec2 => |vector: DVec2| Value::from(vector.to_array());
    DVec3 => |vector: DVec3| Value::from(vector.to_array());
    DAffine3 => |matrix: DAffine3| Value::from(DMat4::from(matrix).transpose().to_cols_array());
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.map(Into::into).into())
    }
}
