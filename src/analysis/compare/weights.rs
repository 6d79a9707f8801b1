//! Stat weights: the gain in the compared column for one more point of a stat, by finite differences.

use hitcurve_base::error::Result;
use hitcurve_base::number::significant;
use hitcurve_data::value::{Type, Value};
use hitcurve_rules::StatId;

use crate::analysis::formula::across;
use crate::analysis::point::measure::{Meter, Spared};
use crate::analysis::run::parallel::each_point;
use crate::analysis::run::warnings::RunWarnings;
use crate::analysis::{Estimate, Method, Point, UNOBSERVED};
use crate::scenario::{Column, Nudge, Scenario, Stage, Weighed};

/// A whole number of the halves, thirds, quarters and sixths that games cut stats into.
const WIDE_SPAN: usize = 12;
/// How far a curve is followed to see whether it climbs in steps, and so the widest default span.
const WIDEST_SPAN: usize = 60;

/// One stat's weight at every point.
pub(crate) struct Weights {
    pub stat: StatId,
    pub span: f64,
    /// One for each point.
    pub gains: Vec<Gain>,
}

/// A stat's weight at one point.
#[derive(Clone, Copy)]
pub(crate) struct Gain {
    /// How far the stat was moved, which the bounds at this point may have cut short.
    pub span: f64,
    /// The change in the compared column for one point of the stat.
    pub weight: Estimate,
}

/// Measures every point again for each weighed stat, with that stat moved by its span.
pub(crate) fn measure(meter: &Meter<'_>, points: &[Point]) -> Result<(Vec<Weights>, RunWarnings)> {
    let mut all = Vec::new();
    let mut warnings = RunWarnings::default();
    let meter = &Meter { spared: Spared { advice: true, ..meter.spared }, ..*meter };
    let Some(compare) = meter.scenario.compare() else { return Ok((all, warnings)) };
    for &Weighed { stat, span } in &compare.weights {
        let span = span.unwrap_or_else(|| default_span(meter, stat, &compare.by));
        let (gains, more) = if meter.scenario.dependencies([compare.by.id]).spanned.is_empty() {
            point_by_point(meter, points, &compare.by, stat, span)?
        } else {
            all_points_at_once(meter, points, &compare.by, stat, span)?
        };
        all.push(Weights { stat, span, gains });
        warnings = warnings.and(more);
    }
    Ok((all, warnings))
}

const NO_GAIN: Gain = Gain { span: 0.0, weight: Estimate::MISSING };

fn point_by_point(
    meter: &Meter<'_>,
    points: &[Point],
    by: &Column,
    stat: StatId,
    span: f64,
) -> Result<(Vec<Gain>, RunWarnings)> {
    let rules = meter.scenario.schema();
    each_point(points.len(), |index| {
        let from = meter.scenario.values_at(index, None)?[stat].float();
        let Some(nudge) = nudge(meter.scenario, index, stat, from, span) else {
            return Ok((NO_GAIN, RunWarnings::default()));
        };
        let nudged = meter.measure(index, Some(nudge))?;
        let span = significant(nudge.value.float() - from, 12);
        Ok((gain(points[index].read(rules, by), nudged.point.read(rules, by), span), nudged.warnings))
    })
}

/// Under an aggregate the stat must move alike at every point: `span` up, or else down.
fn all_points_at_once(
    meter: &Meter<'_>,
    points: &[Point],
    by: &Column,
    stat: StatId,
    span: f64,
) -> Result<(Vec<Gain>, RunWarnings)> {
    let scenario = meter.scenario;
    let moved_by = |span: f64| {
        let at = |index: usize| {
            let to = scenario.values_at(index, None).ok()?[stat].float() + span;
            let nudge = Nudge::to(stat, scenario.at(index).stats()[stat].admit(Value::Float(to)).ok()?);
            scenario.values_at(index, Some(nudge)).is_ok().then_some(nudge)
        };
        Some((span, (0..points.len()).map(at).collect::<Option<Vec<Nudge>>>()?))
    };
    let Some((span, nudges)) = moved_by(span).or_else(|| moved_by(-span)) else {
        return Ok((vec![NO_GAIN; points.len()], RunWarnings::default()));
    };
    let (mut nudged, warnings) = each_point(points.len(), |index| {
        meter.measure(index, Some(nudges[index])).map(|measured| (measured.point, measured.warnings))
    })?;
    let rules = scenario.schema();
    let stats = |index: usize| scenario.values_at(index, Some(nudges[index]));
    across::fill(scenario, Stage::AllPoints, &mut nudged, &stats, &|points, index, column| {
        points[index].read(rules, column)
    })?;
    let gains = points
        .iter()
        .zip(&nudged)
        .map(|(before, after)| gain(before.read(rules, by), after.read(rules, by), span));
    Ok((gains.collect(), warnings))
}

fn gain(before: Estimate, after: Estimate, span: f64) -> Gain {
    Gain { span: span.abs(), weight: after.minus(before).map(|gain| gain / span) }
}

/// The stat `span` higher than `from`. If some input's bounds forbid that, `span` lower; and failing both, as
/// far as its own bounds go.
fn nudge(scenario: &Scenario, index: usize, stat: StatId, from: f64, span: f64) -> Option<Nudge> {
    let nudged = &scenario.at(index).stats()[stat];
    let ends = nudged.bounds.into_iter().flat_map(|bounds| [bounds.high.float(), bounds.low.float()]);
    let candidates = [from + span, from - span].into_iter().chain(ends).filter(|&to| to != from);
    candidates
        .filter_map(|to| Some(Nudge::to(stat, nudged.admit(Value::Float(to)).ok()?)))
        .find(|&nudge| scenario.values_at(index, Some(nudge)).is_ok())
}

/// The narrowest span that evens out the exact curve's steps, at the first, the middle and the last point.
fn default_span(meter: &Meter<'_>, stat: StatId, by: &Column) -> f64 {
    let grid = meter.scenario.grid();
    if meter.scenario.editions().any(|edition| edition.stats()[stat].ty == Type::Float) {
        return 1.0;
    } else if meter.method == Method::Sample {
        return WIDE_SPAN as f64;
    }
    // An aggregate has the steps of what it is made from.
    let dependencies = meter.scenario.dependencies([by.id]);
    let measured = dependencies.measured.first().filter(|_| !dependencies.spanned.is_empty());
    let by = measured.map_or(by, |&column| &meter.scenario.columns()[column]);
    let exact = Meter { method: Method::Exact, progress: UNOBSERVED, ..*meter };
    let probes = [0, grid.len() / 2, grid.len() - 1];
    let spans =
        probes.map(|index| curve(&exact, index, stat, by).map_or(WIDE_SPAN, |curve| span_for(&curve)));
    let common = (1..WIDEST_SPAN).find(|common| spans.iter().all(|span| common % span == 0));
    common.unwrap_or(WIDEST_SPAN) as f64
}

/// The value of `by` at each value of the stat from this point's up, and down too if a bound cuts that short.
fn curve(meter: &Meter<'_>, index: usize, stat: StatId, by: &Column) -> Option<Vec<f64>> {
    let start = meter.scenario.values_at(index, None).ok()?[stat].int();
    let value_at = |offset: i64| {
        let value =
            meter.scenario.at(index).stats()[stat].admit(Value::Int(start.checked_add(offset)?)).ok()?;
        let measured = meter.measure(index, Some(Nudge::to(stat, value))).ok()?;
        Some(measured.point.read(meter.scenario.schema(), by).value).filter(|value| value.is_finite())
    };
    let ahead: Vec<f64> = (0..=WIDEST_SPAN as i64).map_while(value_at).collect();
    if ahead.is_empty() {
        return None;
    }
    let short_by = (WIDEST_SPAN + 1 - ahead.len()) as i64;
    let mut curve: Vec<f64> = (1..=short_by).map_while(|back| value_at(-back)).collect();
    curve.reverse();
    curve.extend(ahead);
    Some(curve)
}

/// The span for a curve: 1 if it is smooth, caps and all; the tread of a regular stair; a wide span for an irregular
/// one.
fn span_for(curve: &[f64]) -> usize {
    let noise = curve.iter().fold(0.0, |largest, value| value.abs().max(largest)) * 1e-9;
    let gains: Vec<f64> = curve.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let rises: Vec<usize> = (0..gains.len()).filter(|&at| gains[at].abs() > noise).collect();
    let treads: Vec<usize> = rises.windows(2).map(|pair| pair[1] - pair[0]).collect();

    let is_stair = !treads.is_empty() && treads.iter().all(|&tread| tread > 1);
    let is_regular_stair = is_stair && treads.iter().all(|&tread| tread == treads[0]);
    let has_one_late_rise = matches!(rises[..], [rise] if rise > 0);
    let has_rare_rises = is_stair && treads.iter().any(|&tread| tread > WIDE_SPAN);
    if is_regular_stair {
        treads[0]
    } else if has_one_late_rise || has_rare_rises {
        WIDEST_SPAN
    } else if zigzags(&gains, noise) > 4 {
        WIDE_SPAN
    } else {
        1
    }
}

/// How often a sharp bend of the curve goes the other way from the one before. Only those near the start
/// count: far off, any curve of whole hits turns into a stair.
fn zigzags(gains: &[f64], noise: f64) -> usize {
    let is_sharp =
        |pair: &&[f64]| (pair[1] - pair[0]).abs() > noise.max(pair[0].abs().max(pair[1].abs()) / 10.0);
    let sharp = gains.windows(2).take(2 * WIDE_SPAN).filter(is_sharp);
    let bends_up: Vec<bool> = sharp.map(|pair| pair[1] > pair[0]).collect();
    bends_up.windows(2).filter(|pair| pair[0] != pair[1]).count()
}
