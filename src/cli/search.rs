//! `enrich search [WORDS]`.

use clap::Args;
use console::{Alignment, measure_text_width, pad_str, truncate_str};

use super::{Invocation, one_of};
use crate::app::Exit;
use crate::app::search::{Hit, SearchRequest};
use crate::domain::filter::{Filter, OpenAt, Sort};
use crate::domain::terminal::printable;
use crate::messages::Message;

/// Terminal columns. Only the last cell of a row may be wider.
const WIDEST_CELL: usize = 40;

#[derive(Args)]
pub struct Arguments {
    words: Vec<String>,
    #[arg(long, value_name = "LANDMARK")]
    near: Option<String>,
    #[arg(long, value_name = "YUAN")]
    max_price: Option<f64>,
    #[arg(long, value_name = "RATING")]
    min_rating: Option<f64>,
    #[arg(long, value_name = "TIME")]
    open_at: Option<OpenAt>,
    #[arg(long, value_name = "ORDER", default_value = "rating", value_parser = one_of::<Sort>())]
    sort: Sort,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let (Arguments { words, near, max_price, min_rating, open_at, sort }, settings) =
        (arguments, invocation.app.settings());
    let request = SearchRequest {
        words: words.join(" "),
        city: None,
        near,
        radius: settings.radius,
        filter: Filter { max_price, min_rating, open_at },
        sort,
        limit: settings.limit.map(|limit| limit.try_into().unwrap_or(usize::MAX)),
    };
    let result = invocation.app.search(&request).await?;
    let credit = result.hits.iter().any(|hit| hit.place.source() == "amap").then(|| msg!("page-from-amap"));
    let coverage = Message::lines([result.coverage()].into_iter().chain(credit));
    if settings.json {
        tracing::info!("{coverage}");
    }
    invocation.print_result(&result.hits, || format!("{}{coverage}", table(&result.hits)))?;
    Ok(Exit::Done)
}

/// Its lines, then a blank one. Columns that are empty throughout are left out.
fn table(hits: &[Hit]) -> String {
    let column = |name: &str, cell: &dyn Fn(&Hit) -> Option<String>| {
        let cells: Vec<_> = hits.iter().map(|hit| cell(hit).map(|text| printable(&text))).collect();
        let is_filled = cells.iter().any(Option::is_some);
        let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into()));
        is_filled.then(|| [Message::term("search-column", name).to_string()].into_iter().chain(cells).collect())
    };
    let columns: Vec<Vec<String>> = [
        column("name", &|hit| Some(hit.place.name.clone())),
        column("rating", &|hit| hit.place.rating.map(|rating| format!("{rating:.1}"))),
        column("price", &|hit| hit.place.price.map(|yuan| format!("¥{yuan:.0}"))),
        column("metres", &|hit| hit.metres.map(|metres| metres.to_string())),
        column("address", &|hit| hit.place.address.clone()),
    ]
    .into_iter()
    .flatten()
    .collect();
    let mut lines = vec![String::new(); columns.first().map_or(0, |column| column.len() + 1)];
    for (index, column) in columns.iter().enumerate() {
        let widest = column.iter().map(|cell| measure_text_width(cell)).max().unwrap_or_default();
        let width = if index + 1 == columns.len() { widest } else { widest.min(WIDEST_CELL) };
        for (line, cell) in lines.iter_mut().zip(column) {
            line.push_str(&pad_str(&truncate_str(cell, width, "…"), width + 2, Alignment::Left, None));
        }
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
