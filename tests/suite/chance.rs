//! How far two measures of one thing may lie apart by chance. Each bound fails in under one case in 10^8.

/// The bounds below fail with a chance of at most 3·e^-SURPRISE for each sample.
const SURPRISE: f64 = 21.0;
/// Allows for sums of floats, and for a report's 12 digits.
const ROUNDING: f64 = 1e-9;

/// What a measure rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    Exact,
    Trials(f64),
}

impl Basis {
    /// How far a sampled `share` may lie from the truth, by the empirical Bernstein bound of Audibert,
    /// Munos and Szepesvári.
    fn share_reach(self, share: f64) -> f64 {
        let Self::Trials(trials) = self else { return 0.0 };
        (2.0 * variance(share) * SURPRISE / trials).sqrt() + 3.0 * SURPRISE / trials
    }

    /// How far a cumulative distribution may lie from the truth anywhere, by Dvoretzky, Kiefer and Wolfowitz.
    fn cumulative_reach(self) -> f64 {
        let Self::Trials(trials) = self else { return 0.0 };
        (SURPRISE / 2.0 / trials).sqrt()
    }
}

fn variance(share: f64) -> f64 {
    (share * (1.0 - share)).abs()
}

pub fn shares_agree((found, of_found): (f64, Basis), (expected, of_expected): (f64, Basis)) -> bool {
    let reach = match (of_found, of_expected) {
        (Basis::Trials(_), Basis::Exact) if expected == 0.0 => 0.0,
        // Bernstein's inequality is tighter, given the true chance.
        (Basis::Trials(trials), Basis::Exact) => {
            (2.0 * variance(expected) * SURPRISE / trials).sqrt() + 2.0 / 3.0 * SURPRISE / trials
        }
        _ => of_found.share_reach(found) + of_expected.share_reach(expected),
    };
    (found - expected).abs() <= reach + ROUNDING
}

/// The widest gap between two cumulative distributions. Times the width of the values' range, it
/// bounds the gap between their means too.
pub fn cumulative_gap(a: Basis, b: Basis) -> f64 {
    a.cumulative_reach() + b.cumulative_reach() + ROUNDING
}
