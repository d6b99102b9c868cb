//! Collects the tables of the scene file that an importer writes.

use super::sources::{Source, Sources};
use super::translation::{Entry, Section, Translation};
use super::value::{Table, Value, table};
use crate::formats::Files;
use crate::formats::grid_file::encode_vol;
use crate::formats::mesh_file::ply;
use crate::mesh::Mesh;
use foldhash::HashMap;
use glam::{DVec3, UVec3};
use std::collections::BTreeMap;
use std::path::Path;

/// The characters of a name that are kept.
const LONGEST_NAME: usize = 48;

/// The tables of which a scene has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Render,
    Camera,
    Environment,
    Fog,
}

/// The tables that have names, in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Texture,
    Material,
    Mesh,
    Node,
}

/// The name of a texture, a material, a mesh or a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(std::rc::Rc<str>);

impl From<Name> for Value {
    fn from(name: Name) -> Self {
        (*name.0).into()
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The nodes and lights within a node, or in the world.
pub struct Contents {
    pub children: Vec<Entry>,
    pub lights: Vec<Entry>,
}

pub struct SceneBuilder<'a> {
    pub sources: Sources<'a>,
    settings: BTreeMap<Setting, Entry>,
    named: BTreeMap<Kind, Vec<Section>>,
    /// Equal tables share a name.
    by_contents: HashMap<(Kind, String), Name>,
    /// How often each name has been asked for.
    uses: HashMap<(Kind, String), u32>,
    generated: Vec<(String, Vec<u8>)>,
}

impl<'a> SceneBuilder<'a> {
    pub fn new(path: &Path, files: &'a Files) -> Self {
        Self {
            sources: Sources::new(path, files),
            settings: BTreeMap::new(),
            named: BTreeMap::new(),
            by_contents: HashMap::default(),
            uses: HashMap::default(),
            generated: Vec::new(),
        }
    }

    pub fn set(&mut self, setting: Setting, table: Table, source: Source) {
        self.settings.insert(setting, Entry { table, source });
    }

    /// This and the next two make a name from `hint`, or give that of an equal table.
    pub fn texture(&mut self, hint: &str, table: Table, source: Source) -> Name {
        self.share(Kind::Texture, hint, Entry { table, source })
    }

    pub fn material(&mut self, hint: &str, table: Table, source: Source) -> Name {
        self.share(Kind::Material, hint, Entry { table, source })
    }

    pub fn mesh(&mut self, hint: &str, table: Table, source: Source) -> Name {
        self.share(Kind::Mesh, hint, Entry { table, source })
    }

    pub fn node(&mut self, hint: &str, contents: Contents, source: Source) -> Name {
        let Contents { children, lights } = contents;
        let entry = Entry { table: table! {}, source };
        self.add(Kind::Node, hint, entry, vec![("lights", lights), ("children", children)])
    }

    /// The `file` of a mesh that has some triangles, whose indices must be in range.
    pub fn mesh_file(&mut self, mesh: &Mesh) -> Value {
        let mut bytes = Vec::with_capacity(32 * mesh.positions.len() + 13 * mesh.triangles.len() + 512);
        // Writing into memory does not fail.
        let _ = ply::write(&mut bytes, mesh);
        self.generate("mesh", "ply", bytes)
    }

    /// A grid that fills the unit cube, from each voxel's channels with x fastest.
    pub fn grid_file(&mut self, size: UVec3, channels: u32, values: &[f32]) -> Value {
        self.generate("grid", "vol", encode_vol(size, [DVec3::ZERO, DVec3::ONE], channels, values))
    }

    pub(super) fn generate(&mut self, stem: &str, extension: &str, bytes: Vec<u8>) -> Value {
        let name = format!("{stem}-{}.{extension}", self.generated.len() + 1);
        self.generated.push((name.clone(), bytes));
        Value::Generated(name)
    }

    pub fn finish(self, world: Contents) -> Translation {
        let Contents { children, lights } = world;
        let mut sections = Vec::new();
        for (setting, entry) in self.settings {
            let heading = ["[render]", "[camera]", "[environment]", "[fog]"][setting as usize].to_owned();
            sections.push(Section { heading, entry, lists: Vec::new() });
        }
        sections.extend(lights.into_iter().map(|entry| Section {
            heading: "[[lights]]".into(),
            entry,
            lists: Vec::new(),
        }));
        sections.extend(self.named.into_values().flatten());
        let entry = Entry { table: table! {}, source: Source::default() };
        sections.push(Section { heading: "[world]".into(), entry, lists: vec![("children", children)] });
        Translation { sections, generated: self.generated, paths: self.sources.paths }
    }

    fn share(&mut self, kind: Kind, hint: &str, entry: Entry) -> Name {
        let contents = (kind, Value::Table(entry.table.clone()).to_key());
        if let Some(name) = self.by_contents.get(&contents) {
            return name.clone();
        }
        let name = self.add(kind, hint, entry, Vec::new());
        self.by_contents.insert(contents, name.clone());
        name
    }

    fn add(&mut self, kind: Kind, hint: &str, entry: Entry, lists: Vec<(&'static str, Vec<Entry>)>) -> Name {
        let name = self.unique_name(kind, hint);
        let heading = format!("[{}.{name}]", ["textures", "materials", "meshes", "nodes"][kind as usize]);
        self.named.entry(kind).or_default().push(Section { heading, entry, lists });
        Name(name.into())
    }

    /// It needs no quotes as a key. Only a number that sets it apart comes after a double dash.
    fn unique_name(&mut self, kind: Kind, hint: &str) -> String {
        let words = hint.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        stem.truncate(LONGEST_NAME);
        let stem = if stem.is_empty() { "unnamed" } else { stem.trim_end_matches('-') };
        let uses = self.uses.entry((kind, stem.to_owned())).or_default();
        *uses += 1;
        if *uses == 1 { stem.to_owned() } else { format!("{stem}--{uses}") }
    }
}
