//! From elements to the objects of a document.

mod properties;

use super::document::{Class, Data, Document, Object, ObjectId, Property, PropertyName};
use super::element::{Element, expected};
use super::parameters::Parameters;
use super::search_path::{Folder, SearchPath};
use super::xml::scene_root;
use crate::formats::import::sources::{Source, SourceText, Sources};
use crate::formats::model::text::decode;
use crate::formats::xml_reader::{Elements, Node};
use crate::limits::{self, Limit};
use crate::{Error, Result};
use foldhash::{HashMap, HashSet};
use std::rc::Rc;

/// Properties are searched one by one, at each use of their plugin. Scenes and groups of shapes have no limit.
const PROPERTIES: Limit = Limit { most: 1000, what: "properties of one plugin" };

pub fn read(sources: &mut Sources, given: &[(&str, &str)]) -> Result<Document> {
    let mut reader = Reader {
        sources,
        parameters: Parameters::default(),
        search_path: SearchPath::default(),
        objects: Vec::new(),
        ids: HashMap::default(),
        names: HashMap::default(),
        words: HashSet::default(),
        depth: 0,
    };
    // Of two values for one name, the later counts.
    given.iter().rev().for_each(|(name, value)| reader.parameters.set_default(name, value));
    let text = reader.sources.open_first()?;
    reader.file(text, Folder::default(), &mut |reader, root, file| {
        if root.tag != "scene" {
            return Err(Error::malformed("this is a part of a scene, with no `<scene>` around it"));
        }
        reader.object(root, Class::Scene, file).map(drop)
    })?;
    let Reader { sources, parameters, search_path, objects, ids, .. } = reader;
    if let Some((name, _)) = given.iter().find(|(name, _)| !parameters.is_used(name)) {
        return Err(Error::invalid(format!("`-D {name}` sets nothing: the scene has no `${name}`")));
    }
    let mut document = Document { objects, search_path, paths: sources.paths.clone() };
    document.resolve_references(&ids)?;
    Ok(document)
}

struct Reader<'a, 'b> {
    sources: &'a mut Sources<'b>,
    parameters: Parameters,
    search_path: SearchPath,
    objects: Vec<Object>,
    ids: HashMap<Rc<str>, ObjectId>,
    /// These two let equal strings share their memory.
    names: HashMap<Box<str>, Rc<PropertyName>>,
    words: HashSet<Rc<str>>,
    /// Of elements, through all the files that are open.
    depth: u64,
}

/// A file that is being read.
struct OpenFile<'a> {
    /// That of the last element to be entered, which any error is blamed on.
    source: Source,
    elements: Elements<'a>,
    folder: Folder,
    is_legacy: bool,
}

impl Reader<'_, '_> {
    fn file(
        &mut self,
        SourceText { bytes, source }: SourceText,
        folder: Folder,
        read_root: &mut dyn FnMut(&mut Self, &Node, &mut OpenFile) -> Result<()>,
    ) -> Result<()> {
        let text = decode(&bytes);
        let mut file = OpenFile { source, elements: Elements::new(&text), folder, is_legacy: false };
        let root = scene_root(&mut file.elements).map_err(|error| self.blame_text(error, &file))?;
        self.enter(&root, &mut file);
        let result = self.is_legacy(&root).and_then(|is_legacy| {
            file.is_legacy = is_legacy;
            read_root(self, &root, &mut file)?;
            file.elements.finish().map_err(|error| self.blame_text(error, &file))
        });
        self.sources.close();
        // An error from another file has its place already.
        result.map_err(|error| {
            if error.path().is_some() && error.line().is_some() {
                error
            } else {
                self.sources.blame(file.source, error)
            }
        })
    }

    fn is_legacy(&self, root: &Node) -> Result<bool> {
        let version = self.element(root).text("version")?;
        let major: Option<u32> = version.split('.').next().and_then(|major| major.trim_ascii().parse().ok());
        Ok(major.ok_or_else(|| expected("a version such as 3.0.0", &version))? < 2)
    }

    fn element<'a>(&'a self, node: &'a Node<'a>) -> Element<'a> {
        Element { node, parameters: &self.parameters }
    }

    #[inline]
    fn next_child<'a>(&mut self, parent: &Node, file: &mut OpenFile<'a>) -> Result<Option<Node<'a>>> {
        let child = file.elements.next_child(parent).map_err(|error| self.blame_text(error, file))?;
        child.iter().for_each(|node| self.enter(node, file));
        Ok(child)
    }

    /// For an error in the XML itself.
    fn blame_text(&self, error: Error, file: &OpenFile) -> Error {
        self.sources.blame(file.source.at_line(file.elements.line), error)
    }

    fn enter(&mut self, node: &Node, file: &mut OpenFile) {
        file.source = file.source.at_line(file.elements.line);
        if let Some(name) = self.element(node).unknown_attribute() {
            let message = format!("the attribute `{name}` of `<{}>` is ignored", node.tag);
            self.sources.warn(file.source, message);
        }
    }

    fn word(&mut self, node: &Node, attribute: &str) -> Result<Rc<str>> {
        let text = Element { node, parameters: &self.parameters }.text(attribute)?;
        if let Some(word) = self.words.get(&*text) {
            return Ok(Rc::clone(word));
        }
        let word: Rc<str> = text.into();
        self.words.insert(Rc::clone(&word));
        Ok(word)
    }

    fn property(&mut self, node: &Node, data: Data, source: Source) -> Result<Property> {
        let text = Element { node, parameters: &self.parameters }.optional("name")?.unwrap_or_default();
        let name = match self.names.get(&*text) {
            Some(name) => Rc::clone(name),
            None => Rc::clone(self.names.entry((*text).into()).or_insert(PropertyName::new(&text).into())),
        };
        Ok(Property { name, data, source, is_used: false.into() })
    }

    fn object(&mut self, node: &Node, class: Class, file: &mut OpenFile) -> Result<ObjectId> {
        let source = file.source;
        let mut kind = if class == Class::Scene { "scene".into() } else { self.word(node, "type")? };
        if kind.bytes().any(|byte| byte.is_ascii_uppercase()) {
            kind = kind.to_ascii_lowercase().into();
        }
        let id = self.element(node).optional("id")?.filter(|id| !id.is_empty()).map(Rc::<str>::from);
        let mut properties = Vec::new();
        self.contents(node, &mut properties, file)?;
        file.source = source;
        if !(class == Class::Scene || class == Class::Shape && matches!(&*kind, "shapegroup" | "merge")) {
            PROPERTIES.check(properties.len() as u64)?;
        }
        let object = ObjectId(self.objects.len());
        if let Some(id) = &id {
            self.add_id(Rc::clone(id), object)?;
        }
        let OpenFile { folder, is_legacy, .. } = file;
        self.objects.push(Object {
            class,
            kind,
            id,
            properties,
            source,
            folder: folder.clone(),
            is_legacy: *is_legacy,
            is_used: false.into(),
        });
        Ok(object)
    }

    fn add_id(&mut self, id: Rc<str>, object: ObjectId) -> Result<()> {
        match self.ids.insert(Rc::clone(&id), object) {
            Some(_) => Err(Error::malformed(format!("two things have the id `{id}`"))),
            None => Ok(()),
        }
    }

    fn contents(&mut self, parent: &Node, properties: &mut Vec<Property>, file: &mut OpenFile) -> Result<()> {
        self.depth += 1;
        limits::XML_DEPTH.check(self.depth)?;
        while let Some(node) = &self.next_child(parent, file)? {
            let source = file.source;
            match node.tag {
                "include" => self.include(node, properties, file)?,
                "default" | "alias" | "path" => self.declare(node, file)?,
                tag => match self.data(node, file)? {
                    Some(data) => properties.push(self.property(node, data, source)?),
                    None => self.sources.warn(source, format!("the element `<{tag}>` is unknown, and is left out")),
                },
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// The file holds a `<scene>`, whose contents take the element's place, or a single plugin.
    fn include(&mut self, node: &Node, properties: &mut Vec<Property>, outer: &OpenFile) -> Result<()> {
        let name = self.search_path.find(&self.element(node).text("filename")?, &outer.folder, self.sources);
        let text = self.sources.open(&name, outer.source)?;
        self.file(text, Folder::of_file(&name), &mut |reader, root, file| match Class::of_tag(root.tag) {
            Some(Class::Scene) | None => reader.contents(root, properties, file),
            Some(class) => {
                let object = reader.object(root, class, file)?;
                properties.push(reader.property(node, Data::Object(object), outer.source)?);
                Ok(())
            }
        })
    }

    fn declare(&mut self, node: &Node, file: &OpenFile) -> Result<()> {
        match node.tag {
            "default" => {
                let (name, value) = (self.word(node, "name")?, self.word(node, "value")?);
                self.parameters.set_default(&name, &value);
                Ok(())
            }
            "alias" => {
                let (id, alias) = (self.word(node, "id")?, self.word(node, "as")?);
                let object = self.ids.get(&id).ok_or_else(|| Error::malformed(format!("nothing has the id `{id}`")))?;
                self.add_id(alias, *object)
            }
            _ => {
                let folder = self.word(node, "value")?;
                self.search_path.add(&folder, &file.folder, self.sources)
            }
        }
    }
}
