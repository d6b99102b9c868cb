//! One solid of glass, as a ray meets it.

use super::dispersion::ior_at;
use super::shells::{Closure, Shell};
use super::volume::Volume;
use crate::math::DAabb;
use crate::scene::{Glass, Material, Medium, Surface};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use std::cmp::Ordering;

/// An open sheet with a lower index of refraction than this is the surface of a liquid. Any other is taken for a
/// pane that was modelled without thickness, since a room behind it is not full of glass.
const LIQUID_IOR: f32 = 1.4;

/// What a solid is made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Filling {
    pub ior: f32,
    pub dispersion: f32,
    pub absorption: Vec3,
    pub priority: i32,
    /// The index of its fog or smoke.
    pub volume: u32,
    pub nesting: Nesting,
}

/// What a solid's surface does to light.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Nesting {
    /// It bends it by the indices of what owns the space on each side.
    Nested,
    /// It bends it by its own index, wherever it is.
    FixedRatio,
    /// Nothing. The solid has a say only in which volume fills the space.
    Invisible,
}

impl Filling {
    pub const AIR: Self = Self {
        ior: 1.0,
        dispersion: 0.0,
        absorption: Vec3::ZERO,
        priority: 0,
        volume: Volume::VACUUM,
        nesting: Nesting::Nested,
    };

    /// `None` for a material that is opaque, or a thin wall.
    pub fn of(material: &Material, volume: u32) -> Option<Self> {
        let air = Self { volume, ..Self::AIR };
        match &material.surface {
            &Surface::Glass(Glass {
                ior,
                dispersion,
                absorption,
                priority,
                has_fixed_ratio,
                is_thin: false,
                roughness: _,
            }) => {
                let nesting = if has_fixed_ratio { Nesting::FixedRatio } else { Nesting::Nested };
                Some(Self { ior, dispersion, absorption, priority, volume, nesting })
            }
            Surface::Pbr(pbr) if pbr.transmission.value > 0.0 => Some(Self {
                ior: pbr.ior,
                dispersion: pbr.dispersion,
                absorption: pbr.volume?,
                priority: pbr.priority,
                ..air
            }),
            Surface::Invisible => Some(Self { nesting: Nesting::Invisible, ..air }),
            _ => None,
        }
    }

    /// At a wavelength, if the light has one.
    pub fn ior_at(&self, wavelength: Option<f32>) -> f32 {
        wavelength.filter(|_| self.dispersion > 0.0).map_or(self.ior, |it| ior_at(self.ior, self.dispersion, it))
    }

    pub fn is_invisible(&self) -> bool {
        self.nesting == Nesting::Invisible
    }
}

/// One shell of one instance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SolidId {
    pub path: u64,
    shell: u32,
}

/// A face of a solid, which a ray crosses.
pub(crate) struct Boundary<'a> {
    pub path: u64,
    pub shell_index: u32,
    pub shell: Shell,
    /// From the shell's space.
    pub to_world: DAffine3,
    /// When it is there. It is the same at all times for a solid that rests.
    pub time: f32,
    /// The origin of the shell's space, among the coordinates of its mesh's file.
    pub origin: DVec3,
    pub filling: Filling,
    pub medium: Option<&'a Medium>,
    /// Whether the ray meets the side that the triangle faces.
    pub is_front: bool,
}

impl Boundary<'_> {
    pub(super) fn id(&self) -> SolidId {
        SolidId { path: self.path, shell: self.shell_index }
    }

    /// Whether the ray goes in, as far as the winding can tell.
    pub(super) fn is_entry(&self) -> bool {
        self.is_front != self.shell.is_inverted
    }

    /// Whether it is a pane without thickness, which bends light but puts no medium behind itself.
    pub fn is_pane(&self) -> bool {
        self.shell.closure == Closure::Open && self.filling.ior >= LIQUID_IOR
    }

    pub fn volume(&self) -> f64 {
        self.shell.volume * self.to_world.matrix3.determinant().abs()
    }

    /// About that of a slab, and a third of the side of a cube. What lies behind a sheet has no end.
    pub(super) fn thickness(&self) -> f32 {
        if self.shell.closure == Closure::Open {
            f32::INFINITY
        } else {
            (self.volume() / self.bounds().half_area()) as f32
        }
    }

    pub(super) fn bounds(&self) -> DAabb {
        self.shell.bounds.transformed(&self.to_world)
    }

    /// From the accelerator's space to that of the files of its medium's grids.
    pub(super) fn to_grid_files(&self) -> Affine3A {
        let Some(medium) = self.medium.filter(|medium| medium.grids().next().is_some()) else {
            return Affine3A::IDENTITY;
        };
        let bounds = DAabb { min: self.shell.bounds.min + self.origin, max: self.shell.bounds.max + self.origin };
        (self.to_world * DAffine3::from_translation(-self.origin) * medium.placed_in(bounds)).inverse().as_affine3a()
    }

    pub(super) fn solid(&self) -> Solid {
        Solid {
            id: self.id(),
            time: self.time,
            filling: if self.is_pane() { Filling { ior: 1.0, dispersion: 0.0, ..self.filling } } else { self.filling },
            is_pane: self.is_pane(),
            is_open: self.shell.closure == Closure::Open,
            volume: self.volume(),
        }
    }

    /// Greater if it would own the space that it shares with another.
    pub fn compare_rank(&self, other: &Self) -> Ordering {
        self.solid().compare_rank(&other.solid())
    }
}

/// A solid that a path is in.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub id: SolidId,
    pub time: f32,
    pub filling: Filling,
    /// It is all that lies behind a sheet.
    pub is_open: bool,
    pub is_pane: bool,
    pub volume: f64,
}

impl Solid {
    /// Greater if it owns the space that it shares with another: by priority, and else the smaller. The rest only
    /// keeps the order in the file from showing.
    pub fn compare_rank(&self, other: &Self) -> Ordering {
        let absorption = |solid: &Self| solid.filling.absorption.element_sum();
        (self.filling.priority.cmp(&other.filling.priority))
            .then(other.is_open.cmp(&self.is_open))
            .then(other.volume.total_cmp(&self.volume))
            .then(self.filling.ior.total_cmp(&other.filling.ior))
            .then(absorption(self).total_cmp(&absorption(other)))
            .then(self.id.cmp(&other.id))
    }
}
