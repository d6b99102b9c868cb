//! The `[model_materials]` tables, which change the materials that models bring.
//!
//! They are apart from `[materials]`, where a name may well be one that some model uses too, and means nothing to it.

use super::context::ParseContext;
use super::diagnostic::Location;
use super::form::{Definitions, Form, Located, Raw};
use super::material_changes;
use super::materials::MaterialTable;
use crate::Error;
use crate::scene::{Material, Scene};
use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The keys of a material, of which any may be missing. Without a `type`, they are those of `pbr`.
pub struct MaterialChange;

/// One table, and the keys that it was written with.
#[derive(Default)]
pub struct ChangeTable {
    pub table: MaterialTable,
    pub keys: Vec<String>,
}

impl Form for MaterialChange {
    type Value = ChangeTable;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<ChangeTable> {
        let mut typed = raw.clone();
        let mut keys = Vec::new();
        if let DeValue::Table(table) = typed.get_mut() {
            keys.extend(table.keys().map(ToString::to_string));
            let pbr = Spanned::new(raw.span(), DeValue::String("pbr".into()));
            table.entry(Spanned::new(raw.span(), "type".into())).or_insert(pbr);
        }
        Some(ChangeTable { table: MaterialTable::read(&typed, context)?, keys })
    }

    fn schema(definitions: &mut Definitions) -> Json {
        MaterialTable::schema(definitions)
    }
}

/// Finds the entries of `[materials]` that nothing names. One that only overrides have made is meant for a model, and
/// moves to `[model_materials]`.
pub fn sort_out(root: &mut Raw, context: &mut ParseContext) {
    let Some(materials) = root.get_ref().get("materials").and_then(|raw| raw.get_ref().as_table()) else { return };
    let mut used = HashSet::default();
    add_used_names(root, &mut used);
    let mut for_models = Vec::new();
    for name in materials.keys().filter(|name| !used.contains(&**name.get_ref())) {
        match name.span().into() {
            Location::Override(_) => for_models.push(name.to_string()),
            _ => context.unused_materials.push(name.to_string()),
        }
    }
    for name in for_models {
        move_to_models(root, &name);
    }
}

/// Adds the names that nodes, mixes and backs refer to.
fn add_used_names<'a>(raw: &'a Raw, names: &mut HashSet<&'a str>) {
    match raw.get_ref() {
        DeValue::Array(items) => items.iter().for_each(|item| add_used_names(item, names)),
        DeValue::Table(table) => {
            for (key, value) in table {
                match (&**key.get_ref(), value.get_ref()) {
                    ("material" | "back", DeValue::String(name)) => names.extend([&**name]),
                    ("materials", DeValue::Array(parts)) => {
                        names.extend(parts.iter().filter_map(|part| part.get_ref().as_str()));
                    }
                    _ => add_used_names(value, names),
                }
            }
        }
        _ => {}
    }
}

/// It gives up on anything that is no table, which reading reports.
fn move_to_models(root: &mut Raw, name: &str) -> Option<()> {
    let root = table_of(root)?;
    let (name, mut change) = table_of(root.get_mut("materials")?)?.remove_entry(name)?;
    let span = name.span();
    let empty = Spanned::new(span.clone(), DeValue::Table(DeTable::new()));
    let changes = table_of(root.entry(Spanned::new(span, "model_materials".into())).or_insert(empty))?;
    match (changes.get_mut(&**name.get_ref()).and_then(table_of), table_of(&mut change)) {
        (Some(written), Some(keys)) => written.extend(std::mem::take(keys)),
        _ => drop(changes.insert(name, change)),
    }
    Some(())
}

fn table_of<'r, 'i>(raw: &'r mut Raw<'i>) -> Option<&'r mut DeTable<'i>> {
    if let DeValue::Table(table) = raw.get_mut() { Some(table) } else { None }
}

/// Changes the materials of a scene from `first` on, which are its models'. `given` is what each table would be alone.
///
/// It returns a warning for each entry of `[materials]` that looks as if it were meant to.
pub fn apply(
    scene: &mut Scene,
    first: usize,
    tables: &[(String, Located<ChangeTable>)],
    given: &[Material],
    context: &mut ParseContext,
) -> Vec<Error> {
    let (own, of_models) = scene.materials.split_at_mut(first);
    let mut by_name: HashMap<String, Vec<&mut Material>> = HashMap::default();
    for material in of_models.iter_mut().filter(|material| !material.name.is_empty()) {
        by_name.entry(material.name.clone()).or_default().push(material);
    }
    for ((name, Located { value: change, location }), given) in tables.iter().zip(given) {
        let Some(materials) = by_name.get_mut(name) else {
            let mut known: Vec<&str> = by_name.keys().map(String::as_str).collect();
            let mut what = "material of a model";
            // An override may be meant for one of the scene's own as well.
            if matches!(location, Location::Override(_)) && !context.material_names.contains_key(name) {
                known.extend(own.iter().map(|material| material.name.as_str()));
                what = "material";
            }
            context.unknown(*location, what, name, known);
            continue;
        };
        let changed = materials.iter_mut().try_for_each(|material| {
            material_changes::apply(material, given, &change.table, &change.keys);
            material.validate()
        });
        if let Err(error) = changed {
            context.report_value(*location, error);
        }
    }
    let namesakes = context.unused_materials.iter().filter(|&name| by_name.contains_key(name));
    let advice = "to change the model's material of that name, move it to `[model_materials]`";
    namesakes.map(|name| Error::malformed(format!("nothing uses the material `{name}`; {advice}"))).collect()
}
