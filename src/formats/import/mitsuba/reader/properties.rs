//! The elements that give a property its value.

use super::{OpenFile, Reader};
use crate::formats::import::mitsuba::document::{Class, Data, KeyFrame};
use crate::formats::import::mitsuba::element::{expected, number};
use crate::formats::import::mitsuba::{colors, transforms};
use crate::formats::import::spectrum::SampledSpectrum;
use crate::formats::xml_reader::Node;
use crate::{Error, Result};
use glam::DAffine3;

impl Reader<'_, '_> {
    /// `None` for an unknown element.
    pub(super) fn data(&mut self, node: &Node, file: &mut OpenFile) -> Result<Option<Data>> {
        let element = self.element(node);
        let value = || element.text("value");
        let data = match element.tag() {
            "transform" => return Ok(Some(Data::Transform(self.transform(node, file)?.into()))),
            "animation" => return Ok(Some(Data::Animation(self.animation(node, file)?))),
            "float" | "integer" => Data::Number(number(&value()?)?),
            "boolean" => match &*value()? {
                text if text.eq_ignore_ascii_case("true") => Data::Bool(true),
                text if text.eq_ignore_ascii_case("false") => Data::Bool(false),
                text => return Err(expected("`true` or `false`", text)),
            },
            "string" => Data::Text(self.word(node, "value")?),
            "ref" => Data::Reference(self.word(node, "id")?),
            "point" | "vector" => Data::Vector(element.vector(0.0)?),
            "rgb" => Data::Rgb(colors::rgb(&value()?)?),
            "srgb" => Data::Rgb(colors::srgb(&value()?)?),
            "blackbody" => Data::Rgb(colors::blackbody(element)?),
            "spectrum" if let Some(name) = element.optional("filename")? => self.spectrum_file(&name, file)?,
            "spectrum" if node.attribute("type").is_none() => colors::spectrum(&value()?)?,
            tag => {
                let class = Class::of_tag(tag).filter(|&class| class != Class::Scene);
                return class.map(|class| self.object(node, class, file).map(Data::Object)).transpose();
            }
        };
        match file.elements.next_child(node)? {
            Some(_) => Err(Error::malformed(format!("`<{}>` cannot hold other elements", node.tag))),
            None => Ok(Some(data)),
        }
    }

    fn spectrum_file(&self, name: &str, file: &OpenFile) -> Result<Data> {
        let path = self.sources.resolve(&self.search_path.find(name, &file.folder, self.sources));
        let text = self.sources.files.read_text(&path)?;
        Ok(Data::Sampled(SampledSpectrum::parse(&text).map_err(|error| error.in_file(path))?))
    }

    fn transform(&mut self, parent: &Node, file: &mut OpenFile) -> Result<DAffine3> {
        let mut product = DAffine3::IDENTITY;
        while let Some(node) = &self.next_child(parent, file)? {
            product = transforms::step(self.element(node), file.is_legacy)? * product;
        }
        if product.is_finite() { Ok(product) } else { Err(Error::malformed("the transform is too large")) }
    }

    fn animation(&mut self, parent: &Node, file: &mut OpenFile) -> Result<Vec<KeyFrame>> {
        let mut frames = Vec::new();
        while let Some(node) = &self.next_child(parent, file)? {
            let time = number(&self.element(node).text("time")?)?;
            frames.push(KeyFrame { time, to_world: self.transform(node, file)? });
        }
        frames.sort_by(|first, second| first.time.total_cmp(&second.time));
        frames.dedup_by_key(|frame| frame.time);
        Ok(frames)
    }
}
