//! The tables of `[world]`, `[nodes]` and inline nodes.

use super::context::ParseContext;
use super::copies::{RepeatTable, ScatterTable};
use super::form::{Definitions, Form, Located, Raw, any_of, expected};
use super::key_frames::{NodeKeyTable, check_matrix, check_times, decompose};
use super::lights::LightTable;
use super::materials::MaterialName;
use super::table::{Keys, table};
use super::transform::{Matrix, rotation};
use super::values::{File, Number, OneOrEach};
use crate::scene::{Key, Rotation, keeping_sides};
use glam::{DAffine3, DMat3, DVec3};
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
        matrix: Box<Matrix>,
        /// Key frames, which move the node over time.
        keys: Vec<NodeKeyTable>,
        /// A name in `[materials]`. It is inherited; the nearest one wins, and overrides a model file's own.
        material: MaterialName,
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
        /// Draws them under each matrix of a NumPy .npy file, whose shape is (N, 4, 4) or (N, 3, 4).
        copies: File,
    }
}

impl NodeTable {
    fn check(&self, keys: &mut Keys) {
        if keys.has("matrix") {
            keys.forbid("a node with a `matrix`", &["scale", "rotate", "translate"]);
        }
        if let Some(frames) = &self.keys {
            check_times(frames.iter().filter_map(|frame| frame.time.as_ref()), keys);
            check_matrix(self.matrix.as_deref(), keys);
        }
        if keys.has("repeat") {
            keys.forbid("a node with `repeat`; put one in a child of the other", &["scatter", "copies"]);
        } else if keys.has("scatter") {
            keys.forbid("a node with `scatter`; put one in a child of the other", &["copies"]);
        }
    }

    pub fn transform(&self) -> DAffine3 {
        if let Some(matrix) = &self.matrix {
            return **matrix;
        }
        let scale = self.scale.map_or(DVec3::ONE, DVec3::from);
        let mut linear = DMat3::from_diagonal(keeping_sides(scale));
        if let Some(degrees) = self.rotate {
            linear = rotation(degrees) * linear;
        }
        DAffine3::from_mat3_translation(linear, self.translate.unwrap_or_default())
    }

    pub fn key_frames(&self) -> Vec<Key> {
        let Some(frames) = &self.keys else { return Vec::new() };
        let own = self.matrix.as_deref().and_then(decompose).unwrap_or(Key {
            time: 0.0,
            scale: self.scale.map_or(DVec3::ONE, DVec3::from),
            rotation: Rotation::Angles(self.rotate.unwrap_or_default()),
            translation: self.translate.unwrap_or_default(),
        });
        frames.iter().filter_map(|frame| frame.over(own)).collect()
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
