//! Streams the list's sheet through, putting our cells into its rows.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::iter::Peekable;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};
use serde_json::Value;

use super::survey::Survey;
use super::xml::{Area, Cursor, escaped, letters, prefix_of, with_attribute};
use super::{OurRow, Placement};
use crate::reader::package::column_range;

struct Rewriter<'a, W, I: Iterator> {
    out: Writer<W>,
    placement: &'a Placement<'a>,
    survey: &'a Survey,
    /// The style of each kind of highlight.
    highlights: [usize; 2],
    rows: Peekable<I>,
    prefix: String,
    cursor: Cursor,
    /// Our cells of this row that are still to come, by column, and their style.
    pending: VecDeque<(usize, Value)>,
    style: Option<usize>,
    /// Whether this row is no longer one of the list's, but has what an earlier export put there.
    is_stale: bool,
}

pub fn rewrite(
    mut xml: Reader<impl BufRead>,
    out: impl Write,
    placement: &Placement,
    survey: &Survey,
    highlights: [usize; 2],
    rows: impl Iterator<Item = io::Result<OurRow>>,
) -> io::Result<()> {
    let mut rewriter = Rewriter {
        out: Writer::new(out),
        placement,
        survey,
        highlights,
        rows: rows.peekable(),
        prefix: String::new(),
        cursor: Cursor::default(),
        pending: VecDeque::new(),
        style: None,
        is_stale: false,
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(io::Error::other)?;
        match &event {
            Event::Eof => return rewriter.finish(),
            Event::Start(tag) if tag.local_name().as_ref() == "sheetData" => {
                rewriter.prefix = prefix_of(tag);
                rewriter.write_columns()?;
                rewriter.out.write_event(event)?;
                rewriter.write_rows(&mut xml)?;
            }
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "cols" => drop(rest_of(&event, &mut xml)?),
                name @ ("dimension" | "autoFilter") => {
                    let area = Area::of(tag);
                    let area = if name == "dimension" {
                        Some(rewriter.dimension(area))
                    } else {
                        area.and_then(|it| placement.widened(it))
                    };
                    let changed = area.map(|area| with_attribute(tag, "ref", Some(&area.to_string())));
                    rewriter.out.write_event(retagged(event, changed))?;
                }
                _ => rewriter.out.write_event(event)?,
            },
            _ => rewriter.out.write_event(event)?,
        }
    }
}

fn retagged<'a>(event: Event<'a>, tag: Option<BytesStart<'a>>) -> Event<'a> {
    match (event, tag) {
        (Event::Start(_), Some(tag)) => Event::Start(tag),
        (Event::Empty(_), Some(tag)) => Event::Empty(tag),
        (event, _) => event,
    }
}

/// What follows an opening tag, up to and with its closing one.
fn rest_of(opening: &Event, xml: &mut Reader<impl BufRead>) -> io::Result<Vec<Event<'static>>> {
    let (mut events, mut buffer, mut depth) = (Vec::new(), Vec::new(), usize::from(matches!(opening, Event::Start(_))));
    while depth > 0 {
        let event = xml.read_event_into(&mut buffer).map_err(io::Error::other)?.into_owned();
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => {}
        }
        events.push(event);
    }
    Ok(events)
}

impl<W: Write, I: Iterator<Item = io::Result<OurRow>>> Rewriter<'_, W, I> {
    /// Programs that stream a sheet read no further than this says.
    fn dimension(&self, stated: Option<Area>) -> Area {
        let Area { right, bottom, .. } = stated.unwrap_or(Area { left: 0, top: 1, right: 0, bottom: 1 });
        let right = right.max(self.placement.added.end.saturating_sub(1));
        Area { left: 0, top: 1, right, bottom: bottom.max(self.survey.last_line) }
    }

    /// The user's widths and hidden columns, cut around our new ones.
    fn write_columns(&mut self) -> io::Result<()> {
        let Placement { additions, added, positions, .. } = self.placement;
        let mut all = Vec::new();
        for (tag, range) in self.survey.columns.iter().filter_map(|tag| Some((tag, column_range(tag)?))) {
            let whole = *range.start()..range.end() + 1;
            let is_cut = !added.is_empty();
            let before = whole.start..if is_cut { whole.end.min(added.start) } else { whole.end };
            let after = whole.start.max(added.end)..if is_cut { whole.end } else { 0 };
            all.extend([before, after].into_iter().filter(|piece| !piece.is_empty()).map(|piece| (piece, tag.clone())));
        }
        for (column, &at) in additions.columns.iter().zip(positions).filter(|(column, _)| column.position.is_none()) {
            let width = column.width.to_string();
            let tag = BytesStart::new(format!("{}col", self.prefix));
            all.push((at..at + 1, tag.with_attributes([("width", width.as_str()), ("customWidth", "1")])));
        }
        if all.is_empty() {
            return Ok(());
        }
        all.sort_by_key(|(range, _)| range.start);
        write!(self.out.get_mut(), "<{}cols>", self.prefix)?;
        for (range, tag) in all {
            let tag = with_attribute(&tag, "min", Some(&(range.start + 1).to_string()));
            self.out.write_event(Event::Empty(with_attribute(&tag, "max", Some(&range.end.to_string()))))?;
        }
        write!(self.out.get_mut(), "</{}cols>", self.prefix)
    }

    fn write_rows(&mut self, xml: &mut Reader<impl BufRead>) -> io::Result<()> {
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let event = xml.read_event_into(&mut buffer).map_err(io::Error::other)?;
            match &event {
                Event::Eof => return Err(io::ErrorKind::UnexpectedEof.into()),
                Event::End(tag) if tag.local_name().as_ref() == "sheetData" => return self.out.write_event(event),
                Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "row" => {
                    self.enter_row(tag)?;
                    // `spans` only hints at the row's columns, and would now be wrong.
                    let changed = (!self.pending.is_empty()).then(|| with_attribute(tag, "spans", None));
                    self.out.write_event(retagged(event, changed))?;
                }
                Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "c" => {
                    let (column, is_stated) = self.cursor.enter_cell(tag);
                    let name = || format!("{}{}", letters(column), self.cursor.line);
                    let changed = (!is_stated).then(|| with_attribute(tag, "r", Some(&name())));
                    self.pass_cell(column, retagged(event, changed), xml)?;
                }
                Event::End(tag) if tag.local_name().as_ref() == "row" => {
                    self.write_pending(usize::MAX)?;
                    self.out.write_event(event)?;
                }
                _ => self.out.write_event(event)?,
            }
        }
    }

    fn enter_row(&mut self, tag: &BytesStart) -> io::Result<()> {
        self.check_row_was_written()?;
        self.cursor.enter_row(tag);
        let (Placement { additions, positions, tables, .. }, line) = (self.placement, self.cursor.line);
        let mut cells = Vec::new();
        if line == additions.header_line {
            let is_in_table = |at: usize| tables.iter().any(|table| (table.left..=table.right).contains(&at));
            let headers = positions.iter().zip(&additions.columns).filter(|(at, _)| !is_in_table(**at));
            cells.extend(headers.map(|(at, column)| (*at, column.header.as_str().into())));
            self.style = self.survey.header_style;
        } else if let Some(row) = self.rows.next_if(|row| row.as_ref().map_or(true, |row| row.line == line)) {
            let row = row?;
            cells.extend(positions.iter().copied().zip(row.cells));
            self.style = row.highlight.map(|highlight| self.highlights[highlight as usize]);
        }
        cells.sort_by_key(|(at, _)| *at);
        (self.pending, self.is_stale) = (cells.into(), false);
        Ok(())
    }

    /// One of the sheet's own cells. In a column of ours it gives way, unless someone has put a formula there.
    fn pass_cell(&mut self, column: usize, opening: Event, xml: &mut Reader<impl BufRead>) -> io::Result<()> {
        self.write_pending(column)?;
        let positions = &self.placement.positions;
        if !positions.contains(&column) {
            return self.out.write_event(opening);
        }
        let rest = rest_of(&opening, xml)?;
        let is_formula =
            |event: &Event| matches!(event, Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "f");
        let is_replaced = self.pending.front().is_some_and(|(at, _)| *at == column);
        if rest.iter().any(is_formula) {
            self.pending.retain(|(at, _)| *at != column);
        } else {
            let is_below_header = self.cursor.line > self.placement.additions.header_line;
            self.is_stale |= is_below_header && positions.first() == Some(&column) && rest.len() > 1;
            if is_replaced || self.is_stale {
                return Ok(());
            }
        }
        self.out.write_event(opening)?;
        rest.into_iter().try_for_each(|event| self.out.write_event(event))
    }

    /// Writes our cells that stand left of `end`. Text is inline, so it is never taken for a formula.
    fn write_pending(&mut self, end: usize) -> io::Result<()> {
        let (out, prefix, line) = (self.out.get_mut(), &self.prefix, self.cursor.line);
        while let Some((column, value)) = self.pending.pop_front_if(|(at, _)| *at < end) {
            let text = value.as_str().filter(|text| !text.is_empty());
            if text.is_none() && !value.is_number() && self.style.is_none() {
                continue;
            }
            write!(out, r#"<{prefix}c r="{}{line}""#, letters(column))?;
            if let Some(style) = self.style {
                write!(out, r#" s="{style}""#)?;
            }
            match (text.map(escaped), &value) {
                (Some(text), _) => write!(
                    out,
                    r#" t="inlineStr"><{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is></{prefix}c>"#
                ),
                (None, Value::Number(number)) => write!(out, "><{prefix}v>{number}</{prefix}v></{prefix}c>"),
                _ => write!(out, "/>"),
            }?;
        }
        Ok(())
    }

    fn check_row_was_written(&self) -> io::Result<()> {
        if self.pending.is_empty() { Ok(()) } else { Err(rows_misplaced(self.cursor.line)) }
    }

    /// A row of ours that is left over means that this pass and the reader disagree on the sheet's lines.
    fn finish(mut self) -> io::Result<()> {
        self.check_row_was_written()?;
        self.rows.next().transpose()?.map_or(Ok(()), |row| Err(rows_misplaced(row.line)))
    }
}

fn rows_misplaced(line: u64) -> io::Error {
    io::Error::other(msg!("workbook-row-missing", line))
}
