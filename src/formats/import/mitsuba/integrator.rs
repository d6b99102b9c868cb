//! What a scene's integrator means for the picture.

use super::document::Class;
use super::plugin::Plugin;
use crate::formats::import::sources::Sources;
use crate::{Result, limits};

/// Stands for no limit. Russian roulette ends nearly all paths long before.
const MANY_BOUNCES: u32 = 1024;

/// These differ only in how they find light.
const SURFACE_INTEGRATORS: &[&str] = &["path", "prb", "prb_basic", "prb_projective", "ppm", "sppm", "vpl"];

const VOLUME_INTEGRATORS: &[&str] = &[
    "volpath",
    "volpathmis",
    "volpath_simple",
    "prbvolpath",
    "bdpt",
    "ptracer",
    "mlt",
    "pssmlt",
    "erpt",
    "photonmapper",
];

pub struct Integrator {
    pub bounces: u32,
    pub renders_media: bool,
    pub hides_emitters: bool,
}

impl Integrator {
    pub fn of(scene: Plugin, sources: &mut Sources) -> Result<Self> {
        let Some(mut plugin) = scene.child(Class::Integrator) else {
            let bounces = if scene.is_legacy() { 1 } else { MANY_BOUNCES };
            return Ok(Self { bounces, renders_media: false, hides_emitters: false });
        };
        while let Some(nested) = plugin.child(Class::Integrator) {
            if !matches!(plugin.kind(), "adaptive" | "irrcache") {
                sources.warn(
                    plugin.source(),
                    format!("{plugin} is not supported: only the picture of the first one in it is made"),
                );
            }
            plugin.ignore_rest();
            plugin = nested;
        }
        let kind = plugin.kind();
        let is_direct = matches!(kind, "direct" | "direct_projective");
        let is_for_surfaces = is_direct || SURFACE_INTEGRATORS.contains(&kind);
        if !is_for_surfaces && !VOLUME_INTEGRATORS.contains(&kind) {
            sources.warn(plugin.source(), format!("{plugin} is not supported: paths are traced"));
        }
        for name in ["clamp_direct", "clamp_indirect"] {
            if plugin.number(name, 0.0)? > 0.0 {
                sources.warn(plugin.source(), format!("`{name}` of {plugin} is ignored"));
            }
        }
        // A depth of 1 shows only emitters.
        let bounces = match plugin.number("max_depth", -1.0)? {
            _ if is_direct => 1,
            ..0.0 => MANY_BOUNCES,
            depth => (depth as u32).saturating_sub(1).min(limits::BOUNCES.most as u32),
        };
        let hides_emitters = plugin.flag("hide_emitters", false)?;
        // The rest tune the search for light.
        plugin.ignore_rest();
        Ok(Self { bounces, renders_media: !is_for_surfaces, hides_emitters })
    }
}
