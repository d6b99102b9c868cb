//! What a stored film shows, and how that is written in its file.

use super::denoise::DenoiserKind;
use super::fingerprint::Fingerprint;
use super::goal::Goal;
use super::plan::{Finish, Plan};
use super::region::{Crop, Shard};
use crate::Result;
use crate::formats::film_file::{self, Header};
use crate::picture::{Tone, ToneCurve};
use crate::render::{Channels, Film};
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// What a stored film shows.
#[derive(Clone, Debug)]
pub(super) struct Label {
    pub format_version: u32,
    pub sampling_version: u32,
    pub scene: Fingerprint,
    pub plan: Plan,
    /// The width and height of the whole picture.
    pub size: UVec2,
    pub channels: Channels,
    /// Which of a turntable's frames it is.
    pub frame: u32,
    /// Samples held, over all pixels.
    pub samples: u64,
    pub is_finished: bool,
}

impl Label {
    /// Reads only a file's header.
    pub fn peek(path: &Path) -> Result<Self> {
        film_file::peek(path).map(Self::from_header)
    }

    /// Reads and checks a whole file.
    pub fn read(path: &Path) -> Result<(Self, Film)> {
        let (header, film) = film_file::read(path)?;
        Ok((Self::from_header(header), film))
    }

    /// Writes a film under this label, atomically.
    pub fn write(self, path: &Path, film: &Film) -> Result<()> {
        let Self { sampling_version, scene, plan, frame, samples, is_finished, .. } = self;
        let plan = StoredPlan::new(plan);
        let stored = StoredLabel { sampling_version, scene: scene.0, plan, frame, samples, is_finished };
        film_file::write(path, &stored, film)
    }

    fn from_header(Header { version, size, channels, label, .. }: Header<StoredLabel>) -> Self {
        Self {
            format_version: version,
            sampling_version: label.sampling_version,
            scene: Fingerprint(label.scene),
            plan: label.plan.plan(),
            size,
            channels,
            frame: label.frame,
            samples: label.samples,
            is_finished: label.is_finished,
        }
    }

    /// Why no render of a release with these versions can tell whether its samples belong with those of the label.
    pub fn release_conflict(&self, format_version: u32, sampling_version: u32) -> Option<&'static str> {
        if self.sampling_version != sampling_version {
            Some("was made by a release that samples in another way")
        } else if self.format_version < format_version {
            Some("was made by an earlier release, which hashed scenes in another way")
        } else if self.format_version > format_version {
            Some("was made by a later release, which hashes scenes in another way")
        } else {
            None
        }
    }

    /// Why the samples under the label must not meet those of a scene and a plan in one picture.
    pub fn conflict(&self, scene: &Fingerprint, plan: &Plan) -> Option<String> {
        if let Some(aspects) = self.scene.differences(scene) {
            Some(format!("is of a different scene or settings (it differs in: {aspects})"))
        } else if self.plan.crop != plan.crop {
            Some("has a different crop".to_owned())
        } else if self.plan.frames != plan.frames {
            Some("has a different number of turntable frames or views".to_owned())
        } else {
            None
        }
    }
}

/// The label's JSON. These names are the format: a new field needs a default, and none may change.
#[derive(Serialize, Deserialize)]
struct StoredLabel {
    sampling_version: u32,
    scene: BTreeMap<String, u64>,
    plan: StoredPlan,
    frame: u32,
    samples: u64,
    is_finished: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredPlan {
    goal: StoredGoal,
    crop: Option<StoredCrop>,
    shard: Option<StoredShard>,
    frames: Option<u32>,
    finish: StoredFinish,
}

#[derive(Serialize, Deserialize)]
struct StoredGoal {
    samples: u32,
    noise: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredCrop {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredShard {
    index: u32,
    count: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredFinish {
    tone: StoredTone,
    sixteen_bit: bool,
    layers: bool,
    denoise: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    denoise_with: Option<DenoiserKind>,
}

#[derive(Serialize, Deserialize)]
struct StoredTone {
    exposure: f32,
    curve: StoredCurve,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredCurve {
    Natural,
    Neutral,
    Clip,
    Agx,
}

impl StoredPlan {
    fn new(Plan { goal: Goal { samples, noise }, crop, shard, frames, finish }: Plan) -> Self {
        Self {
            goal: StoredGoal { samples, noise },
            crop: crop.map(|Crop { x, y, width, height }| StoredCrop { x, y, width, height }),
            shard: shard.map(|Shard { index, count }| StoredShard { index, count }),
            frames,
            finish: StoredFinish::new(finish),
        }
    }

    fn plan(self) -> Plan {
        Plan {
            goal: Goal { samples: self.goal.samples, noise: self.goal.noise },
            crop: self.crop.map(|StoredCrop { x, y, width, height }| Crop { x, y, width, height }),
            shard: self.shard.map(|StoredShard { index, count }| Shard { index, count }),
            frames: self.frames,
            finish: self.finish.finish(),
        }
    }
}

impl StoredFinish {
    fn new(Finish { tone: Tone { exposure, curve }, sixteen_bit, layers, denoise, denoise_with }: Finish) -> Self {
        let curve = match curve {
            ToneCurve::Natural => StoredCurve::Natural,
            ToneCurve::Neutral => StoredCurve::Neutral,
            ToneCurve::Clip => StoredCurve::Clip,
            ToneCurve::Agx => StoredCurve::Agx,
        };
        Self { tone: StoredTone { exposure, curve }, sixteen_bit, layers, denoise, denoise_with }
    }

    fn finish(self) -> Finish {
        let Self { tone: StoredTone { exposure, curve }, sixteen_bit, layers, denoise, denoise_with } = self;
        let curve = match curve {
            StoredCurve::Natural => ToneCurve::Natural,
            StoredCurve::Neutral => ToneCurve::Neutral,
            StoredCurve::Clip => ToneCurve::Clip,
            StoredCurve::Agx => ToneCurve::Agx,
        };
        Finish { tone: Tone { exposure, curve }, sixteen_bit, layers, denoise, denoise_with }
    }
}
