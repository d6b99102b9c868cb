//! From tokens to parameters.

use super::tokens::Tokens;
use crate::formats::import::pbrt::parameters::{Parameter, ParameterType, Parameters, quoted};
use crate::formats::model::text::decode;
use crate::limits::Limit;
use crate::{Error, Result};
use std::rc::Rc;

/// Each look-up goes through all of them.
const PARAMETERS: Limit = Limit { most: 256, what: "parameters of one directive" };

/// A buffer that is larger than this is not kept for the next parameter.
const MOST_SPARE_NUMBERS: usize = 1024;

/// Reuses the memory of the parameters that it is given back, since a scene may have millions of tiny shapes.
#[derive(Default)]
pub struct ParameterReader {
    spare: Vec<Rc<Parameter>>,
    spare_list: Parameters,
}

impl ParameterReader {
    /// Reads parameters up to the next directive, and puts them after some `defaults`.
    pub fn read_all(&mut self, tokens: &mut Tokens, defaults: &Parameters) -> Result<Parameters> {
        let mut parameters = std::mem::take(&mut self.spare_list);
        parameters.0.extend_from_slice(&defaults.0);
        while tokens.peek() == Some(b'"') {
            let parameter = self.read(tokens)?;
            if !parameter.numbers.is_empty() || !parameter.texts.is_empty() {
                parameters.0.push(parameter);
                PARAMETERS.check(parameters.0.len() as u64)?;
            }
        }
        Ok(parameters)
    }

    pub fn read(&mut self, tokens: &mut Tokens) -> Result<Rc<Parameter>> {
        let mut shared = self.spare.pop().unwrap_or_default();
        let parameter = Rc::make_mut(&mut shared);
        parse_heading(tokens, parameter)?;
        parse_values(tokens, parameter)?;
        Ok(shared)
    }

    pub fn recycle(&mut self, mut parameters: Parameters) {
        let is_spare =
            |given: &Rc<Parameter>| Rc::strong_count(given) == 1 && given.numbers.capacity() <= MOST_SPARE_NUMBERS;
        // The next shape is likely to have the same ones, in the same order.
        self.spare.extend(parameters.0.drain(..).rev().filter(is_spare));
        self.spare_list = parameters;
    }
}

fn parse_heading(tokens: &mut Tokens, parameter: &mut Parameter) -> Result<()> {
    let heading = tokens.raw_string()?;
    let mut words = heading.split(|&byte| byte <= b' ').filter(|word| !word.is_empty());
    let (Some(kind), Some(name)) = (words.next().and_then(ParameterType::named), words.next()) else {
        let found = if tokens.is_scene { quoted(&decode(heading)) } else { "another string".into() };
        return Err(Error::malformed(format!("expected a type and a name, as in `float radius`, and found {found}")));
    };
    tokens.is_scene = true;
    if parameter.name.as_bytes() != name {
        parameter.name = decode(name).into_owned();
    }
    parameter.kind = kind;
    parameter.source = tokens.source();
    parameter.is_used.set(false);
    Ok(())
}

fn parse_values(tokens: &mut Tokens, parameter: &mut Parameter) -> Result<()> {
    let Parameter { kind, name, numbers, texts, .. } = parameter;
    numbers.clear();
    texts.clear();
    let is_list = tokens.take(b'[');
    let is_named_spectrum = *kind == ParameterType::Spectrum && tokens.peek() == Some(b'"');
    if is_named_spectrum || matches!(kind, ParameterType::Text | ParameterType::Texture) {
        parse_each(tokens, is_list, texts, |tokens| Ok(tokens.string()?.into_owned()))?;
    } else if *kind == ParameterType::Bool {
        parse_each(tokens, is_list, numbers, |tokens| parse_bool(tokens).map(f64::from))?;
    } else if name == "N" {
        parse_each(tokens, is_list, numbers, parse_normal_coordinate)?;
    } else {
        parse_each(tokens, is_list, numbers, Tokens::number)?;
    }
    let count = numbers.len();
    if !count.is_multiple_of(kind.arity()) {
        let name = quoted(name);
        return Err(Error::malformed(format!("{name} has {count} numbers, and needs a multiple of {}", kind.arity())));
    }
    Ok(())
}

/// The rest of a list, or else one value.
fn parse_each<'a, T>(
    tokens: &mut Tokens<'a>,
    is_list: bool,
    values: &mut Vec<T>,
    parse: impl Fn(&mut Tokens<'a>) -> Result<T>,
) -> Result<()> {
    while !(is_list && tokens.take(b']')) {
        values.push(parse(tokens)?);
        if !is_list {
            break;
        }
    }
    Ok(())
}

/// Exporters write NaN for the normal of a face with no area, and pbrt takes it. A normal of 0 leaves a face flat.
fn parse_normal_coordinate(tokens: &mut Tokens) -> Result<f64> {
    tokens.number().or_else(|error| {
        let word = tokens.word();
        if word.strip_prefix(b"-").unwrap_or(word).eq_ignore_ascii_case(b"nan") { Ok(0.0) } else { Err(error) }
    })
}

/// pbrt-v3 has it in quotes.
fn parse_bool(tokens: &mut Tokens) -> Result<bool> {
    match if tokens.peek() == Some(b'"') { tokens.raw_string()? } else { tokens.word() } {
        b"true" => Ok(true),
        b"false" => Ok(false),
        _ => Err(Error::malformed("expected `true` or `false`")),
    }
}
