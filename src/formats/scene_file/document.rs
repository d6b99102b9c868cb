//! The top level of a scene file.

use super::camera::CameraTable;
use super::context::{Names, ParseContext};
use super::diagnostic::Location;
use super::environment::EnvironmentTable;
use super::form::{Definitions, Form, Located, Named, Raw};
use super::lights::LightTable;
use super::materials::MaterialTable;
use super::media::MediumTable;
use super::meshes::MeshTable;
use super::model_materials::{self, MaterialChange};
use super::nodes::NodeTable;
use super::overrides::Override;
use super::settings::RenderTable;
use super::table::table;
use super::text::SceneText;
use super::textures::TextureTable;
use crate::{Error, ErrorKind};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The `toml` crate's bound on nested tables and lists.
const MOST_NESTED: usize = 80;

table! {
    /// A raywright scene. Space is right-handed with +Y up, angles are degrees, and paths are relative to this file.
    Document {
        /// How the picture is made.
        render: RenderTable,
        /// Where the scene is seen from. Left out, the whole scene is framed.
        camera: Located<CameraTable>,
        /// The views of a data set, each of which `render` makes a picture from.
        cameras: Vec<Located<CameraTable>>,
        /// Light from all around. Left out, it is black if anything else gives light, and else a studio.
        environment: Located<EnvironmentTable>,
        /// What fills the box around the meshes and the camera, outside all solids.
        fog: Located<MediumTable>,
        /// Suns, point lights and spot lights.
        lights: Vec<LightTable>,
        /// Materials by name.
        materials: Named<Located<MaterialTable>>,
        /// Changes to the materials that models bring, by their names there. Keys that are not given keep their values.
        model_materials: Named<Located<MaterialChange>>,
        /// Images and patterns by name.
        textures: Named<Located<TextureTable>>,
        /// Model files and built-in shapes by name.
        meshes: Named<Located<MeshTable>>,
        /// Nodes by name. Each is stored once, however many parents it has.
        nodes: Named<NodeTable>,
        /// The root of the scene graph.
        world: Located<NodeTable>,
    }
}

impl Document {
    /// Reads all that can be read. After a syntax error nothing can, as what follows it has no sure meaning.
    pub fn parse(text: &SceneText, overrides: &[Override], context: &mut ParseContext) -> Option<Self> {
        let (table, errors) = DeTable::parse_recoverable(text.as_str());
        if !errors.is_empty() {
            report_syntax(text, errors, context);
            return None;
        }
        let mut root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        for (index, change) in overrides.iter().enumerate() {
            if let Err(error) = change.apply(index, &mut root) {
                context.report_error(Location::Override(index), error);
            }
        }
        model_materials::sort_out(&mut root, context);
        context.material_names = names_in(&root, "materials");
        context.texture_names = names_in(&root, "textures");
        Self::read(&root, context)
    }
}

/// The names in a top-level table, numbered as [`Named`] lists them.
fn names_in(root: &Raw, key: &str) -> Names {
    let table = root.get_ref().get(key).and_then(|raw| raw.get_ref().as_table());
    table.into_iter().flatten().enumerate().map(|(index, (name, _))| (name.to_string(), index)).collect()
}

fn report_syntax(text: &SceneText, mut errors: Vec<toml::de::Error>, context: &mut ParseContext) {
    if let Some(error) = text.unknown_format() {
        context.report_error(Location::File, error);
        return;
    }
    errors.sort_by_key(|error| error.span().map(|span| span.start));
    // The parser's further errors on one line are echoes of its first.
    let mut next_line = 0;
    for error in errors {
        let Some(span) = error.span() else {
            context.report(Location::File, error.message());
            continue;
        };
        if span.start < next_line {
            continue;
        }
        if error.message().contains("recurs") {
            let advice = "give deep nodes names under `[nodes]`";
            let message = format!("over the limit of {MOST_NESTED} nested tables and lists; {advice}");
            context.report_error(span.into(), Error::of_kind(ErrorKind::Limit, message));
            return;
        }
        let rest = text.as_str().as_bytes().get(span.start..).unwrap_or_default();
        next_line = span.start + memchr::memchr(b'\n', rest).unwrap_or(rest.len()) + 1;
        let line_start = text.as_str()[..text.as_str().floor_char_boundary(span.start)].rfind('\n').unwrap_or(0);
        let line = &text.as_str()[line_start..(next_line - 1).min(text.as_str().len())];
        match invisible_cause(line) {
            Some(cause) => context.report(span, format!("{}; {cause}", error.message())),
            None => context.report(span, error.message()),
        }
    }
}

/// What TOML may forbid in a line that looks right.
fn invisible_cause(line: &str) -> Option<String> {
    if line.trim_end_matches('\r').contains('\r') {
        return Some("lines end with CR alone: save the file with LF or CR LF".into());
    }
    let is_invisible = |letter: &char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{2060}' | '\u{feff}');
    let space = line.chars().filter(|letter| !letter.is_ascii()).find(is_invisible)?;
    let name = if matches!(space, '\u{a0}' | '\u{202f}') { "a no-break space" } else { "an unusual space" };
    Some(format!("the line has {name} (U+{:04X}), where TOML needs a plain one", u32::from(space)))
}

/// The JSON Schema of scene files, with which editors complete and check keys.
pub fn schema() -> serde_json::Value {
    let mut definitions = Definitions::new();
    Document::schema(&mut definitions);
    let mut schema = definitions.remove("Document").unwrap_or_default();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "raywright scene".into();
    schema["definitions"] = definitions.into();
    schema
}
