//! A legend as `legend.csv` has it: a row for each column of `results.csv`, and one for what `compare.csv` ranks.

use std::io::{self, Read, Write};

use hitcurve_base::number::DisplayUnit;
use serde::{Deserialize, Serialize};

use super::contest::Contest;
use super::legend::{ColumnMeaning, Legend};
use crate::scenario::{Part, QuantityKind};

/// Separates the names of axes.
const BETWEEN: &str = " | ";
const EVERY_AXIS: &str = "*";
/// Goes before what is ranked, so that no spreadsheet takes it for a formula.
const BY: &str = "by ";

/// What a row of `legend.csv` describes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LegendRole {
    #[default]
    Axis,
    Result,
    Ranking,
    /// A ranking in which only the best contenders have rows.
    Search,
}

/// One row of `legend.csv`.
#[derive(Default, Serialize, Deserialize)]
struct LegendEntry {
    name: String,
    role: LegendRole,
    subject: String,
    part: Option<Part>,
    kind: Option<QuantityKind>,
    unit: Option<DisplayUnit>,
    along: String,
    across: String,
}

fn axes_in(list: &str) -> Vec<String> {
    list.split(BETWEEN).filter(|name| !name.is_empty()).map(String::from).collect()
}

impl Legend {
    pub const FILE: &str = "legend.csv";

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let axes = self.axes.into_iter().map(|name| LegendEntry { name, ..LegendEntry::default() });
        let columns =
            self.columns.into_iter().map(|ColumnMeaning { name, subject, part, kind, unit, along }| {
                LegendEntry {
                    name,
                    role: LegendRole::Result,
                    subject,
                    part: Some(part),
                    kind: Some(kind),
                    unit: Some(unit),
                    along: along.map_or(EVERY_AXIS.into(), |axes| axes.join(BETWEEN)),
                    across: String::new(),
                }
            });
        let contest = self.contest.map(|Contest { by, unit, across, along, is_top }| LegendEntry {
            name: format!("{BY}{by}"),
            role: if is_top { LegendRole::Search } else { LegendRole::Ranking },
            unit: Some(unit),
            along: along.join(BETWEEN),
            across: across.join(BETWEEN),
            ..LegendEntry::default()
        });
        let mut writer = csv::Writer::from_writer(out);
        axes.chain(columns).chain(contest).try_for_each(|entry| writer.serialize(entry))?;
        writer.flush()
    }

    /// `None` if the file is no legend.
    pub fn read(file: impl Read) -> Option<Self> {
        let mut legend = Self { axes: Vec::new(), columns: Vec::new(), contest: None };
        for entry in csv::Reader::from_reader(file).into_deserialize() {
            let LegendEntry { name, role, subject, part, kind, unit, along, across } = entry.ok()?;
            match role {
                LegendRole::Axis => legend.axes.push(name),
                LegendRole::Result => {
                    let along = (along != EVERY_AXIS).then(|| axes_in(&along));
                    legend.columns.push(ColumnMeaning {
                        name,
                        subject,
                        part: part?,
                        kind: kind?,
                        unit: unit?,
                        along,
                    });
                }
                LegendRole::Ranking | LegendRole::Search => {
                    let (by, is_top) = (name.strip_prefix(BY)?.into(), matches!(role, LegendRole::Search));
                    legend.contest = Some(Contest {
                        by,
                        unit: unit?,
                        across: axes_in(&across),
                        along: axes_in(&along),
                        is_top,
                    });
                }
            }
        }
        Some(legend)
    }
}
