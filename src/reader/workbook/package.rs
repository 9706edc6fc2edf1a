//! The parts of an `.xlsx` file, and how they refer to each other.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::RangeInclusive;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

pub struct Package<R> {
    pub archive: ZipArchive<R>,
    /// The name of `xl/workbook.xml`, wherever that is.
    pub workbook: String,
}

/// One part's reference to another.
pub struct Relation {
    id: String,
    /// Such as `worksheet`, `styles` or `table`.
    pub kind: String,
    pub part: String,
}

impl<R: Read + Seek> Package<R> {
    pub fn open(file: R) -> io::Result<Self> {
        let mut package = Self { archive: ZipArchive::new(file)?, workbook: String::new() };
        let main = package.relations("")?.into_iter().find(|relation| relation.kind == "officeDocument");
        package.workbook = main.map_or_else(|| "xl/workbook.xml".into(), |main| main.part);
        Ok(package)
    }

    /// Where a part is in the archive. Programs differ in the case and the slashes of its name.
    pub fn index(&self, part: &str) -> Option<usize> {
        let is_part = |name| String::from_utf8_lossy(name).replace('\\', "/").eq_ignore_ascii_case(part);
        self.archive.file_names_raw().position(is_part)
    }

    pub fn xml(&mut self, part: &str) -> io::Result<quick_xml::Reader<impl BufRead + use<'_, R>>> {
        let index = self.index(part).ok_or_else(|| io::Error::other(msg!("workbook-part-missing", part)))?;
        Ok(quick_xml::Reader::from_reader(BufReader::new(self.archive.by_index(index)?)))
    }

    /// The opening tags of this name in a part.
    pub fn tags(&mut self, part: &str, name: &str) -> io::Result<Vec<BytesStart<'static>>> {
        let (mut xml, mut buffer, mut tags) = (self.xml(part)?, Vec::new(), Vec::new());
        loop {
            buffer.clear();
            match xml.read_event_into(&mut buffer).map_err(io::Error::other)? {
                Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == name => {
                    tags.push(tag.into_owned());
                }
                Event::Eof => return Ok(tags),
                _ => {}
            }
        }
    }

    pub fn relations(&mut self, part: &str) -> io::Result<Vec<Relation>> {
        let list = relations_part(part);
        if self.index(&list).is_none() {
            return Ok(Vec::new());
        }
        let read = |tag: &BytesStart| {
            let kind = attribute(tag, "Type")?.rsplit('/').next()?.to_owned();
            Some(Relation { id: attribute(tag, "Id")?, kind, part: resolved(part, &attribute(tag, "Target")?) })
        };
        Ok(self.tags(&list, "Relationship")?.iter().filter_map(read).collect())
    }

    /// A sheet's number among all sheets, from 0, and its part.
    pub fn sheet(&mut self, name: &str) -> io::Result<(usize, String)> {
        let workbook = self.workbook.clone();
        let (sheets, relations) = (self.tags(&workbook, "sheet")?, self.relations(&workbook)?);
        let found =
            sheets.iter().position(|sheet| attribute(sheet, "name").as_deref() == Some(name)).and_then(|number| {
                let id = attribute(&sheets[number], "id")?;
                Some((number, relations.into_iter().find(|relation| relation.id == id)?.part))
            });
        found.ok_or_else(|| io::Error::other(msg!("workbook-part-missing", part = name)))
    }
}

/// The part that lists the relations of `part`.
pub fn relations_part(part: &str) -> String {
    let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{file}.rels")
}

/// The part that `target` names when `from` says it.
pub fn resolved(from: &str, target: &str) -> String {
    let mut path: Vec<_> = if target.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    path.pop();
    for step in target.split(['/', '\\']) {
        match step {
            ".." => drop(path.pop()),
            "" | "." => {}
            _ => path.push(step),
        }
    }
    path.join("/")
}

/// An attribute's text, whatever its prefix.
pub fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().with_checks(false).flatten().find(|it| it.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

pub fn is_on(tag: &BytesStart, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

/// The columns of a `<col>`, from 0.
pub fn column_range(tag: &BytesStart) -> Option<RangeInclusive<usize>> {
    let bound = |name| attribute(tag, name)?.parse::<usize>().ok()?.checked_sub(1);
    Some(bound("min")?..=bound("max")?)
}
