//! The small parts that must follow a patched sheet: the styles, its tables, and the workbook's own.

use std::collections::HashMap;
use std::io::{self, Read, Seek};

use super::Placement;
use super::xml::{Area, Element, add_child, escaped, letters};
use crate::output::workbook::Highlight;
use crate::reader::package::{Package, attribute, relations_part, resolved};

const CONTENT_TYPES: &str = "[Content_Types].xml";
/// The least that Excel accepts, for a workbook that some program wrote without styles.
const PLAIN_STYLES: &str = r#"<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellXfs></styleSheet>"#;

/// The new text of parts, by name.
type Changed = HashMap<String, String>;

fn text(package: &mut Package<impl Read + Seek>, part: &str) -> io::Result<String> {
    Ok(io::read_to_string(package.xml(part)?.into_inner())?.trim_start_matches('\u{feff}').into())
}

/// Excel refuses a template or a workbook with macros under the name `.xlsx`.
pub fn check_is_plain_workbook(package: &mut Package<impl Read + Seek>) -> io::Result<()> {
    let types = text(package, CONTENT_TYPES)?;
    if ["macroEnabled.main", "template.main"].iter().any(|kind| types.contains(kind)) {
        return Err(io::Error::other(msg!("workbook-not-xlsx")));
    }
    Ok(())
}

/// Returns the style of each kind of highlight.
pub fn add_highlights(package: &mut Package<impl Read + Seek>, changed: &mut Changed) -> io::Result<[usize; 2]> {
    let workbook = package.workbook.clone();
    let related = package.relations(&workbook)?.into_iter().find(|relation| relation.kind == "styles");
    let (part, mut xml) = if let Some(relation) = related {
        (relation.part.clone(), text(package, &relation.part)?)
    } else {
        let (part, relations) = (resolved(&workbook, "enrichStyles.xml"), relations_part(&workbook));
        let (mut types, mut links) = (text(package, CONTENT_TYPES)?, text(package, &relations)?);
        let content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml";
        let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles";
        // Other programs look for the styles under their usual name alone.
        let part =
            Some(resolved(&workbook, "styles.xml")).filter(|usual| package.index(usual).is_none()).unwrap_or(part);
        add_child(&mut types, "Types", |p| {
            format!(r#"<{p}Override PartName="/{part}" ContentType="{content_type}"/>"#)
        })?;
        add_child(&mut links, "Relationships", |p| {
            format!(r#"<{p}Relationship Id="enrichStyles" Type="{kind}" Target="/{part}"/>"#)
        })?;
        changed.extend([(CONTENT_TYPES.into(), types), (relations, links)]);
        (part, PLAIN_STYLES.into())
    };
    let mut add = |highlight: Highlight| {
        let colour = highlight.colour();
        let fill = add_child(&mut xml, "fills", |p| {
            format!(
                r#"<{p}fill><{p}patternFill patternType="solid"><{p}fgColor rgb="FF{colour:06X}"/></{p}patternFill></{p}fill>"#
            )
        })?;
        add_child(&mut xml, "cellXfs", |p| {
            format!(r#"<{p}xf numFmtId="0" fontId="0" fillId="{fill}" borderId="0" applyFill="1"/>"#)
        })
    };
    let styles = [add(Highlight::NeedsPerson)?, add(Highlight::NotTrading)?];
    changed.insert(part, xml);
    Ok(styles)
}

/// What Excel calls a table: a range with its own filter, stripes and column names.
pub struct Table {
    part: String,
    xml: String,
    pub area: Area,
}

pub fn tables(package: &mut Package<impl Read + Seek>, sheet: &str) -> io::Result<Vec<Table>> {
    let mut tables = Vec::new();
    for relation in package.relations(sheet)?.into_iter().filter(|relation| relation.kind == "table") {
        let xml = text(package, &relation.part)?;
        let area = Area::of(&Element::first(&xml, "table")?.tag);
        tables.extend(area.map(|area| Table { part: relation.part, xml, area }));
    }
    Ok(tables)
}

impl Table {
    /// Its part with our new columns in it, if it is the list and they touch it. One that a query fills is the query's.
    pub fn widened(self, placement: &Placement) -> io::Result<Option<(String, String)>> {
        let Self { part, mut xml, area } = self;
        let Placement { additions, added, .. } = placement;
        let table = Element::first(&xml, "table")?;
        let is_plain = attribute(&table.tag, "tableType").is_none_or(|kind| kind == "worksheet")
            && attribute(&table.tag, "headerRowCount").is_none_or(|count| count == "1");
        if !is_plain || area.top != additions.header_line || area.right + 1 != added.start || added.is_empty() {
            return Ok(None);
        }
        for name in ["table", "autoFilter"] {
            if let Some(element) = Element::all(&xml, Some(name))?.first()
                && let Some(area) = Area::of(&element.tag)
            {
                element.set_attribute(&mut xml, "ref", &Area { right: added.end - 1, ..area }.to_string());
            }
        }
        let columns = Element::all(&xml, Some("tableColumn"))?;
        let last_id = columns.iter().filter_map(|column| attribute(&column.tag, "id")?.parse::<u32>().ok()).max();
        let new = additions.columns.iter().filter(|column| column.position.is_none());
        for (column, id) in new.zip(u64::from(last_id.unwrap_or(0)) + 1..) {
            let name = escaped(&column.header);
            add_child(&mut xml, "tableColumns", |p| format!(r#"<{p}tableColumn id="{id}" name="{name}"/>"#))?;
        }
        Ok(Some((part, xml)))
    }
}

/// The workbook's own part, if it must change. `sheet` is the list's number among the sheets.
pub fn updated_workbook(
    package: &mut Package<impl Read + Seek>,
    sheet: usize,
    placement: &Placement,
) -> io::Result<Option<(String, String)>> {
    let part = package.workbook.clone();
    let original = text(package, &part)?;
    let mut xml = original.clone();
    let is_filter = |name: &Element| {
        attribute(&name.tag, "name").as_deref() == Some("_xlnm._FilterDatabase")
            && attribute(&name.tag, "localSheetId") == Some(sheet.to_string())
    };
    if let Some(name) = Element::all(&xml, Some("definedName"))?.into_iter().find(is_filter)
        && let Some((sheet, range)) = original[name.content.clone()].rsplit_once('!')
        && let Some(Area { left, top, right, bottom }) = Area::parse(range).and_then(|area| placement.widened(area))
    {
        name.replace(&mut xml, &name.tag, &format!("{sheet}!${}${top}:${}${bottom}", letters(left), letters(right)));
    }
    // The user's formulas may read the columns that an earlier export added, and their stored results are now old.
    if placement.additions.columns.iter().any(|column| column.position.is_some())
        && let Some(calculation) = Element::all(&xml, Some("calcPr"))?.first()
    {
        calculation.set_attribute(&mut xml, "fullCalcOnLoad", "1");
    }
    Ok((xml != original).then_some((part, xml)))
}
