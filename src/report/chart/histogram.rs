//! Gathers an output's distribution at a few points.

use hitcurve_base::number::{DisplayUnit, rounded};
use hitcurve_rules::OutputId;
use hitcurve_rules::fight::{FightValue, Team};

use super::dimension::PointsToShow;
use super::{Chart, ChartStep, Mark, Panel, PlannedChart, ScaleKey};
use crate::analysis::point::distribution::{Bucket, bin_rows};
use crate::analysis::{Estimate, Results, wilson};
use crate::report::scope::Scope;
use crate::report::words::{capitalised, in_words, joined, place_in_words, shown};
use crate::scenario::{AxisId, ChartKind, Column, Nature, Quantity};

const MOST_BARS: usize = 80;
const MOST_PANELS: usize = 9;

/// How a histogram speaks of its output.
struct Wording {
    subject: String,
    x_title: String,
    /// What the bars count.
    trials: &'static str,
    /// The words after the share of trials that give 0.
    zeros: &'static str,
}

impl Wording {
    fn of(name: &str, in_fight: Option<FightValue>, is_party: bool) -> Self {
        let of_fights = |subject: &str, x_title: &str, zeros| Self {
            subject: subject.into(),
            x_title: x_title.into(),
            trials: "fights",
            zeros,
        };
        let name = in_words(name);
        match in_fight {
            None => Self {
                subject: format!("Distribution of {name}"),
                x_title: capitalised(&name),
                trials: "attacks",
                zeros: "are 0",
            },
            Some(FightValue::Strikes) if is_party => {
                of_fights("How many turns the attackers take in a fight", "Strikes", "have none")
            }
            Some(FightValue::HpLeft(team)) if is_party => of_fights(
                &format!("The {}s' hit points when the fight ends", team.name()),
                "Hit points left",
                "end with none",
            ),
            Some(FightValue::Standing(team)) => of_fights(
                &format!("How many {}s stand at the end", team.name()),
                "Fighters standing",
                "leave none",
            ),
            Some(FightValue::Cleared) => {
                of_fights("How many waves the attackers beat", "Waves cleared", "end in the first")
            }
            Some(FightValue::Strikes) => {
                of_fights("How many attacks the attacker makes in a fight", "Strikes", "have none")
            }
            Some(FightValue::Duration) => of_fights("How long a fight lasts", "Duration", "end at once"),
            Some(FightValue::Elapsed) => {
                of_fights("The time up to the attacker's next attack", "Elapsed", "take none")
            }
            Some(FightValue::HpLeft(Team::Attacker)) => {
                of_fights("The attacker's hit points when the fight ends", "Hit points left", "end with none")
            }
            Some(FightValue::HpLeft(Team::Defender)) => {
                of_fights("The defender's hit points when the fight ends", "Hit points left", "end with none")
            }
            Some(
                FightValue::Total(_) | FightValue::Outcome | FightValue::Slot(_) | FightValue::Summed(_),
            ) => of_fights(&format!("The attacker's {name} in a fight"), &capitalised(&name), "are 0"),
        }
    }
}

/// Plans a histogram; `None` unless `column` is of an output that is not always zero.
/// If `panels` is empty, the points to show are chosen for it.
pub(super) fn histogram<'a>(
    scope: &Scope<'a>,
    column: &'a Column,
    panels: &'a [AxisId],
) -> Option<PlannedChart<'a>> {
    PlannedChart::new(scope, &[], move |scope| chart(scope, column, panels))
}

fn chart(scope: &Scope<'_>, column: &Column, panels: &[AxisId]) -> Option<Chart> {
    let results = scope.results;
    let Quantity::Output(output, _) = column.quantity else { return None };
    let in_fight = results.scenario().first_edition().fight().and_then(|plan| plan.value_of(output));
    let wording = Wording::of(&column.name, in_fight, results.scenario().grid().parties.is_some());
    let mean = |point: usize| results.read(point, column).value;
    let PointsToShow { points, left_out } = PointsToShow::of(scope, panels, MOST_PANELS, &mean);
    let panels: Vec<Panel> = points.iter().map(|&point| panel(results, output, point, &wording)).collect();
    if panels.iter().all(|panel| panel.steps.is_empty()) {
        return None;
    }
    let has_zero = |&point: &usize| results.point(point).outputs[output].rows.iter().any(is_zero);
    let mut subtitle = wording.subject;
    if in_fight.is_none() || points.iter().any(has_zero) {
        subtitle += "; zero is stated, not drawn";
    }
    let mut chart =
        Chart::new(results, ChartKind::Histogram, &format!("{}-histogram", column.name), &subtitle, panels);
    chart.explain(results.method(), None, left_out.as_slice());
    Some(Chart { x_title: wording.x_title, is_numeric: true, ..chart })
}

fn is_zero(row: &Bucket) -> bool {
    row.value.bits() == 0
}

/// One point's panel. Zero is stated and not drawn, so that the misses do not flatten the rest.
fn panel(results: &Results<'_>, output: OutputId, point: usize, wording: &Wording) -> Panel {
    let grid = results.scenario().grid();
    let measured = results.point(point);
    let mut rows = measured.outputs[output].rows.to_vec();
    let is_binned = rows.len() > MOST_BARS || rows.iter().any(|row| row.value != row.up_to);
    let bin_width = is_binned.then(|| bin_rows(&mut rows, MOST_BARS));
    let zeros = match rows.iter().position(is_zero) {
        Some(zero) => {
            let share = share(&rows.remove(zero), measured.trials);
            format!("{} {}", shown(share, DisplayUnit::Percent), wording.zeros)
        }
        None => String::new(),
    };
    Panel {
        origin: point,
        title: capitalised(&joined([place_in_words(grid, &grid.varying(), point), zeros], ": ")),
        value_title: format!("Share of {}", wording.trials),
        scale: ScaleKey::Common,
        unit: DisplayUnit::Percent,
        nature: Nature::Plain,
        steps: rows.iter().map(|row| step(row, bin_width)).collect(),
        marks: vec![rows.iter().map(|row| Mark::of(share(row, measured.trials))).collect()],
        crossings: Vec::new(),
        baseline: None,
    }
}

fn share(row: &Bucket, trials: u64) -> Estimate {
    if row.exact.is_nan() {
        wilson((row.share * trials as f64).round() as u64, trials)
    } else {
        Estimate::exact(row.exact)
    }
}

fn step(row: &Bucket, bin_width: Option<f64>) -> ChartStep {
    let value = row.value.float();
    let up_to = row.up_to.float();
    let position = match bin_width {
        None => value,
        Some(width) if value > 0.0 => ((value / width).ceil() - 0.5) * width,
        Some(width) => ((value / width).floor() + 0.5) * width,
    };
    let label =
        if value == up_to { rounded(value) } else { format!("{} to {}", rounded(value), rounded(up_to)) };
    ChartStep { position, label }
}
