//! Chooses what to show where not all fits: an even spread of numbers, and of names those that matter.

use hitcurve_rules::fight::FightOutcome;
use indexmap::{IndexMap, IndexSet};

use super::scope::Scope;
use crate::analysis::compare::is_leading;
use crate::scenario::{AxisId, Quantity};

/// A fight that goes one way in all but this share is foregone.
const FOREGONE: f64 = 0.01;

/// The value that is shown at a point.
pub(crate) type ShownValue<'a> = &'a dyn Fn(usize) -> f64;

/// At most `most` of `items`, evenly spread, the first and the last among them.
pub(crate) fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most || most < 2 {
        return items.iter().copied().take(most).collect();
    }
    let stride = (items.len() - 1).div_ceil(most - 1);
    items[..items.len() - 1].iter().step_by(stride).chain(items.last()).copied().collect()
}

/// At most `most` of the scope's [`steps`](Scope::steps) on `axes`.
pub(crate) fn steps_to_show(
    scope: &Scope<'_>,
    axes: &[AxisId],
    most: usize,
    measure: ShownValue<'_>,
) -> Vec<usize> {
    let all = scope.steps(axes);
    if all.len() <= most {
        return all;
    }
    // Each group is thinned by itself, so that what is left can still be compared like with like.
    let groups = AxisGroup::all(scope, axes);
    let mut offsets = vec![0];
    for (group, count) in groups.iter().zip(share_out(&groups, most)) {
        let chosen = group.choose(scope, count, measure);
        offsets = chosen.iter().flat_map(|own| offsets.iter().map(move |offset| own + offset)).collect();
    }
    let present: IndexSet<usize> = all.iter().copied().collect();
    offsets.retain(|offset| present.contains(offset));
    if offsets.is_empty() { thinned(&all, most) } else { offsets }
}

/// What [`steps_to_show`] went by to leave only `shown`, in words; `None` if it thinned nothing but numbers.
pub(crate) fn basis(scope: &Scope<'_>, axes: &[AxisId], shown: &[usize]) -> Option<&'static str> {
    let is_thinned = |group: &AxisGroup| {
        let kept: IndexSet<usize> = shown.iter().map(|&offset| scope.offset(&group.axes, offset)).collect();
        kept.len() < group.steps.len()
    };
    let thinned = AxisGroup::all(scope, axes).into_iter().filter(is_thinned);
    Some(match thinned.map(|group| group.kind).min()? {
        GroupKind::Contenders if scope.results.ranking().is_some() => {
            "the baseline, the best and the largest movers"
        }
        GroupKind::Contenders => "the baseline, the largest movers and the extremes",
        GroupKind::Names if scope.has_changes() => "the largest movers and the extremes",
        GroupKind::Names if scope.points().iter().any(|&point| closeness(scope, point) > 0.0) => {
            "the closest fights and the extremes"
        }
        GroupKind::Names => "the highest and the lowest",
        GroupKind::Numbers => return None,
    })
}

/// The lesser of the chances to win and not to; 0 for a foregone fight, or for none.
fn closeness(scope: &Scope<'_>, point: usize) -> f64 {
    let scenario = scope.results.scenario();
    if !scenario.is_fight() {
        return 0.0;
    }
    let win =
        scope.results.point(point).best(scenario.schema(), Quantity::FightOutcome(FightOutcome::Win)).value;
    let lesser = win.min(1.0 - win);
    if lesser > FOREGONE { lesser } else { 0.0 }
}

/// Axes that are thinned as one.
struct AxisGroup {
    kind: GroupKind,
    axes: Vec<AxisId>,
    steps: Vec<usize>,
}

/// What the steps of an [`AxisGroup`] are, which decides how they are thinned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GroupKind {
    Contenders,
    Names,
    Numbers,
}

impl AxisGroup {
    fn all(scope: &Scope<'_>, axes: &[AxisId]) -> Vec<Self> {
        let compared = scope.compared();
        let mut groups: Vec<(GroupKind, Vec<AxisId>)> = Vec::new();
        for &axis in axes {
            let kind = match scope.grid().axes[axis].is_numeric() {
                _ if compared.contains(&axis) => GroupKind::Contenders,
                true => GroupKind::Numbers,
                false => GroupKind::Names,
            };
            match groups.iter_mut().find(|(other, _)| *other == kind && kind != GroupKind::Numbers) {
                Some((_, axes)) => axes.push(axis),
                None => groups.push((kind, vec![axis])),
            }
        }
        groups.into_iter().map(|(kind, axes)| Self { kind, steps: scope.steps(&axes), axes }).collect()
    }

    /// At most `most` of the group's steps: an even spread of numbers, and else those that matter most.
    fn choose(&self, scope: &Scope<'_>, most: usize, measure: ShownValue<'_>) -> Vec<usize> {
        if self.kind == GroupKind::Numbers || self.steps.len() <= most {
            return thinned(&self.steps, most);
        }
        let records = StepRecords::of(scope, self, measure);
        let best = records.by(|record| -record.rank.value());
        let extremes =
            in_turn(records.by(|record| record.shown.value()), records.by(|record| -record.shown.value()));
        let movers = in_turn(records.by(|record| record.delta), records.by(|record| record.moved));
        let mut chosen = IndexSet::new();
        let mut take = |offsets: &[usize], count: usize| {
            let full = most.min(chosen.len() + count);
            for &offset in offsets {
                if chosen.len() < full {
                    chosen.insert(offset);
                }
            }
        };
        if self.kind == GroupKind::Contenders {
            let mut leaders: Vec<usize> =
                best.iter().copied().filter(|step| records.0[step].lead > 0.0).collect();
            leaders.sort_by(|a, b| records.0[b].lead.total_cmp(&records.0[a].lead));
            take(&leaders, 1);
            take(&[0], usize::from(self.steps.contains(&0)));
            take(&leaders, most);
            take(&movers, most.div_ceil(4));
            take(&best, most);
        } else if scope.has_changes() {
            take(&movers, most - most / 4);
        } else {
            let mut closest = records.by(|record| record.closeness);
            closest.retain(|step| records.0[step].closeness > 0.0);
            take(&closest, most - most / 4);
        }
        take(&extremes, most);
        take(&self.steps, most);

        // A few of many contenders have no order worth keeping but their rank.
        let is_ranked = self.kind == GroupKind::Contenders && !scope.grid().axes[self.axes[0]].is_numeric();
        let first = if is_ranked { [&[0], &best[..]].concat() } else { Vec::new() };
        first.iter().chain(&self.steps).copied().filter(|step| chosen.swap_remove(step)).collect()
    }
}

/// How many steps each group keeps: as equal as may be, and at most `most` in all their combinations.
fn share_out(groups: &[AxisGroup], most: usize) -> Vec<usize> {
    let mut counts = vec![1; groups.len()];
    loop {
        let product: usize = counts.iter().product();
        let may_grow = |&at: &usize| {
            counts[at] < groups[at].steps.len() && product / counts[at] * (counts[at] + 1) <= most
        };
        match (0..groups.len()).filter(may_grow).min_by_key(|&at| (counts[at], groups[at].kind)) {
            Some(at) => counts[at] += 1,
            None => return counts,
        }
    }
}

/// The first of each, then the second of each, and so on.
fn in_turn(a: Vec<usize>, b: Vec<usize>) -> Vec<usize> {
    (0..a.len().max(b.len())).flat_map(|at| [a.get(at), b.get(at)]).flatten().copied().collect()
}

/// The record of each of a group's steps, by its offset.
struct StepRecords(IndexMap<usize, StepRecord>);

/// How one step fares over its points. What is unknown is NaN.
struct StepRecord {
    shown: Mean,
    rank: Mean,
    /// The points at which it ranks first; one that it shares counts in part.
    lead: f64,
    /// Its largest change from the baseline, in what is ranked by and in what is shown.
    delta: f64,
    moved: f64,
    /// Its [`closeness`], summed over its points.
    closeness: f64,
}

/// A running mean that skips NaN.
#[derive(Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.sum += value;
            self.count += 1.0;
        }
    }

    fn value(&self) -> f64 {
        self.sum / self.count
    }
}

impl StepRecords {
    fn of(scope: &Scope<'_>, group: &AxisGroup, measure: ShownValue<'_>) -> Self {
        let blank = || StepRecord {
            shown: Mean::default(),
            rank: Mean::default(),
            lead: 0.0,
            delta: f64::NAN,
            moved: f64::NAN,
            closeness: 0.0,
        };
        let mut records: IndexMap<usize, StepRecord> =
            group.steps.iter().map(|&step| (step, blank())).collect();
        let size = |change: f64| if change == 0.0 { f64::NAN } else { change.abs() };
        let compared = scope.compared();
        // A ranking that is the same at every step cannot tell them apart.
        let ranked_along = scope.results.scenario().compare().map(|compare| &compare.along);
        let ranking = scope.results.ranking();
        let ranking = ranking
            .filter(|_| group.axes.iter().any(|axis| ranked_along.is_some_and(|along| along.contains(axis))));
        let mut firsts: IndexMap<usize, Vec<usize>> = IndexMap::new();
        let is_barred = |point: usize| ranking.is_some_and(|ranking| ranking.standings[point].is_barred);
        for &point in
            scope.points().iter().filter(|&&point| group.kind != GroupKind::Contenders || !is_barred(point))
        {
            let step = scope.offset(&group.axes, point);
            let baseline = point - scope.offset(&compared, point);
            let record = &mut records[&step];
            let shown = measure(point);
            record.shown.add(shown);
            record.closeness += closeness(scope, point);
            if point != baseline {
                record.moved = record.moved.max(size(shown - measure(baseline)));
            }
            if let Some(standing) = ranking.map(|ranking| ranking.standings[point]) {
                record.rank.add(standing.rank.value);
                record.delta = record.delta.max(size(standing.delta.value));
                if is_leading(standing.rank.value) {
                    firsts.entry(baseline).or_default().push(step);
                }
            }
        }
        for tied in firsts.values() {
            tied.iter().for_each(|step| records[step].lead += 1.0 / tied.len() as f64);
        }
        Self(records)
    }

    /// The steps that have a `key`, the greatest first.
    fn by(&self, key: impl Fn(&StepRecord) -> f64) -> Vec<usize> {
        let keyed = self.0.iter().map(|(&step, record)| (step, key(record)));
        let mut keyed: Vec<(usize, f64)> = keyed.filter(|(_, key)| !key.is_nan()).collect();
        keyed.sort_by(|a, b| b.1.total_cmp(&a.1));
        keyed.into_iter().map(|(step, _)| step).collect()
    }
}
