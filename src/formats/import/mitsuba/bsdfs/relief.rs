//! Bump maps and normal maps.

use super::Context;
use crate::Result;
use crate::formats::import::mitsuba::document::Class;
use crate::formats::import::mitsuba::importer::Importer;
use crate::formats::import::mitsuba::plugin::Plugin;
use crate::formats::import::mitsuba::records::{Input, Pattern, Role, Surface, UvLayout, luminance};
use crate::formats::import::value::{Table, Value, table};

impl Importer<'_, '_> {
    pub(super) fn set_relief(&mut self, surface: &mut Surface, relief: Plugin, context: Context) -> Result<()> {
        let has_shadowing = relief.flag("use_shadowing_function", !relief.is_legacy())?;
        let texture = relief.child(Class::Texture).ok_or_else(|| relief.lacks("a texture"))?;
        let Input { factor, pattern } = self.texture(texture, Role::Surface, context.layout)?;
        let (hint, map) = match pattern {
            Pattern::Texture { hint, table } => (hint, table),
            _ => {
                self.warn(relief, format!("{relief} has no image or pattern, and is ignored"));
                return Ok(());
            }
        };
        surface.table.set("relief_shadowing", has_shadowing);
        if relief.kind() == "normalmap" {
            // Mitsuba's green points to the left of `u`, however the image lies. A bare image's points up the image, and
            // that of a product along `v`.
            let is_bare = context.layout == UvLayout::Downward
                || map.get("matrix").is_none() && context.layout == UvLayout::Upward;
            let map = if is_bare { map } else { as_product(map) };
            surface.table.set("normal_map", self.builder.texture(&hint, map, texture.source()));
        } else {
            // The heights of a product are lengths, as Mitsuba's are, and not texels.
            let heights = as_product(map).with("channel", "luminance");
            surface.table.set("bump_map", self.builder.texture(&hint, heights, texture.source()));
            surface.table.set("relief_strength", relief.number("scale", 1.0)? * luminance(factor) / context.scale);
            surface.has_bumps = true;
        }
        Ok(())
    }
}

fn as_product(texture: Table) -> Table {
    table! { "type" => "product", "colors" => [Value::from(texture), Value::from(1.0)] }
}
