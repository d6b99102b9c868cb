//! The stacks of solids that a wave's paths are in (Schmidt and Budge 2002).
//!
//! Stacks never change, and equal ones are stored once, so a path holds only a number.

use super::shells::Closure;
use super::solid::{Boundary, Filling, Nesting, Solid, SolidId};
use super::volume::Volume;
use crate::math::DAabb;
use crate::math::Vectors;
use crate::math::lanes::Ints;
use crate::math::record::{Flag, record};
use fearless_simd::prelude::*;
use foldhash::HashMap;
use glam::{Affine3A, DVec3};

/// A shell with more than this share of another's volume may be a copy of it, and so is no hollow in it.
const SAME_VOLUME: f64 = 1.0 - 1e-9;

record! {
    /// What changes for a path that goes through a surface.
    pub(crate) struct MediumCrossing / MediumCrossingLanes {
        /// The stack on the far side.
        beyond: u32,
        /// The index of refraction there, over that on the near side.
        eta: f32,
        /// Not set where the surface lies within a solid that outranks its own. A path goes straight through that.
        is_interface: Flag,
    }
}

/// The top of one stack.
#[derive(Clone, Copy)]
struct StackTop {
    solid: Solid,
    bounds: DAabb,
    /// It is a hollow, with air in place of its material.
    is_bubble: bool,
    below: u32,
    /// The stack whose top is the solid that owns the space, of those that can be seen.
    owner: u32,
    /// The same for the solid whose volume fills it. That may be invisible, but is no mere pane.
    filler: u32,
    /// From the accelerator's space to that of the files of its grids.
    to_grid_files: Affine3A,
    thickness: f32,
}

impl StackTop {
    /// Whether its solid lies all round a shell, as far as boxes can tell.
    fn encloses(&self, face: &Boundary) -> bool {
        if self.solid.is_open {
            return self.solid.filling.ior != 1.0;
        }
        let inner = face.bounds();
        let slack = 1e-3 * self.bounds.size().max_element();
        let is_within =
            |point: DVec3| point.cmpge(self.bounds.min - slack).all() && point.cmple(self.bounds.max + slack).all();
        // The boxes of turned solids are loose, so a small shell is judged by its centre.
        let volume_share = face.volume() / self.solid.volume;
        let is_small_and_within = volume_share < 0.1 && is_within(inner.center());
        is_small_and_within || (volume_share < SAME_VOLUME && is_within(inner.min) && is_within(inner.max))
    }
}

/// All that tells a stack from others. It must not matter which path made a stack first.
#[derive(PartialEq, Eq, Hash)]
struct StackKey {
    below: u32,
    solid: SolidId,
    is_bubble: bool,
    priority: i32,
    volume: u64,
    time: u32,
}

impl StackKey {
    fn new(below: u32, solid: &Solid, is_bubble: bool) -> Self {
        Self {
            below,
            solid: solid.id,
            is_bubble,
            priority: solid.filling.priority,
            volume: solid.volume.to_bits(),
            time: solid.time.to_bits(),
        }
    }
}

#[derive(Default)]
pub(crate) struct MediumStacks {
    /// Each stack but [`Self::AIR`], at its number less one.
    tops: Vec<StackTop>,
    numbers: HashMap<StackKey, u32>,
}

impl MediumStacks {
    /// The empty stack.
    pub const AIR: u32 = 0;

    /// The absorption in each lane's stack.
    #[inline(always)]
    pub fn absorptions<S: Simd>(&self, stacks: Ints<S>) -> Vectors<S> {
        Vectors::from_fn(stacks.simd, |lane| self.filling(stacks[lane]).absorption)
    }

    /// Forgets every stack.
    pub fn clear(&mut self) {
        self.tops.clear();
        self.numbers.clear();
    }

    /// What fills the space that a stack stands for.
    #[inline]
    pub fn filling(&self, stack: u32) -> Filling {
        self.owner(stack).map_or(Filling::AIR, |owner| owner.solid.filling)
    }

    /// The index of the volume that fills a stack's space, and the way into the files of its grids. `None` outside all
    /// solids.
    #[inline]
    pub fn volume(&self, stack: u32) -> Option<(u32, &Affine3A)> {
        let filler = self.top(self.top(stack)?.filler)?;
        Some((filler.solid.filling.volume, &filler.to_grid_files))
    }

    /// That of the solid whose volume fills a stack's space.
    #[inline]
    pub fn thickness(&self, stack: u32) -> Option<f32> {
        Some(self.top(self.top(stack)?.filler)?.thickness)
    }

    /// Whether a crossing of some faces parts light by its colours.
    pub fn disperses(&self, stack: u32, crossing: &MediumCrossing, faces: &[Boundary]) -> bool {
        let fillings = faces.iter().map(|face| face.filling).chain([stack, crossing.beyond].map(|it| self.filling(it)));
        crossing.is_interface.is_set() && fillings.into_iter().any(|filling| filling.dispersion > 0.0)
    }

    /// Takes a path through one interface, which may be the faces of several solids.
    ///
    /// The faces may show that the path has passed a hole unnoticed, and then `stack` is put right.
    pub fn cross(&mut self, stack: &mut u32, faces: &[Boundary], wavelength: Option<f32>) -> MediumCrossing {
        for face in faces {
            *stack = self.reconcile(*stack, face, faces);
        }
        // Entries come first, since a solid may touch itself.
        let mut beyond = *stack;
        let mut own_eta = None;
        for wants_entries in [true, false] {
            for (index, face) in faces.iter().enumerate() {
                let is_entry = self.is_entry(*stack, face);
                let repeats = |earlier: &Boundary| {
                    earlier.id() == face.id() && (face.is_pane() || self.is_entry(*stack, earlier) == is_entry)
                };
                if is_entry != wants_entries || faces[..index].iter().any(repeats) {
                    continue;
                }
                let ior = face.filling.ior_at(wavelength);
                if face.filling.nesting == Nesting::FixedRatio {
                    own_eta = Some(if face.is_front { ior } else { 1.0 / ior });
                } else if face.is_pane() {
                    let ratio = ior / self.filling(*stack).ior_at(wavelength);
                    own_eta = Some(if is_entry { ratio } else { 1.0 / ratio });
                }
                beyond = if is_entry { self.enter(beyond, face) } else { self.leave(beyond, face) };
            }
        }

        // Shells of one instance and one filling are one body.
        let body = |stack: u32| self.owner(stack).map(|owner| (owner.solid.id.path, owner.solid.filling));
        let is_interface = own_eta.is_some() || body(*stack) != body(beyond);
        let eta = own_eta.unwrap_or(self.filling(beyond).ior_at(wavelength) / self.filling(*stack).ior_at(wavelength));
        MediumCrossing { beyond, eta, is_interface: is_interface.into(), ..Default::default() }
    }

    /// The stack that a path must have been in, if it now meets a face.
    fn reconcile(&mut self, stack: u32, face: &Boundary, all_faces: &[Boundary]) -> u32 {
        let is_entry = self.is_entry(stack, face);
        let is_inside = self.find(stack, face).is_some();
        let touches_itself =
            all_faces.iter().any(|other| other.id() == face.id() && self.is_entry(stack, other) != is_entry);
        if touches_itself {
            stack
        } else if is_entry && is_inside && (face.shell.closure != Closure::Watertight || face.filling.is_invisible()) {
            self.leave(stack, face)
        } else if !is_entry && !is_inside {
            self.enter(stack, face)
        } else {
            stack
        }
    }

    fn is_entry(&self, stack: u32, face: &Boundary) -> bool {
        match face.shell.closure {
            Closure::Unoriented => self.find(stack, face).is_none(),
            Closure::Watertight | Closure::Leaky | Closure::Open => face.is_entry(),
        }
    }

    fn top(&self, stack: u32) -> Option<&StackTop> {
        self.tops.get(stack.checked_sub(1)? as usize)
    }

    fn owner(&self, stack: u32) -> Option<&StackTop> {
        self.top(self.top(stack)?.owner)
    }

    /// The part of a stack that has a face's solid on top. Sheets may be the sides of one solid, so any of them
    /// stands for all.
    fn find(&self, mut stack: u32, face: &Boundary) -> Option<u32> {
        let is_open = face.shell.closure == Closure::Open;
        loop {
            let top = self.top(stack)?;
            let is_alike = top.solid.filling.is_invisible() == face.filling.is_invisible();
            if top.solid.id == face.id() || (is_open && top.solid.is_open && is_alike) {
                return Some(stack);
            }
            stack = top.below;
        }
    }

    fn enter(&mut self, stack: u32, face: &Boundary) -> u32 {
        let mut solid = face.solid();
        let host = self.host_of_bubble(stack, face).map(|host| host.solid);
        if let Some(host) = host {
            // A bubble outranks its host, and nothing else that the host does not: air in ice in a drink is air, but
            // a drink that fills a sealed flask is a drink.
            solid.filling = Filling { priority: host.filling.priority, ..Filling::AIR };
            if host.filling.is_invisible() {
                solid.filling.nesting = Nesting::Invisible;
            }
            if !host.is_open {
                solid.volume = host.volume.next_down();
            }
        }
        let is_bubble = host.is_some();
        match self.numbers.get(&StackKey::new(stack, &solid, is_bubble)) {
            Some(&known) => known,
            None => self.push(StackTop {
                solid,
                bounds: face.bounds(),
                is_bubble,
                below: stack,
                owner: Self::AIR,
                filler: Self::AIR,
                to_grid_files: face.to_grid_files(),
                thickness: face.thickness(),
            }),
        }
    }

    /// The solid that a shell is a hollow in. An inverted shell with none all round it is a solid that was wound
    /// inside out.
    fn host_of_bubble(&self, stack: u32, face: &Boundary) -> Option<&StackTop> {
        if !face.shell.is_inverted && !face.shell.is_cavity {
            return None;
        }
        let top = self.top(stack)?;
        let owner = self.top(if face.filling.is_invisible() { top.filler } else { top.owner })?;
        let solids = || std::iter::successors(self.top(stack), |top| self.top(top.below));
        let of_same_mesh = || solids().find(|top| top.solid.id.path == face.path);
        let of_same_filling = || solids().find(|top| top.solid.filling == face.filling);
        let host = of_same_mesh().or_else(of_same_filling).unwrap_or(owner);
        let is_in_air = owner.is_bubble || host.is_bubble;
        (!is_in_air && host.encloses(face)).then_some(host)
    }

    fn leave(&mut self, stack: u32, face: &Boundary) -> u32 {
        match self.find(stack, face) {
            Some(found) => self.without(stack, found),
            None => stack,
        }
    }

    /// A stack less the solid that is on top of one of its parts.
    fn without(&mut self, stack: u32, part: u32) -> u32 {
        let mut above = Vec::new();
        let mut rest = stack;
        while rest != part {
            let top = self.tops[rest as usize - 1];
            above.push(top);
            rest = top.below;
        }
        let mut result = self.tops[part as usize - 1].below;
        for top in above.into_iter().rev() {
            let known = self.numbers.get(&StackKey::new(result, &top.solid, top.is_bubble)).copied();
            result = known.unwrap_or_else(|| self.push(StackTop { below: result, ..top }));
        }
        result
    }

    /// Stores a stack that is new.
    fn push(&mut self, mut top: StackTop) -> u32 {
        let number = self.tops.len() as u32 + 1;
        let solid = top.solid;
        let winner = |holder: u32, competes: bool| {
            let is_outranked = self.top(holder).is_some_and(|holder| holder.solid.compare_rank(&solid).is_ge());
            if competes && !is_outranked { number } else { holder }
        };
        let below = self.top(top.below);
        top.owner = winner(below.map_or(Self::AIR, |below| below.owner), !solid.filling.is_invisible());
        top.filler = winner(
            below.map_or(Self::AIR, |below| below.filler),
            !solid.is_pane || solid.filling.volume != Volume::VACUUM,
        );
        self.numbers.insert(StackKey::new(top.below, &top.solid, top.is_bubble), number);
        self.tops.push(top);
        number
    }
}
