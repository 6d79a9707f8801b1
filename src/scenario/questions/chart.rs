//! `[[chart]]`.

use super::Reader;
use crate::error::Result;
use crate::scenario::axis::AxisId;
use crate::scenario::columns::Column;
use crate::scenario::document::Item;
use crate::scenario::quantity::{DefaultChart, Quantity, Statistic};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartKind {
    Lines,
    Stacked,
    Heatmap,
    Bars,
    Histogram,
}

impl ChartKind {
    const ALL: [Self; 5] = [Self::Lines, Self::Stacked, Self::Heatmap, Self::Bars, Self::Histogram];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Stacked => "stacked",
            Self::Heatmap => "heatmap",
            Self::Bars => "bars",
            Self::Histogram => "histogram",
        }
    }

    /// Whether a chart of this kind shows `column` unless `y` says otherwise.
    fn shows_by_default(self, column: &Column) -> bool {
        match self {
            Self::Histogram => matches!(column.quantity, Quantity::Output(_, Statistic::Mean)),
            Self::Lines | Self::Stacked | Self::Heatmap | Self::Bars => {
                column.about.chart == DefaultChart::Outcomes
            }
        }
    }
}

pub(crate) struct ChartRequest {
    pub kind: ChartKind,
    pub y: Vec<Column>,
    pub x: Option<AxisId>,
    pub title: Option<String>,
}

pub(super) fn read(reader: &mut Reader<'_>, item: &Item) -> Result<ChartRequest> {
    item.allow(&["kind", "y", "x", "title"])?;
    let kind = match item.get("kind") {
        Some(kind) => ChartKind::ALL[kind.one_of("kind of chart", &ChartKind::ALL.map(ChartKind::name))?],
        None => ChartKind::Lines,
    };
    let mut y: Vec<Column> = item.list("y")?.iter().map(|name| reader.column(name)).collect::<Result<_>>()?;
    if y.is_empty() {
        y.extend(reader.questions.columns.plain().filter(|column| kind.shows_by_default(column)).cloned());
    }
    if kind == ChartKind::Histogram && (y.is_empty() || !y.iter().all(|column| kind.shows_by_default(column)))
    {
        let place = &item.get("y").unwrap_or(item).place;
        return Err(place.error("a histogram shows an output, such as `damage`"));
    }
    if kind == ChartKind::Heatmap && reader.grid.axes.len() < 2 {
        return Err(item.place.error("a heatmap needs two axes"));
    }
    let title = item.get("title").map(Item::text).transpose()?.map(str::to_owned);
    let x = item.get("x").map(|axis| reader.axis(axis)).transpose()?;
    Ok(ChartRequest { kind, y, x, title })
}
