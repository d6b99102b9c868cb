//! The values of attributes at one time, in whichever of USD's many types of number they are stored.

use crate::{Error, Result};
use bytemuck::Pod;
use glam::{DQuat, DVec3, DVec4};
use half::f16;
use openusd::sdf::{self, Value};
use openusd::usd::{Attribute, Prim, Stage, TimeCode};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;

/// For an error of `openusd`.
pub fn damaged(cause: impl Display) -> Error {
    Error::malformed(format!("the file is damaged: {cause}"))
}

/// Says which prim a message is about.
pub fn about(prim: &Prim, message: impl Display) -> Error {
    Error::malformed(format!("<{}>: {message}", prim.path()))
}

/// A list of numbers or of tuples. A lone one is a list of one.
pub struct Numbers {
    pub values: Vec<f64>,
    /// How many each tuple has: at least 1.
    width: usize,
}

impl Numbers {
    pub fn new(value: &Value) -> Option<Self> {
        macro_rules! of_variants {
            ($($scalar:ty: $($one:ident $many:ident),*;)*) => {
                match value {
                    $($(
                        Value::$one(item) => Some(Self::widened::<_, $scalar>(std::slice::from_ref(item))),
                        Value::$many(items) => Some(Self::widened::<_, $scalar>(items)),
                    )*)*
                    Value::Int64Vec(items) => Some(Self { values: items.iter().map(|&id| id as f64).collect(), width: 1 }),
                    Value::Bool(flag) => Some(Self { values: vec![f64::from(*flag)], width: 1 }),
                    _ => None,
                }
            };
        }
        of_variants! {
            i32: Int IntVec;
            u32: Uint UintVec;
            f16: Half HalfVec, Vec2h Vec2hVec, Vec3h Vec3hVec, Vec4h Vec4hVec, Quath QuathVec;
            f32: Float FloatVec, Vec2f Vec2fVec, Vec3f Vec3fVec, Vec4f Vec4fVec, Quatf QuatfVec;
            f64: Double DoubleVec, Vec2d Vec2dVec, Vec3d Vec3dVec, Vec4d Vec4dVec, Quatd QuatdVec, Matrix4d Matrix4dVec;
        }
    }

    fn widened<Tuple: Pod, Scalar: Pod + Into<f64>>(tuples: &[Tuple]) -> Self {
        let values = bytemuck::cast_slice::<_, Scalar>(tuples).iter().map(|&scalar| scalar.into()).collect();
        Self { values, width: size_of::<Tuple>() / size_of::<Scalar>() }
    }

    pub fn one(tuple: DVec4) -> Self {
        Self { values: tuple.to_array().to_vec(), width: 4 }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// A lone number fills all four places, and a shorter tuple is followed by zeros.
    pub fn tuple(&self, index: usize) -> DVec4 {
        match &self.values[index * self.width..][..self.width] {
            &[number] => DVec4::splat(number),
            tuple => DVec4::from_array(std::array::from_fn(|place| tuple.get(place).copied().unwrap_or(0.0))),
        }
    }

    pub fn first(&self) -> Option<DVec4> {
        (self.len() > 0).then(|| self.tuple(0))
    }

    pub fn vector(&self, index: usize) -> DVec3 {
        self.tuple(index).truncate()
    }

    /// The real part is stored first.
    pub fn rotation(&self, index: usize) -> DQuat {
        let [w, x, y, z] = self.tuple(index).to_array();
        DVec4::new(x, y, z, w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    }
}

/// A stage at one time, and the warnings that reading it gives.
pub struct Reader {
    pub stage: Stage,
    time: TimeCode,
    warnings: RefCell<BTreeSet<Error>>,
}

impl Reader {
    pub fn new(stage: Stage, time: TimeCode) -> Self {
        Self { stage, time, warnings: RefCell::default() }
    }

    pub fn warn(&self, warning: Error) {
        self.warnings.borrow_mut().insert(warning);
    }

    pub fn into_warnings(self) -> Vec<Error> {
        self.warnings.take().into_iter().collect()
    }

    /// The prim at a path, or that of the property there.
    pub fn prim(&self, path: &sdf::Path) -> Result<Prim> {
        self.stage.prim(path.prim_path()).map_err(damaged)
    }

    pub fn value_of(&self, attribute: &Attribute) -> Result<Option<Value>> {
        attribute.get_at(self.time).map_err(damaged)
    }

    pub fn value(&self, prim: &Prim, name: &str) -> Result<Option<Value>> {
        self.value_of(&prim.attribute(name))
    }

    /// A token or a string, or else nothing at all.
    pub fn word(&self, prim: &Prim, name: &str) -> Result<String> {
        Ok(word(self.value(prim, name)?))
    }

    pub fn numbers(&self, prim: &Prim, name: &str) -> Result<Option<Numbers>> {
        Ok(self.value(prim, name)?.as_ref().and_then(Numbers::new))
    }

    pub fn number(&self, prim: &Prim, name: &str, default: f64) -> Result<f64> {
        Ok(self.numbers(prim, name)?.and_then(|numbers| numbers.first()).map_or(default, |tuple| tuple.x))
    }

    /// Counts or indices, of which an absent attribute has none.
    pub fn indices(&self, prim: &Prim, name: &str) -> Result<Vec<u32>> {
        let values = self.numbers(prim, name)?.map(|numbers| numbers.values).unwrap_or_default();
        if values.iter().any(|&value| value < 0.0) {
            return Err(about(prim, format!("`{name}` has a negative number")));
        }
        Ok(values.iter().map(|&value| value as u32).collect())
    }
}

pub fn word(value: Option<Value>) -> String {
    value.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned()
}

pub fn type_name(prim: &Prim) -> Result<String> {
    Ok(prim.type_name().map_err(damaged)?.map(String::from).unwrap_or_default())
}

pub fn name_of(prim: &Prim) -> String {
    prim.path().name().unwrap_or_default().to_owned()
}
