//! Attacks to kill at a point: from the exact damage if there is any, and else from the sample.

use hitcurve_sampler::{Bin, Histogram};
use hitcurve_solver::{Accuracy, Bracket, KillFigures, NoAnswer, attacks_to_kill, mean_attacks_to_kill};

use super::measure::{Answers, Spared};
use crate::analysis::Estimate;
use crate::analysis::statistics::{dkw_reach, far_dkw_reach};
use crate::scenario::Kill;

/// Damage with more values than this is put on a grid. Fractions seldom add up alike, so they get less room.
const MOST_WHOLE_VALUES: usize = 2048;
const MOST_FRACTIONS: usize = 64;
/// The grid has at least so many steps to the hit points, and to a typical blow.
const STEPS_TO_A_KILL: f64 = 2048.0;
const STEPS_TO_A_BLOW: f64 = 32.0;
/// The steps to a blow in a fight too long for `STEPS_TO_A_KILL`. It is not followed blow by blow, so they cost little.
const STEPS_TO_A_BLOW_OF_MANY: f64 = 512.0;

/// The attacks that a kill takes, or why that is not known.
pub(super) type KillAnswer = Result<KillFigures<Estimate>, NoAnswer>;

/// The attacks that it takes to deal `hp`, where each is independent of those before.
pub(crate) fn attacks(
    kill: &Kill,
    hp: f64,
    Answers { program, solution, tally }: &Answers<'_>,
    spared: Spared,
) -> KillAnswer {
    let output = usize::from(kill.output);
    if let Some(values) = solution.yields.get(output).and_then(|exact| exact.values.as_ref()) {
        let damage: Vec<(f64, f64)> =
            values.iter().map(|&(value, probability)| (value.float(), probability)).collect();
        if let Some(mean) = spared.kill_spread.then(|| mean_attacks_to_kill(&damage, hp)).flatten() {
            let unread = KillFigures::constant(Estimate::MISSING, Estimate::MISSING, kill.within.len());
            return Ok(KillFigures { mean: Estimate::exact(mean), ..unread });
        }
        return Ok(attacks_to_kill(&damage, hp, &kill.within, Accuracy::Exact)?.map(estimate));
    }
    let tally = tally.as_ref().ok_or(NoAnswer::NoExactDamage)?;
    sampled(&tally.yields[output], tally.trials, program.yields[output].high.float(), hp, &kill.within)
}

fn estimate(Bracket { value, low, high }: Bracket) -> Estimate {
    Estimate { value, low, high }
}

/// Attacks to kill from sampled damage. The bounds come from the weakest and the strongest damage that the sample's DKW
/// band allows; `ceiling` is the most that an attack could deal.
fn sampled(
    Histogram { bins, .. }: &Histogram,
    trials: u64,
    ceiling: f64,
    hp: f64,
    within: &[u64],
) -> KillAnswer {
    let greatest = bins[bins.len() - 1].greatest.float();
    if greatest <= 0.0 && ceiling > 0.0 && hp > 0.0 {
        return Err(NoAnswer::NoSampledDamage);
    }
    let grain = grain(bins, hp).filter(|_| greatest > 0.0 && hp > 0.0);
    let on_grid = |round: fn(f64) -> f64, value: f64| grain.map_or(value, |grain| round(value / grain));
    let share = |bin: &Bin| bin.count as f64 / trials as f64;
    let hp = on_grid(f64::ceil, hp);
    let solve = |mut damage: Vec<(f64, f64)>| {
        damage.retain(|&(_, share)| share > 0.0);
        damage.sort_by(|a, b| a.0.total_cmp(&b.0));
        damage.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        attacks_to_kill(&damage, hp, within, Accuracy::Bounds).map(|attacks| attacks.map(estimate))
    };

    // A value is shared between its two neighbours on the grid, so that its mean stays the same.
    let likeliest = bins.iter().flat_map(|bin| {
        let lower = on_grid(f64::floor, bin.mean);
        let past = on_grid(|steps| steps, bin.mean);
        [(lower, share(bin) * (1.0 - (past - lower))), (lower + 1.0, share(bin) * (past - lower))]
    });
    let figures = solve(likeliest.collect())?;

    let weak = bins.iter().rev().map(|bin| (on_grid(f64::floor, bin.least.float()), share(bin)));
    let strong = bins.iter().map(|bin| (on_grid(f64::ceil, bin.greatest.float()), share(bin)));
    let worst = on_grid(f64::floor, bins[0].least.float()).min(0.0);
    let best = on_grid(f64::ceil, ceiling).min(hp.ceil()).max(on_grid(f64::ceil, greatest));
    let within_band = |reach: f64| {
        let reach = reach.min(1.0);
        let mut estimates = figures.clone();
        for damage in [moved(weak.clone(), reach, worst), moved(strong.clone(), reach, best)] {
            let bound = solve(damage).unwrap_or_else(|_| {
                KillFigures::constant(Estimate::MISSING, Estimate::MISSING, within.len())
            });
            estimates = estimates.zip(&bound, |so_far, end| {
                Estimate::spanning(so_far.value, [so_far.low, so_far.high, end.low, end.high])
            });
        }
        estimates
    };
    let mut estimates = within_band(dkw_reach(trials));
    if estimates.median.has_closed_side() || estimates.p95.has_closed_side() {
        let far = within_band(far_dkw_reach(trials));
        estimates.median = estimates.median.opened_to(far.median);
        estimates.p95 = estimates.p95.opened_to(far.p95);
    }
    Ok(estimates)
}

/// The grid's step, if one is needed. A power of two keeps small whole numbers on the grid.
fn grain(bins: &[Bin], hp: f64) -> Option<f64> {
    let are_whole = bins.iter().all(|bin| bin.mean.fract() == 0.0);
    let blows = bins.iter().filter(|bin| bin.mean > 0.0);
    let typical = blows.clone().map(|bin| bin.mean.min(hp) * bin.count as f64).sum::<f64>()
        / blows.map(|bin| bin.count as f64).sum::<f64>();
    let is_long = hp / STEPS_TO_A_KILL > typical / STEPS_TO_A_BLOW;
    let most = if is_long { typical / STEPS_TO_A_BLOW_OF_MANY } else { hp / STEPS_TO_A_KILL };
    let most = most.max(f64::MIN_POSITIVE);
    (bins.len() > if are_whole { MOST_WHOLE_VALUES } else { MOST_FRACTIONS })
        .then(|| libm::exp2(libm::log2(most).floor()))
}

/// Moves the first `reach` of the probability to the value `to`.
fn moved(damage: impl Iterator<Item = (f64, f64)>, reach: f64, to: f64) -> Vec<(f64, f64)> {
    let mut left = reach;
    let rest = damage.map(|(value, share)| {
        let taken = share.min(left);
        left -= taken;
        (value, share - taken)
    });
    rest.chain([(to, reach)]).collect()
}
