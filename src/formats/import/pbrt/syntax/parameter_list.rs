//! From tokens to parameters.

use super::tokens::{Tokens, decode};
use crate::formats::import::pbrt::parameters::{Parameter, ParameterType, Parameters, quoted};
use crate::limits::Limit;
use crate::{Error, Result};
use std::rc::Rc;

/// Each look-up goes through all of them.
const PARAMETERS: Limit = Limit { most: 256, what: "parameters of one directive" };

/// Those of a curve or a quad, of which a scene may have millions.
const USUAL_COORDINATES: usize = 12;

/// Reads parameters up to the next directive, and puts them after some `defaults`.
pub fn parse_parameters(tokens: &mut Tokens, defaults: &Parameters) -> Result<Parameters> {
    let mut parameters = defaults.clone();
    while tokens.peek() == Some(b'"') {
        let parameter = parse_parameter(tokens)?;
        if !parameter.numbers.is_empty() || !parameter.texts.is_empty() {
            parameters.0.push(Rc::new(parameter));
            PARAMETERS.check(parameters.0.len() as u64)?;
        }
    }
    Ok(parameters)
}

pub fn parse_parameter(tokens: &mut Tokens) -> Result<Parameter> {
    let heading = tokens.raw_string()?;
    let mut words = heading.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let (Some(kind), Some(name)) = (words.next().and_then(ParameterType::named), words.next()) else {
        let found = quoted(&decode(heading));
        return Err(Error::malformed(format!("expected a type and a name, as in `float radius`, and found {found}")));
    };
    let mut parameter = Parameter {
        kind,
        name: decode(name).into_owned(),
        numbers: Vec::new(),
        texts: Vec::new(),
        source: tokens.source(),
        is_used: false.into(),
    };
    if tokens.take(b'[') {
        if matches!(kind, ParameterType::Triple | ParameterType::Pair) {
            parameter.numbers.reserve(USUAL_COORDINATES);
        }
        while !tokens.take(b']') {
            parse_value(tokens, &mut parameter)?;
        }
    } else {
        parse_value(tokens, &mut parameter)?;
    }
    let count = parameter.numbers.len();
    if !count.is_multiple_of(kind.arity()) {
        let name = quoted(&parameter.name);
        return Err(Error::malformed(format!("{name} has {count} numbers, and needs a multiple of {}", kind.arity())));
    }
    Ok(parameter)
}

#[inline]
fn parse_value(tokens: &mut Tokens, parameter: &mut Parameter) -> Result<()> {
    match parameter.kind {
        ParameterType::Text | ParameterType::Texture => parameter.texts.push(tokens.string()?.into_owned()),
        ParameterType::Spectrum if tokens.peek() == Some(b'"') => parameter.texts.push(tokens.string()?.into_owned()),
        ParameterType::Bool => parameter.numbers.push(parse_bool(tokens)?.into()),
        _ => parameter.numbers.push(tokens.number()?),
    }
    Ok(())
}

/// pbrt-v3 has it in quotes.
fn parse_bool(tokens: &mut Tokens) -> Result<bool> {
    match if tokens.peek() == Some(b'"') { tokens.raw_string()? } else { tokens.word() } {
        b"true" => Ok(true),
        b"false" => Ok(false),
        _ => Err(Error::malformed("expected `true` or `false`")),
    }
}
