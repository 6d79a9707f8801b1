//! Colours that readers with any common colour blindness can tell apart.

use hitcurve_rules::OutcomeId;
use hitcurve_rules::fight::FightOutcome;

pub(super) type Colour = [u8; 3];

pub(super) const WHITE: Colour = [255, 255, 255];
pub(super) const BASELINE: Colour = [0xe6, 0x9f, 0x00];

/// Okabe and Ito's palette less its yellow, then five from Paul Tol's muted scheme.
const DISTINCT: [Colour; 12] = [
    [0x00, 0x72, 0xb2],
    [0xd5, 0x5e, 0x00],
    [0x00, 0x9e, 0x73],
    [0xe6, 0x9f, 0x00],
    [0xcc, 0x79, 0xa7],
    [0x56, 0xb4, 0xe9],
    [0x33, 0x33, 0x33],
    [0x88, 0x22, 0x55],
    [0x99, 0x99, 0x33],
    [0x33, 0x22, 0x88],
    [0x44, 0xaa, 0x99],
    [0xaa, 0x44, 0x99],
];

/// Viridis, by Smith and van der Walt, at every eighth of its length.
const VIRIDIS: [Colour; 9] = [
    [68, 1, 84],
    [71, 45, 123],
    [59, 82, 139],
    [44, 114, 142],
    [33, 145, 140],
    [40, 174, 128],
    [94, 201, 98],
    [173, 220, 48],
    [253, 231, 37],
];

/// The diverging colour map: from a loss, through no change, to a gain.
const DIVERGING: [Colour; 5] =
    [[0x9c, 0x3d, 0x00], [0xf0, 0x9a, 0x4f], [0xfa, 0xfa, 0xfa], [0x62, 0xaa, 0xd8], [0x00, 0x4c, 0x80]];

/// The diverging colour map of the dark page, where no change is dark like the paper.
const DIVERGING_IN_THE_DARK: [Colour; 5] =
    [[0xff, 0xb0, 0x70], [0xa8, 0x52, 0x14], [0x24, 0x2b, 0x33], [0x1a, 0x6c, 0xa4], [0x8c, 0xd0, 0xff]];

/// How a series is told from the others.
#[derive(Clone, Copy)]
pub(super) struct Stroke {
    pub colour: Colour,
    /// Past seven series, colour alone does not tell lines apart.
    pub dashed: bool,
}

impl Stroke {
    pub fn distinct(index: usize) -> Self {
        Self { colour: DISTINCT[index % DISTINCT.len()], dashed: index >= 7 }
    }

    /// Rules list the attacker's worst outcome first, so that one gets the warning colour.
    pub fn of_outcome(outcome: OutcomeId) -> Self {
        let index = usize::from(outcome);
        Self::distinct(if index < 2 { 1 - index } else { index })
    }

    /// A fight outcome's stroke, which is the same in every chart, whichever others happen.
    pub fn of_fight_outcome(outcome: FightOutcome) -> Self {
        Self::distinct(outcome as usize)
    }

    pub fn solid(colour: Colour) -> Self {
        Self { colour, dashed: false }
    }
}

pub(super) fn blend(from: Colour, to: Colour, part: f64) -> Colour {
    std::array::from_fn(|channel| {
        (f64::from(from[channel]) * (1.0 - part) + f64::from(to[channel]) * part).round() as u8
    })
}

/// The colour of the sequential map at `level`, from 0 to 1.
pub(super) fn sequential(level: f64) -> Colour {
    along(&VIRIDIS, level)
}

/// The colour of the diverging map at `level`, from 0 to 1. A half is no change.
pub(super) fn diverging(level: f64) -> Colour {
    along(&DIVERGING, level)
}

pub(super) fn diverging_in_the_dark(level: f64) -> Colour {
    along(&DIVERGING_IN_THE_DARK, level)
}

/// Interpolates linearly between evenly spaced `stops`.
fn along(stops: &[Colour], level: f64) -> Colour {
    let position = level.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let lower = (position as usize).min(stops.len() - 2);
    blend(stops[lower], stops[lower + 1], position - lower as f64)
}
