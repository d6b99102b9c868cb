//! Saves a film with a label of what it shows, and takes back only one that a render can go on from.

use super::fingerprint::Fingerprint;
use super::label::Label;
use super::plan::Plan;
use super::region::Shard;
use crate::formats::film_file;
use crate::render::{Film, SAMPLING_VERSION, Tile};
use crate::scene::{Scene, Settings};
use crate::{Error, Result};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A film that was read back.
#[derive(Debug)]
pub struct Resumed {
    /// The samples so far.
    pub film: Film,
    /// Which of a turntable's frames it is; 0 for a still.
    pub frame: u32,
}

/// The hashes of a scene's contents. They are taken on first use, as most renders never need them.
#[derive(Clone, Default)]
pub(super) struct ContentHashes(Arc<OnceLock<Fingerprint>>);

impl ContentHashes {
    fn of(&self, scene: &Scene) -> &Fingerprint {
        if let Some(known) = self.0.get() {
            return known;
        }
        // Not inside `get_or_init`: a thread that waits for the pool may pick up a task that wants these too.
        let fingerprint = Fingerprint::of_contents(scene);
        self.0.get_or_init(|| fingerprint)
    }
}

/// Writes and reads the checkpoints of one render. A shard's part is a checkpoint too.
///
/// A [`RenderJob`](super::RenderJob) does this for its own film.
pub struct Checkpoints<'a> {
    pub(super) scene: &'a Scene,
    pub(super) contents: ContentHashes,
    /// These and `view` stand in for the scene's own settings and camera.
    pub(super) settings: Settings,
    pub(super) view: Fingerprint,
    pub(super) plan: Plan,
}

impl<'a> Checkpoints<'a> {
    /// For a scene that is furnished, as it is rendered.
    pub fn new(scene: &'a Scene, plan: Plan) -> Self {
        let view = Fingerprint::of_view(scene.camera, &scene.settings, None);
        Self { scene, contents: ContentHashes::default(), settings: scene.settings, view, plan }
    }

    /// The plan that they are made under.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// Turns to the parts of a shard, without hashing the scene again.
    pub fn set_shard(&mut self, shard: Shard) {
        self.plan.shard = Some(shard);
    }

    /// Writes a film atomically. `frame` is 0 for a still.
    ///
    /// It refuses a film that is not of this plan, and to write over the checkpoint of another release.
    pub fn save(&self, path: &Path, film: &Film, frame: u32) -> Result<()> {
        self.plan.check_film(film, &self.settings)?;
        if frame >= self.plan.frame_count() {
            return Err(Error::invalid(format!("there is no frame {frame}")));
        }
        check_not_of_another_release(path)?;
        label(self.fingerprint(), self.plan, film, frame).write(path, film)
    }

    /// Fails if there is a file at `path` whose header shows that this render cannot go on from it.
    pub fn check(&self, path: &Path) -> Result<()> {
        if path.exists() { self.check_label(path, &Label::peek(path)?) } else { Ok(()) }
    }

    /// The film at `path`, or an empty one if there is no such file. Refining it gives the sums of a single run.
    pub fn resume(&self, path: &Path) -> Result<Resumed> {
        let film = self.plan.film(&self.settings)?;
        if path.exists() { self.read(path, &film) } else { Ok(Resumed { film, frame: 0 }) }
    }

    /// Whether the file at `path` is an earlier state of this very render, so that writing over it loses nothing.
    pub fn supersedes(&self, path: &Path, film: &Film) -> bool {
        let Ok(label) = Label::peek(path) else { return false };
        let is_alike = self.check_label(path, &label).is_ok() && label.channels == film.channels();
        is_alike && label.plan.frames.is_none() && label.samples <= film.samples()
    }

    /// Reads a file that must exist, and have the tiles of `like`.
    pub(super) fn read(&self, path: &Path, like: &Film) -> Result<Resumed> {
        // The header first, so that a wrong file is not read to its end.
        self.check_label(path, &Label::peek(path)?)?;
        let (label, film) = Label::read(path)?;
        let corner = |tile: &Tile| tile.corner;
        let has_same_tiles = film.tiles().iter().map(corner).eq(like.tiles().iter().map(corner));
        if film.size() != like.size() || !has_same_tiles {
            return Err(refusal(path, "has other tiles than this render"));
        }
        if label.frame >= self.plan.frame_count() {
            return Err(refusal(path, "is of a frame past the last"));
        }
        if let Some(objection) = excess_samples(&film, &self.plan) {
            return Err(refusal(path, &objection));
        }
        Ok(Resumed { film, frame: label.frame })
    }

    fn fingerprint(&self) -> Fingerprint {
        self.view.clone().with(self.contents.of(self.scene))
    }

    fn check_label(&self, path: &Path, label: &Label) -> Result<()> {
        check_release(path, label)?;
        match objection(label, &self.fingerprint(), &self.plan) {
            Some(objection) => Err(refusal(path, &objection)),
            None => Ok(()),
        }
    }
}

/// The label that this release gives a film.
pub(super) fn label(scene: Fingerprint, plan: Plan, film: &Film, frame: u32) -> Label {
    Label {
        format_version: film_file::VERSION,
        sampling_version: SAMPLING_VERSION,
        scene,
        plan,
        size: film.size(),
        channels: film.channels(),
        frame,
        samples: film.samples(),
        is_finished: plan.goal.is_reached(film),
    }
}

/// Why going on from a film with this label would not give the bytes of a single run of a scene and a plan.
pub(super) fn objection(label: &Label, scene: &Fingerprint, wanted: &Plan) -> Option<String> {
    if let Some(conflict) = label.conflict(scene, wanted) {
        return Some(conflict);
    }
    let stored = &label.plan;
    let lacks_variance = wanted.goal.noise.is_some() && !label.channels.variance;
    let objection = if stored.shard != wanted.shard {
        match stored.shard {
            Some(shard) => return Some(format!("is of shard {shard}")),
            None => "is of the whole picture",
        }
    } else if wanted.frames.is_some() && stored != wanted {
        "belongs to a turntable or a set of views whose earlier frames have other samples or another finish"
    } else if wanted.keeps_layers() && !label.channels.layers {
        "was started without layers, which denoising needs too"
    } else if wanted.keeps_layers() && !label.channels.exact_layers {
        "has layers whose depth and ids are not those of the pixels' centres"
    } else if lacks_variance || !stored.goal.leads_to(&wanted.goal) {
        "was started with a lower noise threshold, or with none"
    } else {
        return None;
    };
    Some(objection.to_owned())
}

/// The objection to a film that is past a plan's goal, since samples cannot be taken out again.
pub(super) fn excess_samples(film: &Film, plan: &Plan) -> Option<String> {
    let most = film.tiles().iter().map(|tile| tile.samples).max()?;
    if most <= plan.goal.samples {
        return None;
    }
    Some(format!("already has {most} samples in some pixels, more than are asked for"))
}

/// Fails if `path` is a checkpoint or part of another release. This one cannot tell what that is of, so it cannot
/// tell that replacing it would lose nothing.
fn check_not_of_another_release(path: &Path) -> Result<()> {
    let Some(version) = film_file::version(path) else { return Ok(()) };
    match Label::peek(path) {
        Ok(label) => check_release(path, &label),
        Err(error) if version != film_file::VERSION => Err(error),
        Err(_damaged) => Ok(()),
    }
}

fn check_release(path: &Path, label: &Label) -> Result<()> {
    let Some(conflict) = label.release_conflict(film_file::VERSION, SAMPLING_VERSION) else { return Ok(()) };
    Err(refusal(path, conflict).reworded(|refusal| format!("{refusal}. `raywright merge` still gives its picture")))
}

fn refusal(path: &Path, reason: &str) -> Error {
    let message = format!("this checkpoint {reason}; it is left as it is, so name another or delete it");
    Error::conflict(message).in_file(path)
}
