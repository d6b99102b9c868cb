//! What a mesh's table does to a model once it is read: subdivision, displacement, normals and standing up.

use super::diagnostic::{Diagnostic, Location};
use super::meshes::{Front, MeshTable, Normals, ShapeType, Subdivision, Up};
use super::texture_loader::TextureLoader;
use super::textures::TextureUse;
use super::values::narrow;
use crate::mesh::{Mesh, subdivide};
use crate::scene::{Scene, SceneMesh, Textured, cut_evenly, displace};
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3};

/// Stands in for a `factor` of 0 on the heights.
const LEAST_FACTOR: f32 = 1e-12;

pub struct Refinement {
    options: MeshOptions,
    displacement: Option<Displacement>,
}

#[derive(PartialEq)]
struct MeshOptions {
    up: Up,
    rounds: u32,
    subdivision: Subdivision,
    normals: Normals,
    crease_angle: Option<f64>,
    front: Front,
    is_flipped: bool,
    default_uvs: Option<[Vec2; 3]>,
}

struct Displacement {
    heights: TextureUse,
    scale: f32,
    middle: f32,
}

impl Refinement {
    /// `up` is for a file whose table does not say.
    pub fn new(table: MeshTable, up: Up) -> Self {
        // Loop's scheme would melt the outline of these.
        let keeps_corners =
            table.displacement.is_some() && matches!(table.shape, Some(ShapeType::Plane | ShapeType::Box));
        let options = MeshOptions {
            up: if table.file.is_some() { table.up.unwrap_or(up) } else { Up::Y },
            rounds: table.subdivide.map_or(0, narrow),
            subdivision: table.subdivision.unwrap_or(if keeps_corners {
                Subdivision::Linear
            } else {
                Subdivision::Loop
            }),
            normals: table.normals.unwrap_or_default(),
            crease_angle: table.crease_angle,
            front: table.front.unwrap_or_default(),
            is_flipped: table.flip == Some(true),
            default_uvs: table.default_uvs.map(|corners| corners.map(|uv| DVec2::from(uv).as_vec2())),
        };
        let displacement = table.displacement.map(|heights| Displacement {
            heights,
            scale: table.displacement_scale.unwrap_or(0.1) as f32,
            middle: table.displacement_middle.unwrap_or(0.5) as f32,
        });
        Self { options, displacement }
    }

    /// Whether both are sure to make the same model. Displacements are not compared.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.options == other.options && self.displacement.is_none() && other.displacement.is_none()
    }

    /// An error that is not a texture's own is blamed on `location`.
    pub fn apply(
        &self,
        model: &mut Scene,
        textures: &TextureLoader,
        location: Location,
        warn: &mut dyn FnMut(Error),
    ) -> Result<(), Diagnostic> {
        let heights = match &self.displacement {
            Some(displacement) => textures.load(&displacement.heights)?.color,
            None => Textured::default(),
        };
        for SceneMesh { mesh, .. } in &mut model.meshes {
            self.refine(mesh, &heights, warn).map_err(|error| location.blame(error))?;
        }
        if self.options.up == Up::Z {
            rotate_z_to_y(model);
        }
        Ok(())
    }

    fn refine(&self, mesh: &mut Mesh, heights: &Textured<Vec3>, warn: &mut dyn FnMut(Error)) -> Result<()> {
        let MeshOptions { rounds, subdivision, normals, crease_angle, front, is_flipped, default_uvs, .. } =
            self.options;
        let smooth_if_flat = |mesh: &mut Mesh| {
            if normals == Normals::FileOrSmooth && mesh.normals.is_empty() {
                mesh.smooth_normals_in_groups(|vertex| Some(vertex as u32));
            }
        };
        if let Some(uvs) = default_uvs.filter(|_| mesh.uvs.is_empty()) {
            // Afterwards no two faces share a vertex.
            smooth_if_flat(mesh);
            mesh.give_each_triangle(uvs);
        }
        if front == Front::Normals {
            mesh.wind_by_normals();
        }
        if is_flipped {
            mesh.flip();
        }
        if rounds > 0 {
            *mesh = match subdivision {
                Subdivision::Loop => subdivide(mesh, rounds, warn)?,
                Subdivision::Linear => cut_evenly(mesh, rounds)?,
            };
        }
        if let Some(Displacement { scale, middle, .. }) = self.displacement
            && let Some(texture) = &heights.texture
        {
            // scale * (factor * height - middle), with the factor taken out.
            let factor = heights.value.x.max(LEAST_FACTOR);
            displace(mesh, texture, scale * factor, middle / factor)?;
        }
        match (crease_angle, normals) {
            (Some(degrees), _) => mesh.crease_normals(degrees as f32),
            (None, Normals::Smooth) => mesh.smooth_normals(),
            (None, Normals::Flat) => {
                mesh.normals = Vec::new();
                mesh.tangents = Vec::new();
            }
            (None, Normals::File | Normals::FileOrSmooth) => smooth_if_flat(mesh),
        }
        Ok(())
    }
}

fn rotate_z_to_y(model: &mut Scene) {
    let rotation = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
    let root = &mut model[Scene::ROOT];
    root.transform = DAffine3::from_mat3(rotation) * root.transform;
    if let Some(camera) = &mut model.camera {
        camera.from = rotation * camera.from;
        camera.at = rotation * camera.at;
        camera.up = rotation * camera.up;
        *camera = camera.upright();
    }
}
