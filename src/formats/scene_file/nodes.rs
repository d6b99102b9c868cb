//! The tables of `[world]`, `[nodes]` and inline nodes.

use super::context::ParseContext;
use super::copies::{RepeatTable, ScatterTable};
use super::form::{Definitions, Form, Located, Raw, any_of, expected};
use super::lights::LightTable;
use super::table::{Keys, table};
use super::values::{Number, OneOrEach};
use crate::scene::{keeping_sides, turn};
use glam::{DAffine3, DMat3, DMat4, DVec3};
use serde_json::Value as Json;
use toml::de::DeValue;

table! {
    /// A place in the scene graph. A point is scaled, rotated, translated, and then moved by the parent.
    NodeTable checked by check {
        /// A name in `[meshes]`, a built-in shape ("sphere", "box", "plane", "cylinder", "torus") or a model file.
        mesh: Located<String>,
        /// Names in `[nodes]`, and inline nodes.
        children: Vec<Child>,
        /// A number or [x, y, z]; may be negative or zero.
        scale: OneOrEach<Number, 3>,
        /// Degrees about the fixed X axis, then Y, then Z.
        rotate: DVec3,
        /// A move by [x, y, z].
        translate: DVec3,
        /// Instead of `scale`, `rotate` and `translate`: 16 numbers, row by row, acting on column vectors.
        matrix: Box<[Number; 16]>,
        /// A name in `[materials]`. It is inherited; the nearest one wins, and overrides a model file's own.
        material: Located<String>,
        /// Lights in this node's space.
        lights: Vec<LightTable>,
        /// False hides the node and all below it. Default: true.
        visible: bool,
        /// Camera rays pass through the node, but it still lights, shades and is reflected. Default: false.
        hidden_from_camera: bool,
        /// Draws the node's mesh, lights and children in a row, grid or ring.
        repeat: Located<Box<RepeatTable>>,
        /// Draws the node's mesh, lights and children at random places on a surface.
        scatter: Located<Box<ScatterTable>>,
    }
}

impl NodeTable {
    fn check(&self, keys: &mut Keys) {
        if keys.has("matrix") {
            keys.forbid("a node with a `matrix`", &["scale", "rotate", "translate"]);
        }
        if self.matrix.as_ref().is_some_and(|matrix| matrix[12..] != [0.0, 0.0, 0.0, 1.0]) {
            keys.report("matrix", "a `matrix` is written row by row, and its last row must be 0, 0, 0, 1");
        }
        if keys.has("repeat") {
            keys.forbid("a node with `repeat`; put one in a child of the other", &["scatter"]);
        }
    }

    pub fn transform(&self) -> DAffine3 {
        if let Some(rows) = &self.matrix {
            return DAffine3::from_mat4(DMat4::from_cols_array(rows).transpose());
        }
        let scale = self.scale.map_or(DVec3::ONE, DVec3::from);
        let mut linear = DMat3::from_diagonal(keeping_sides(scale));
        if let Some(degrees) = self.rotate {
            let rotation = turn(DVec3::Z, degrees.z) * turn(DVec3::Y, degrees.y) * turn(DVec3::X, degrees.x);
            linear = rotation * linear;
        }
        DAffine3::from_mat3_translation(linear, self.translate.unwrap_or_default())
    }
}

pub enum Child {
    Named(Located<String>),
    Inline(Box<NodeTable>),
}

impl Form for Child {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        match raw.get_ref() {
            DeValue::String(_) => Located::<String>::read(raw, context).map(Self::Named),
            DeValue::Table(_) => Box::<NodeTable>::read(raw, context).map(Self::Inline),
            _ => expected("a node's name or an inline node", raw, context),
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(String::schema(definitions), NodeTable::schema(definitions))
    }
}
