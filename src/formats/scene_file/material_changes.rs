//! Gives a material the values of some keys, and keeps the rest.

use super::colors::tinted;
use super::material_loader;
use super::material_types::MaterialType;
use super::materials::MaterialTable;
use crate::scene::{Alpha, Glass, Material, Pbr, Relief, Surface};

/// The keys of `pbr` that plain glass has too.
const GLASS: &[&str] = &["roughness", "ior", "absorption", "priority", "dispersion", "thin", "medium"];
/// Keys that would show nothing on a surface that has no highlight.
const HIGHLIGHT: &[&str] = &["type", "roughness", "ior", "specular_color", "transmission"];

/// Copies each field whose key the table has.
macro_rules! take {
    ($table:expr, $from:expr => $to:expr; $($key:ident: $($field:ident).+,)+) => {
        $(if $table.$key.is_some() {
            $to.$($field).+.clone_from(&$from.$($field).+);
        })+
    };
}

/// `given` is what the table would be alone, and `keys` are those that it was written with.
pub fn apply(material: &mut Material, given: &Material, table: &MaterialTable, keys: &[String]) {
    take! { table, given => material;
        color: color,
        vertex_colors: vertex_colors,
        emits_both_ways: emits_both_ways,
        single_sided: single_sided,
        back: back,
        relief_shadowing: relief_shadowing,
        opacity: opacity,
        distribution: distribution,
        medium: medium,
    }
    let has_type = keys.iter().any(|key| key == "type");
    if has_type {
        material.unlit = given.unlit;
    }
    let cannot_emit = given.unlit || given.surface == Surface::Invisible;
    if table.emission.is_some() || cannot_emit {
        material.emission = given.emission.clone();
    } else {
        let strength = table.emission_strength.unwrap_or(1.0) as f32;
        material.emission.value = tinted(material.emission.value * strength, table.temperature);
    }
    let keeps_mask = matches!(material.alpha, Alpha::Mask(_)) && given.opacity.texture.is_some();
    if table.alpha_cutoff.is_some() || (table.opacity.is_some() && !keeps_mask) {
        material.alpha = given.alpha;
    }
    let has_map = table.normal_map.is_some() || table.bump_map.is_some();
    change_relief(&mut material.relief, has_map.then_some(&given.relief), table.relief_strength);
    if let Some(surface) = changed_surface(&material.surface, &given.surface, table, keys) {
        material.surface = surface;
    }
}

fn change_relief(relief: &mut Option<Relief>, new: Option<&Option<Relief>>, new_strength: Option<f64>) {
    if let Some(new) = new {
        relief.clone_from(new);
    } else if let Some(Relief::Normals { strength, .. } | Relief::Bump { strength, .. }) = relief {
        *strength = new_strength.map_or(*strength, |new| new as f32);
    }
}

/// `None` if it stays as it is.
fn changed_surface(old: &Surface, given: &Surface, table: &MaterialTable, keys: &[String]) -> Option<Surface> {
    let shared = MaterialType::Diffuse.keys().concat();
    let is_of_surface = |key: &&str| *key == "type" || !shared.contains(key);
    let keys: Vec<&str> = keys.iter().map(String::as_str).filter(is_of_surface).collect();
    if keys.is_empty() {
        return None;
    }
    Some(match (old, given) {
        (Surface::Glass(old), Surface::Glass(_)) => changed_glass(*old, table),
        (Surface::Glass(old), Surface::Pbr(given))
            if keys.iter().all(|key| GLASS.contains(key)) && given.roughness.texture.is_none() =>
        {
            changed_glass(*old, table)
        }
        (_, Surface::Pbr(given)) => {
            let needs_highlight = keys.iter().any(|key| HIGHLIGHT.contains(key));
            Surface::Pbr(Box::new(changed_pbr(as_pbr(old, needs_highlight), given, table)))
        }
        _ => given.clone(),
    })
}

fn changed_glass(mut glass: Glass, table: &MaterialTable) -> Surface {
    let given = material_loader::glass(table);
    take! { table, given => glass;
        roughness: roughness,
        ior: ior,
        absorption: absorption,
        priority: priority,
        dispersion: dispersion,
        fixed_ratio: has_fixed_ratio,
        thin: is_thin,
    }
    Surface::Glass(glass)
}

/// The nearest `pbr` to one of the surfaces that models have.
fn as_pbr(surface: &Surface, needs_highlight: bool) -> Pbr {
    match surface {
        Surface::Pbr(pbr) => (**pbr).clone(),
        &Surface::Metal { roughness } => Pbr { metallic: 1.0.into(), roughness: roughness.into(), ..Pbr::default() },
        Surface::Glass(glass) => Pbr {
            transmission: 1.0.into(),
            roughness: glass.roughness.into(),
            ior: glass.ior,
            volume: (!glass.is_thin).then_some(glass.absorption),
            priority: glass.priority,
            dispersion: glass.dispersion,
            ..Pbr::default()
        },
        _ => Pbr { specular: f32::from(needs_highlight), ..Pbr::default() },
    }
}

fn changed_pbr(mut pbr: Pbr, given: &Pbr, table: &MaterialTable) -> Pbr {
    // A surface that comes to transmit is a solid, as it is in `[materials]`.
    let starts_to_transmit = table.transmission.is_some() && pbr.transmission.value == 0.0;
    let becomes_solid = (starts_to_transmit || table.thin == Some(false)) && pbr.volume.is_none();
    if becomes_solid || table.absorption.is_some() || table.thin == Some(true) {
        pbr.volume = given.volume;
    }
    take! { table, given => pbr;
        metallic: metallic,
        roughness: roughness,
        ior: ior,
        specular: specular,
        specular: specular_texture,
        specular_color: specular_color,
        transmission: transmission,
        priority: priority,
        dispersion: dispersion,
        coat: coat,
        coat_roughness: coat_roughness,
        sheen: sheen,
        sheen_roughness: sheen_roughness,
        anisotropy: anisotropy.strength,
        anisotropy_rotation: anisotropy.rotation,
        anisotropy_map: anisotropy.directions,
        iridescence: iridescence.strength,
        iridescence_ior: iridescence.ior,
        iridescence_thickness: iridescence.thickness,
        iridescence_thickness_map: iridescence.thickness_texture,
        diffuse_transmission: diffuse_transmission,
        diffuse_transmission_color: diffuse_transmission_color,
        retroreflection: retroreflection,
    }
    let has_map = table.coat_normal_map.is_some() || table.coat_bump_map.is_some();
    change_relief(&mut pbr.coat_relief, has_map.then_some(&given.coat_relief), table.coat_relief_strength);
    pbr
}
