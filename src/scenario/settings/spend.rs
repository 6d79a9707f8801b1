//! A sweep with `spend`: each way to share out points among stats.

use hitcurve_base::error::{Error, ErrorKind, Result};
use hitcurve_base::number::{counted, grouped};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::{Formula, StatId};

use super::sweep::{Sweep, SweepSteps};
use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::{Axis, AxisId, AxisKind};
use crate::scenario::grid::combined::{Combined, SetSlots};
use crate::scenario::grid::splits::Splits;
use crate::scenario::grid::stat::{Stat, StatKind, Stats};
use crate::scenario::source::document::Item;
use crate::scenario::table::check_name;

pub(crate) const KEYS: [&str; 4] = ["name", "spend", "on", "step"];
const DEFAULT_NAME: &str = "points";

/// A budget of points, and the stats to share it among.
pub(crate) struct Spend {
    /// The stats that get points, each with where it is named.
    pub on: Vec<(StatId, Place)>,
    /// How many points make one unit.
    step: i64,
    /// How many units there are to share out.
    units: usize,
    /// The most units that each stat may get.
    caps: Vec<usize>,
}

pub(crate) fn read(item: &Item, stats: &mut Stats) -> Result<Sweep> {
    let spent = item.require("spend")?;
    let total = spent.count(1)?;
    let step = item.get("step").map_or(Ok(1), |step| step.count(1))?;
    if total % step != 0 {
        return Err(spent.place.error(format!("{total} points cannot be shared out in steps of {step}")));
    }
    let mut on: Vec<(StatId, Place)> = Vec::new();
    for named in item.list("on")? {
        let stat = stats.settable(named.text()?, &named.place)?;
        if let Some((_, earlier)) = on.iter().find(|&&(other, _)| other == stat) {
            return Err(named.place.error("this is listed twice").and_at(earlier, "first listed here"));
        }
        on.push((stat, named.place.clone()));
    }
    if on.is_empty() {
        let error = spent.place.error("there is nothing to spend these on");
        return Err(error.help("list stats, as in `on = [\"attacker.strength\", \"vars.luck\"]`"));
    }
    let name = item.get("name").map_or(Ok(DEFAULT_NAME), Item::text)?;
    let place = item.get("name").unwrap_or(spent).place.clone();
    let claimed = check_name(name).and_then(|()| stats.add(name, Type::Text, StatKind::ReadOnly, &place));
    claimed.map_err(|_| {
        place.error(format!("a sweep cannot go by the name `{name}`")).help("give it another `name`")
    })?;
    let units = usize::try_from(total / step).unwrap_or(usize::MAX);
    let spend = Spend { caps: vec![units; on.len()], on, step: step as i64, units };
    let steps = SweepSteps::Spend(spend);
    Ok(Sweep { name: name.into(), kind: AxisKind::Spend, place: spent.place.clone(), steps, take: None })
}

impl Spend {
    /// Keeps only the split with this label.
    pub fn pick(&mut self, label: &str, place: &Place) -> Result<()> {
        let units = |share: &str| {
            let points = share.trim().parse::<i64>().ok().filter(|points| points % self.step == 0)?;
            usize::try_from(points / self.step).ok().filter(|&units| units <= self.units)
        };
        let shares: Option<Vec<usize>> = label.split('+').map(units).collect();
        let fits =
            |shares: &Vec<usize>| shares.len() == self.on.len() && shares.iter().sum::<usize>() == self.units;
        self.caps = shares.filter(fits).ok_or_else(|| {
            let total = self.units as i64 * self.step;
            let example = format!("{total}{}", " + 0".repeat(self.on.len() - 1));
            place.error(format!("there is no split `{label}`")).help(format!("write one such as `{example}`"))
        })?;
        Ok(())
    }

    /// The splits that stay within the stats' upper bounds, as far as those are known. `fixed` gives the value of a
    /// stat that has the same one at every point.
    pub fn steps(&self, stats: &Stats, fixed: impl Fn(StatId) -> Option<Value>) -> Result<Combined> {
        let mut caps = self.caps.clone();
        for ((stat, place), cap) in self.on.iter().zip(&mut caps) {
            let Stat { name, ty, bounds, .. } = &stats[*stat];
            if !ty.is_number() {
                return Err(place.error(format!("`{name}` is not a number, so no points can be spent on it")));
            }
            if let Some((value, bounds)) = fixed(*stat).zip(*bounds) {
                let room = (bounds.high.float() - value.float()) / self.step as f64;
                *cap = (room as usize).min(*cap);
            }
        }
        let splits = Splits::new(caps, self.units)?;
        if splits.len() == 0 {
            return Err(Error::new("every split of these points takes a stat past its bounds"));
        }
        let slots =
            SetSlots::Stats { stats: self.on.iter().map(|&(stat, _)| stat).collect(), step: self.step };
        Ok(Combined { splits, slots, common: Vec::new() })
    }
}

/// Refuses a formula that reads a split's label, which is no value.
pub(crate) fn reject_labels(grid: &Grid, formulas: &[&Formula]) -> Result<()> {
    for axis in grid.axes.iter().filter(|axis| axis.kind == AxisKind::Spend) {
        let label = grid.stats.find(&axis.name);
        if let Some(formula) =
            formulas.iter().find(|one| label.is_some_and(|label| one.expr.stats().contains(&label)))
        {
            let error =
                formula.place.error(format!("a formula cannot read the split `{}` as a whole", axis.name));
            return Err(
                error.help("read the stats that it adds to; a var that starts at 0 holds just its share")
            );
        }
    }
    Ok(())
}

/// Drops the splits that break a bound at any point. Warns if some would have served at other points.
pub(super) fn drop_broken(grid: &mut Grid, spending: AxisId, place: &Place) -> Result<Option<Error>> {
    let is_other_spending =
        |axis: &Axis| axis.kind == AxisKind::Spend && axis.name != grid.axes[spending].name;
    let others: Vec<AxisId> =
        grid.axes.keys().filter(|&axis| grid.axes[axis].kind != AxisKind::Spend).collect();
    let mut offsets = grid.combinations(&others);
    offsets.retain(|&point| grid.stats.patched.holds_at(grid, point));
    let mut kept = Vec::new();
    let mut first_break = None;
    let mut partly_broken = 0;
    for (step, origin) in grid.combinations(&[spending]).into_iter().enumerate() {
        let mut breaks = 0;
        for offset in &offsets {
            let values = grid.values_without(origin + offset, None, is_other_spending);
            if let Some(error) = values.err().filter(|error| error.kind() == ErrorKind::Bounds) {
                first_break.get_or_insert((error, origin + offset));
                breaks += 1;
            }
        }
        kept.extend((breaks == 0).then_some(step));
        partly_broken += usize::from(breaks > 0 && breaks < offsets.len());
    }
    let Some((error, point)) = first_break else { return Ok(None) };
    if kept.is_empty() {
        let error = error.at(place).note(format!("at {}", grid.describe(point)));
        return Err(error.note("every other split breaks a bound somewhere too"));
    }
    let all = grouped(grid.axes[spending].len() as u64);
    grid.keep_steps(spending, &kept);
    Ok((partly_broken > 0).then(|| {
        let splits = counted(partly_broken, "split");
        place
            .error(format!("{splits} of {all} left out everywhere, for breaking a bound at only some points"))
            .help("with `top` under `[compare]`, only the sets that break one are left out")
    }))
}
