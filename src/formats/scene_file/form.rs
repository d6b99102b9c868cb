//! The forms that a TOML value may take. Each can be read, and described in JSON Schema.
//!
//! Serde would stop at the first error and lose the line inside tagged tables, so reading is done here.

use super::context::ParseContext;
use super::diagnostic::Location;
use serde_json::{Map, Value as Json, json};
use std::marker::PhantomData;
use toml::Spanned;
use toml::de::DeValue;

/// A value as it was parsed.
pub type Raw<'a> = Spanned<DeValue<'a>>;
/// The `definitions` of a JSON Schema.
pub type Definitions = Map<String, Json>;

/// A form that a value may take.
pub trait Form {
    /// What reading gives.
    type Value;

    /// Gives `None` only after telling `context` why.
    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value>;

    fn schema(definitions: &mut Definitions) -> Json;
}

/// Reports a value of the wrong form.
pub fn expected<T>(what: &str, raw: &Raw, context: &mut ParseContext) -> Option<T> {
    let found = match raw.get_ref() {
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) if number.as_str().ends_with("nan") => "NaN (`nan`)".to_owned(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Array(items) => format!("a list of {}", items.len()),
        other => format!("a {}", other.type_str()),
    };
    context.refuse(raw.span(), format!("expected {what}, found {found}"))
}

/// A value with its location, for problems that are found later.
#[derive(Clone, Debug, Default)]
pub struct Located<T> {
    pub value: T,
    pub location: Location,
}

impl<F: Form> Form for Located<F> {
    type Value = Located<F::Value>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        F::read(raw, context).map(|value| Located { value, location: raw.span().into() })
    }

    fn schema(definitions: &mut Definitions) -> Json {
        F::schema(definitions)
    }
}

/// For large values that few tables have.
impl<F: Form> Form for Box<F> {
    type Value = Box<F::Value>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        F::read(raw, context).map(Box::new)
    }

    fn schema(definitions: &mut Definitions) -> Json {
        F::schema(definitions)
    }
}

impl<F: Form> Form for Vec<F> {
    type Value = Vec<F::Value>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        let DeValue::Array(items) = raw.get_ref() else { return expected("a list", raw, context) };
        let mut values = Vec::new();
        for item in items.iter() {
            if let Some(value) = F::read(item, context) {
                values.push(value);
            }
        }
        Some(values)
    }

    fn schema(definitions: &mut Definitions) -> Json {
        json!({ "type": "array", "items": F::schema(definitions) })
    }
}

/// A table whose keys are names that the user chose.
pub struct Named<F>(PhantomData<F>);

impl<F: Form<Value: Default>> Form for Named<F> {
    type Value = Vec<(String, F::Value)>;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self::Value> {
        let DeValue::Table(table) = raw.get_ref() else { return expected("a table", raw, context) };
        let mut entries = Vec::with_capacity(table.len());
        for (name, raw) in table {
            // A faulty entry keeps its name, so that its uses are not reported as well.
            let value = F::read(raw, context).unwrap_or_default();
            entries.push((name.to_string(), value));
        }
        Some(entries)
    }

    fn schema(definitions: &mut Definitions) -> Json {
        json!({ "type": "object", "additionalProperties": F::schema(definitions) })
    }
}

/// The schema of a value that may take either of two forms.
pub fn any_of(first: Json, second: Json) -> Json {
    json!({ "anyOf": [first, second] })
}
