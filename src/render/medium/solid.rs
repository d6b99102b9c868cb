//! One solid of glass, as a ray meets it.

use super::shells::{Closure, Shell};
use crate::math::DAabb;
use crate::scene::{Material, Surface};
use glam::{DAffine3, Vec3};
use std::cmp::Ordering;

/// An open sheet with a lower index of refraction than this is the surface of a liquid. Any other is taken for a
/// pane that was modelled without thickness, since a room behind it is not full of glass.
const LIQUID_IOR: f32 = 1.4;

/// What a solid is made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Filling {
    pub ior: f32,
    pub absorption: Vec3,
    pub priority: i32,
}

impl Filling {
    pub const AIR: Self = Self { ior: 1.0, absorption: Vec3::ZERO, priority: 0 };

    /// `None` for a material that is opaque, or a thin wall.
    pub fn of(material: &Material) -> Option<Self> {
        match &material.surface {
            Surface::Glass(glass) => {
                Some(Self { ior: glass.ior, absorption: glass.absorption, priority: glass.priority })
            }
            Surface::Pbr(pbr) if pbr.transmission.value > 0.0 => {
                Some(Self { ior: pbr.ior, absorption: pbr.volume?, priority: pbr.priority })
            }
            Surface::Pbr(_) | Surface::Diffuse | Surface::Metal { .. } | Surface::ShadowCatcher => None,
        }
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
    pub shell: &'a Shell,
    /// From the shell's space.
    pub to_world: DAffine3,
    pub filling: Filling,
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

    pub(super) fn bounds(&self) -> DAabb {
        self.shell.bounds.transformed(&self.to_world)
    }

    pub(super) fn solid(&self) -> Solid {
        Solid {
            id: self.id(),
            filling: Filling { ior: if self.is_pane() { 1.0 } else { self.filling.ior }, ..self.filling },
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
    pub filling: Filling,
    /// It is all that lies behind a sheet.
    pub is_open: bool,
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
