//! Stat weights: the gain in the compared column for one more point of a stat.

use super::measure::{Meter, Remarks};
use super::run::each_point;
use super::{Estimate, Method, Point};
use crate::error::Result;
use crate::scenario::Column;
use crate::value::{Type, Value};

/// A whole number of the halves, thirds, quarters and sixths that games cut stats into.
const WIDE_SPAN: usize = 12;
/// For a stat that `WIDE_SPAN` barely moves, such as one that is divided by 10 or 20.
const WIDEST_SPAN: usize = 60;

pub(crate) struct Weights {
    pub stat: usize,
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
            Ok(((span, after.minus(before).map(|gain| gain / span)), remarks))
        })?;
        all.push(Weights { stat, span, gains });
        remarks = remarks.and(more);
    }
    Ok((all, remarks))
}

/// The stat's value at a point, and that `span` higher; or as far as its bounds go, downward if they must.
fn nudged(meter: &Meter<'_>, index: usize, stat: usize, span: f64) -> Result<Option<(f64, Value)>> {
    let grid = &meter.scenario.grid;
    let (from, stat) =
        (grid.values(&meter.scenario.rules, index, None)?[stat].float(), &grid.stats.list[stat]);
    let bounded =
        |to: f64| stat.bounds.map_or(to, |bounds| to.clamp(bounds.low.float(), bounds.high.float()));
    let to = [from + span, from - span].map(bounded).into_iter().find(|&to| to != from);
    to.map(|to| Ok((from, stat.admit(Value::Float(to))?))).transpose()
}

/// 1 where the exact curve is smooth. Where it climbs in steps or cannot be solved, a wide span.
fn default_span(meter: &Meter<'_>, stat: usize, by: &Column) -> f64 {
    let scenario = meter.scenario;
    if scenario.grid.stats.list[stat].ty == Type::Float {
        return 1.0;
    } else if meter.method == Method::Sample {
        return WIDE_SPAN as f64;
    }
    let exact = Meter { method: Method::Exact, progress: &|_| (), ..*meter };
    let span_at = |index: usize| -> Option<usize> {
        let start = scenario.grid.values(&scenario.rules, index, None).ok()?[stat].int();
        let value_at = |step: usize| {
            let value =
                scenario.grid.stats.list[stat].admit(Value::Int(start.checked_add(step as i64)?)).ok()?;
            let (_, point, _) = exact.measure(index, Some((stat, value))).ok()?;
            Some(point.read(&scenario.rules, by).value).filter(|value| value.is_finite())
        };
        let curve: Vec<f64> = (0..=2 * WIDE_SPAN).map_while(value_at).collect();
        let noise = curve.first()?.abs() * 1e-9;
        let gains: Vec<f64> = curve.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let bends = || gains.windows(2).map(|pair| pair[1] - pair[0]);
        let is_stepped =
            bends().filter(|&bend| bend > noise).count().min(bends().filter(|&bend| bend < -noise).count())
                > 0;
        Some(match gains.iter().filter(|gain| gain.abs() > noise).count() {
            1..=2 if is_stepped => WIDEST_SPAN,
            _ if is_stepped => WIDE_SPAN,
            _ => 1,
        })
    };
    let probes = [0, scenario.grid.len() / 2, scenario.grid.len() - 1];
    probes.into_iter().map(|index| span_at(index).unwrap_or(WIDE_SPAN)).fold(1, usize::max) as f64
}
