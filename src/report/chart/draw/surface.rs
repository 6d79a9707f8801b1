//! What a chart is drawn on: a plotters backend that also knows of groups and themes.

use plotters::drawing::DrawingAreaErrorKind;
use plotters_backend::DrawingBackend;

use super::paint::Paint;

/// plotters has whole coordinates, which would make curves wobble. So a surface has this many units to a pixel.
pub(super) const UNITS: f64 = 4.0;

/// The result of drawing on a surface `S`.
pub(super) type Drawn<S, T = ()> = Result<T, DrawingAreaErrorKind<<S as DrawingBackend>::ErrorType>>;

/// Shapes that belong together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    /// The marks of one series, which its key in the legend hides.
    Series {
        index: usize,
        is_dashed: bool,
    },
    Key {
        index: usize,
        is_dashed: bool,
    },
    /// Faint lines from before a change.
    Ghost,
    /// Rectangles that tile an area, and must show no seams.
    Cells,
    /// What a page shows only when it saves the picture, which then reaches from `top` to `bottom` in pixels.
    FileOnly {
        top: f64,
        bottom: f64,
    },
}

/// A backend whose coordinates are in [`UNITS`].
pub(super) trait Surface: DrawingBackend {
    fn open(&mut self, group: Group);

    fn close(&mut self, group: Group);

    /// A style of plotters has only a colour. From now on, this paint's light colour stands for the paint.
    fn register(&mut self, paint: Paint);
}

impl Group {
    /// The lengths of a dash and of a gap in pixels, if its lines are dashed.
    pub fn dashes(self) -> Option<[f64; 2]> {
        match self {
            Self::Series { is_dashed, .. } | Self::Key { is_dashed, .. } => is_dashed.then_some([7.0, 4.0]),
            Self::Ghost => Some([3.5, 3.0]),
            Self::Cells | Self::FileOnly { .. } => None,
        }
    }
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

pub(super) fn pixels(units: i32) -> f64 {
    f64::from(units) / UNITS
}
