//! Stat weights: the gain in the compared column for one more point of a stat.

use super::measure::Meter;
use super::remarks::Remarks;
use super::run::each_point;
use super::{Estimate, Method, Point, UNOBSERVED};
use crate::error::Result;
use crate::rules::StatId;
use crate::scenario::Column;
use crate::value::{Type, Value};

/// A whole number of the halves, thirds, quarters and sixths that games cut stats into.
const WIDE_SPAN: usize = 12;
/// How far a curve is followed to see whether it climbs in steps, and so the widest default span.
const WIDEST_SPAN: usize = 60;

pub(crate) struct Weights {
    pub stat: StatId,
    pub span: f64,
    /// For each point: the span that its bounds allowed, and the gain for one point of the stat.
    pub gains: Vec<(f64, Estimate)>,
}

pub(super) fn measure(meter: &Meter<'_>, points: &[Point]) -> Result<(Vec<Weights>, Remarks)> {
    let (scenario, mut all, mut remarks) = (meter.scenario, Vec::new(), Remarks::default());
    let Some(compare) = &scenario.questions.compare else { return Ok((all, remarks)) };
    for &(stat, span) in &compare.weights {
        let span = span.unwrap_or_else(|| default_span(meter, stat, &compare.by));
        let (gains, more) = each_point(points.len(), |index| {
            let Some((from, to)) = nudged(meter, index, stat, span)? else {
                return Ok(((0.0, Estimate::MISSING), Remarks::default()));
            };
            let (_, point, remarks) = meter.measure(index, Some((stat, to)))?;
            let [before, after] =
                [&points[index], &point].map(|point| point.read(&scenario.rules, &compare.by));
            let span = crate::number::significant(to.float() - from, 12);
            Ok(((span.abs(), after.minus(before).map(|gain| gain / span)), remarks))
        })?;
        all.push(Weights { stat, span, gains });
        remarks = remarks.and(more);
    }
    Ok((all, remarks))
}

/// The stat's value at a point, and that `span` higher. If some input's bounds forbid that, `span` lower;
/// and failing both, as far as its own bounds go.
fn nudged(meter: &Meter<'_>, index: usize, stat: StatId, span: f64) -> Result<Option<(f64, Value)>> {
    let (grid, rules) = (&meter.scenario.grid, &meter.scenario.rules);
    let from = grid.values(rules, index, None)?[stat].float();
    let ends =
        grid.stats.list[stat].bounds.into_iter().flat_map(|bounds| [bounds.high.float(), bounds.low.float()]);
    let allowed =
        [from + span, from - span].into_iter().chain(ends).filter(|&to| to != from).find_map(|to| {
            let to = grid.stats.list[stat].admit(Value::Float(to)).ok()?;
            grid.values(rules, index, Some((stat, to))).is_ok().then_some(to)
        });
    Ok(allowed.map(|to| (from, to)))
}

/// The narrowest span that evens out the exact curve's steps, at the first, the middle and the last point.
fn default_span(meter: &Meter<'_>, stat: StatId, by: &Column) -> f64 {
    let scenario = meter.scenario;
    if scenario.grid.stats.list[stat].ty == Type::Float {
        return 1.0;
    } else if meter.method == Method::Sample {
        return WIDE_SPAN as f64;
    }
    let exact = Meter { method: Method::Exact, progress: UNOBSERVED, ..*meter };
    let span_at = |index: usize| -> Option<usize> {
        let start = scenario.grid.values(&scenario.rules, index, None).ok()?[stat].int();
        let value_at = |offset: i64| {
            let value = scenario.grid.stats.list[stat].admit(Value::Int(start.checked_add(offset)?)).ok()?;
            let (_, point, _) = exact.measure(index, Some((stat, value))).ok()?;
            Some(point.read(&scenario.rules, by).value).filter(|value| value.is_finite())
        };
        let ahead: Vec<f64> = (0..=WIDEST_SPAN as i64).map_while(value_at).collect();
        ahead.first()?;
        let mut curve: Vec<f64> =
            (1..=(WIDEST_SPAN + 1 - ahead.len()) as i64).map_while(|back| value_at(-back)).collect();
        curve.reverse();
        Some(span_for(&[curve, ahead].concat()))
    };
    let probes = [0, scenario.grid.len() / 2, scenario.grid.len() - 1];
    let spans = probes.map(|index| span_at(index).unwrap_or(WIDE_SPAN));
    (1..WIDEST_SPAN).find(|common| spans.iter().all(|span| common % span == 0)).unwrap_or(WIDEST_SPAN) as f64
}

/// 1 for a curve that is smooth, caps and all; the length of a regular stair; a wide span for an irregular one.
fn span_for(curve: &[f64]) -> usize {
    let noise = curve.iter().fold(0.0, |largest, value| value.abs().max(largest)) * 1e-9;
    let gains: Vec<f64> = curve.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let steps: Vec<usize> = (0..gains.len()).filter(|&at| gains[at].abs() > noise).collect();
    let gaps: Vec<usize> = steps.windows(2).map(|pair| pair[1] - pair[0]).collect();
    // Only sharp bends near the start count: far off, any curve of whole hits turns into a stair.
    let is_sharp =
        |pair: &&[f64]| (pair[1] - pair[0]).abs() > noise.max(pair[0].abs().max(pair[1].abs()) / 10.0);
    let bends = gains.windows(2).take(2 * WIDE_SPAN).filter(is_sharp).map(|pair| pair[1] - pair[0]);
    let zigzags = bends
        .map(f64::is_sign_positive)
        .collect::<Vec<_>>()
        .windows(2)
        .filter(|pair| pair[0] != pair[1])
        .count();
    match (&steps[..], &gaps[..]) {
        ([only], _) if *only > 0 => WIDEST_SPAN,
        (_, [gap, others @ ..]) if *gap > 1 && others.iter().all(|other| other == gap) => *gap,
        _ if gaps.iter().any(|&gap| gap > WIDE_SPAN) && gaps.iter().all(|&gap| gap > 1) => WIDEST_SPAN,
        _ if zigzags > 4 => WIDE_SPAN,
        _ => 1,
    }
}
