//! A scene's materials, with what the stages need to know of each.

use super::media::Media;
use crate::math::as_key;
use crate::render::bsdf::{BsdfKind, CLEAR_ROUGHNESS};
use crate::render::medium::{Filling, Nesting};
use crate::scene::{Anisotropy, Inherited, Material, Relief, Scene, Surface};
use foldhash::HashMap;

/// What classifying a hit needs to know of its material. It is small, so that all stay in the cache.
///
/// Those that say "some" take in the parts of a mix, and the back.
#[derive(Clone, Copy)]
pub(crate) struct MaterialFlags {
    pub bsdf: BsdfKind,
    /// It is a lamp, or unlit.
    pub emits: bool,
    /// Some of its hits are shaded as glass.
    pub transmits: bool,
    /// It is `pbr`, and that is by chance.
    pub transmits_in_part: bool,
    pub catches_shadows: bool,
    /// It is metal all over, and smooth enough to cast caustics.
    pub is_mirror: bool,
    /// Some of its hits are on glass or a mirror.
    pub casts_caustics: bool,
    /// It is a mix, or has a back.
    pub has_parts: bool,
    /// Some rays pass through it.
    pub is_cut_out: bool,
    pub is_invisible: bool,
    /// Some paths go under it.
    pub has_subsurface: bool,
}

/// The scene's materials and, last, the one for faces that have none.
pub(crate) struct Materials {
    pub all: Vec<Material>,
    pub flags: Vec<MaterialFlags>,
    /// `None` for a material that bounds no solid. A mix has that of the first of its parts that does.
    pub fillings: Vec<Option<Filling>>,
    /// Materials that differ only on the surface have the same.
    pub filling_ids: Vec<Option<u32>>,
    pub any_transmits: bool,
    pub any_casts_caustics: bool,
    pub any_is_solid: bool,
    /// Whether any is a lamp, or unlit.
    pub any_emits: bool,
    pub any_culls_back_faces: bool,
    pub any_is_cut_out: bool,
    pub any_is_invisible: bool,
    pub any_has_parts: bool,
    pub any_has_relief: bool,
    pub any_has_relief_shadowing: bool,
    /// Whether any has a coat whose normal is not that of its base.
    pub any_has_coat_normal: bool,
    pub any_is_anisotropic: bool,
    pub any_has_subsurface: bool,
    /// Whether any glass absorbs light on its way through.
    pub any_absorbs: bool,
    pub any_disperses: bool,
}

impl Materials {
    pub fn new(scene: &Scene, media: &Media) -> Self {
        let mut all = scene.materials.clone();
        all.push(Material::default());
        let mut flags: Vec<_> = all.iter().map(MaterialFlags::of).collect();
        let mut fillings: Vec<_> =
            all.iter().zip(&media.of_material).map(|(it, &volume)| Filling::of(it, volume)).collect();
        fillings.push(None);
        let mut is_complete = vec![false; all.len()];
        for index in 0..all.len() {
            take_in_parts(index, &all, &mut flags, &mut fillings, &mut is_complete);
        }
        let any = |is_so: fn(&MaterialFlags) -> bool| flags.iter().any(is_so);
        Self {
            filling_ids: filling_ids(&fillings),
            any_transmits: any(|flags| flags.transmits),
            any_casts_caustics: any(|flags| flags.casts_caustics),
            any_is_solid: fillings.iter().any(Option::is_some),
            any_emits: any(|flags| flags.emits),
            any_culls_back_faces: all.iter().any(Material::culls_back_faces),
            any_is_cut_out: any(|flags| flags.is_cut_out),
            any_is_invisible: any(|flags| flags.is_invisible),
            any_has_parts: any(|flags| flags.has_parts),
            any_has_relief: all.iter().any(|material| material.relief.is_some()),
            any_has_relief_shadowing: all.iter().any(|material| material.relief_shadowing),
            any_has_coat_normal: all.iter().any(|material| Self::coat_relief(material).is_some()),
            any_is_anisotropic: all.iter().any(|material| Self::anisotropy(material).is_some()),
            any_has_subsurface: any(|flags| flags.has_subsurface),
            any_absorbs: fillings.iter().flatten().any(|filling| filling.absorption.max_element() > 0.0),
            any_disperses: fillings.iter().flatten().any(|filling| filling.dispersion > 0.0),
            fillings,
            flags,
            all,
        }
    }

    /// The index of a triangle's material.
    #[inline(always)]
    pub fn index(&self, scene: &Scene, instance: &Inherited, triangle: u32) -> usize {
        let of_slot = || scene.material_of(instance.mesh, scene[instance.mesh].mesh.slot(triangle as usize), None);
        instance.material.or_else(of_slot).map_or(self.all.len() - 1, |material| material.index())
    }

    /// The relief of a coat, which may be none, if that is not the relief of its base.
    #[inline(always)]
    pub fn coat_relief(material: &Material) -> Option<Option<&Relief>> {
        let Surface::Pbr(pbr) = &material.surface else { return None };
        (pbr.coat.value > 0.0 && (pbr.coat_relief.is_some() || material.relief.is_some()))
            .then_some(pbr.coat_relief.as_ref())
    }

    /// `None` for a material that is alike in all directions.
    #[inline(always)]
    pub fn anisotropy(material: &Material) -> Option<&Anisotropy> {
        let anisotropy = match &material.surface {
            Surface::Pbr(pbr) => &pbr.anisotropy,
            Surface::Conductor(conductor) => &conductor.anisotropy,
            _ => return None,
        };
        (anisotropy.strength.value > 0.0).then_some(anisotropy)
    }
}

impl MaterialFlags {
    fn of(material: &Material) -> Self {
        let bsdf = BsdfKind::of(material);
        let transmits_in_part = matches!(&material.surface, Surface::Pbr(pbr) if pbr.transmission.value > 0.0);
        let transmits = transmits_in_part || bsdf.flags().refracts;
        let is_mirror = match &material.surface {
            Surface::Metal { roughness } => *roughness <= CLEAR_ROUGHNESS,
            Surface::Conductor(metal) => {
                metal.roughness.value <= CLEAR_ROUGHNESS
                    && metal.coating.is_none()
                    && metal.anisotropy.strength.value == 0.0
            }
            Surface::Pbr(pbr) => {
                pbr.metallic.value >= 1.0 && pbr.metallic.texture.is_none() && pbr.roughness.value <= CLEAR_ROUGHNESS
            }
            _ => false,
        } && !bsdf.flags().transmits;
        Self {
            bsdf,
            emits: material.emits() || material.unlit,
            transmits,
            transmits_in_part,
            catches_shadows: matches!(material.surface, Surface::ShadowCatcher),
            is_mirror,
            casts_caustics: is_mirror || transmits,
            has_parts: material.parts().next().is_some(),
            is_cut_out: material.is_cut_out(),
            is_invisible: matches!(material.surface, Surface::Invisible),
            has_subsurface: bsdf.flags().lets_in,
        }
    }
}

/// Gives a material what its parts have. The scene has been checked for cycles and depth.
fn take_in_parts(
    index: usize,
    all: &[Material],
    flags: &mut [MaterialFlags],
    fillings: &mut [Option<Filling>],
    is_complete: &mut [bool],
) {
    if std::mem::replace(&mut is_complete[index], true) {
        return;
    }
    for part in all[index].parts().map(|part| part.index()) {
        take_in_parts(part, all, flags, fillings, is_complete);
        let MaterialFlags { transmits, casts_caustics, is_cut_out, has_subsurface, .. } = flags[part];
        flags[index].transmits |= transmits;
        flags[index].casts_caustics |= casts_caustics;
        flags[index].is_cut_out |= is_cut_out;
        flags[index].has_subsurface |= has_subsurface;
        fillings[index] = fillings[index].or(fillings[part]);
    }
}

fn filling_ids(fillings: &[Option<Filling>]) -> Vec<Option<u32>> {
    let mut ids: HashMap<([u32; 5], i32, u32, Nesting), u32> = HashMap::default();
    let id_of = |filling: &Option<Filling>| {
        let Filling { ior, dispersion, absorption, priority, volume, nesting } = (*filling)?;
        let numbers = as_key([ior, dispersion, absorption.x, absorption.y, absorption.z]);
        let next = ids.len() as u32;
        Some(*ids.entry((numbers, priority, volume, nesting)).or_insert(next))
    };
    fillings.iter().map(id_of).collect()
}
