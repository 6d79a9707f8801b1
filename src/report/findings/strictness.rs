//! Says why the words may call too close what the table calls better.

use hitcurve_base::number::counted;

use crate::analysis::Results;
use crate::analysis::compare::race::Lead;
use crate::analysis::compare::{Ranking, Verdict, is_leading};
use crate::scenario::Compare;

/// `None` unless the two tests differ somewhere on whether the best contender and the baseline are apart.
pub(super) fn sentence(results: &Results<'_>, compare: &Compare, ranking: &Ranking) -> Option<String> {
    let grid = results.scenario().grid();
    let contenders = grid.combinations(&compare.across);
    let disputes_at = |baseline: usize| {
        let is_first = |point: usize| is_leading(ranking.standings[point].rank.value);
        let is_disputed = |&point: &usize| {
            let standing = ranking.standings[point];
            matches!(standing.verdict, Some(Verdict::Better | Verdict::Worse))
                && (is_first(point) || is_first(baseline))
                && !standing.delta.is_clear_of_zero(ranking.noise_factor)
        };
        contenders.iter().map(|offset| baseline + offset).filter(is_disputed).count()
    };
    let mut disputes = 0;
    for race in &ranking.races {
        let close = race.spans.iter().filter(|span| span.lead == Lead::TooClose);
        for &step in close.flat_map(|span| &span.steps) {
            disputes += disputes_at(ranking.x.map_or(race.origin, |x| grid.axes[x].moved(race.origin, step)));
        }
    }
    (disputes > 0).then(|| {
        format!(
            "\"Too close to call\" is by a stricter test than the table's, which calls {} clear at 95%: a lead must stand clear of \
             the noise in all comparisons at once. More trials would tell.",
            counted(disputes, "such difference")
        )
    })
}
