//! A scene's materials, with what the stages need to know of each.

use crate::math::as_key;
use crate::render::bsdf::{BsdfKind, CLEAR_ROUGHNESS};
use crate::render::medium::Filling;
use crate::scene::{Inherited, Material, Relief, Scene, Surface};
use foldhash::HashMap;

/// What classifying a hit needs to know of its material. It is small, so that all stay in the cache.
#[derive(Clone, Copy)]
pub(crate) struct MaterialFlags {
    pub bsdf: BsdfKind,
    /// It is a lamp, or unlit.
    pub emits: bool,
    /// Some of its hits are shaded as glass.
    pub transmits_in_part: bool,
    pub catches_shadows: bool,
    /// It is metal all over, and smooth enough to cast caustics.
    pub is_mirror: bool,
}

/// The scene's materials and, last, the one for faces that have none.
pub(crate) struct Materials {
    pub all: Vec<Material>,
    pub flags: Vec<MaterialFlags>,
    /// `None` for a material that bounds no solid.
    pub filling_ids: Vec<Option<u32>>,
    pub any_transmits: bool,
    pub any_casts_caustics: bool,
    pub any_is_solid: bool,
    /// Whether any is a lamp, or unlit.
    pub any_emits: bool,
    pub any_culls_back_faces: bool,
    pub any_is_cut_out: bool,
    pub any_has_relief: bool,
    /// Whether any glass absorbs light on its way through.
    pub any_absorbs: bool,
}

impl Materials {
    pub fn new(scene: &Scene) -> Self {
        let mut all = scene.materials.clone();
        all.push(Material::default());
        let flags: Vec<_> = all.iter().map(MaterialFlags::of).collect();
        let fillings = || all.iter().filter_map(Filling::of);
        Self {
            filling_ids: filling_ids(&all),
            any_transmits: flags.iter().any(|flags| flags.transmits()),
            any_casts_caustics: flags.iter().any(|flags| flags.casts_caustics()),
            any_is_solid: fillings().next().is_some(),
            any_emits: all.iter().any(|material| material.emits() || material.unlit),
            any_culls_back_faces: all.iter().any(Material::culls_back_faces),
            any_is_cut_out: all.iter().any(Material::is_cut_out),
            any_has_relief: all.iter().any(|material| Self::relief(material).is_some()),
            any_absorbs: fillings().any(|filling| filling.absorption.max_element() > 0.0),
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

    /// A material's normal map or height map.
    #[inline(always)]
    pub fn relief(material: &Material) -> Option<&Relief> {
        match &material.surface {
            Surface::Pbr(pbr) => pbr.relief.as_ref(),
            _ => None,
        }
    }
}

impl MaterialFlags {
    fn of(material: &Material) -> Self {
        Self {
            bsdf: BsdfKind::of(material),
            emits: material.emits() || material.unlit,
            transmits_in_part: matches!(&material.surface, Surface::Pbr(pbr) if pbr.transmission.value > 0.0),
            catches_shadows: matches!(material.surface, Surface::ShadowCatcher),
            is_mirror: match &material.surface {
                Surface::Metal { roughness } => *roughness <= CLEAR_ROUGHNESS,
                Surface::Pbr(pbr) => {
                    pbr.metallic.value >= 1.0
                        && pbr.metallic.texture.is_none()
                        && pbr.roughness.value <= CLEAR_ROUGHNESS
                }
                _ => false,
            },
        }
    }

    /// Whether any of its hits are shaded as glass.
    #[inline(always)]
    pub fn transmits(self) -> bool {
        self.transmits_in_part || self.bsdf.flags().transmits
    }

    pub fn casts_caustics(self) -> bool {
        self.is_mirror || self.transmits()
    }
}

/// Numbers the fillings, so that materials which differ only on the surface get one number.
fn filling_ids(materials: &[Material]) -> Vec<Option<u32>> {
    let mut ids = HashMap::default();
    let id_of = |material: &Material| {
        let Filling { ior, absorption, priority } = Filling::of(material)?;
        let next = ids.len() as u32;
        Some(*ids.entry((as_key(absorption.extend(ior).to_array()), priority)).or_insert(next))
    };
    materials.iter().map(id_of).collect()
}
