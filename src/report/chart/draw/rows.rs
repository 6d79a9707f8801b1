//! The named rows of bars and of heatmaps: how tall each is, and where its name goes.

use super::font::LABEL;
use super::labels::fitted;
use super::ruler::Ruler;

const LINE_HEIGHT: f64 = 14.0;
/// The least height of a row whose label takes two lines.
const TWO_LINES: f64 = 31.0;
/// The room between the labels and the data.
const GAP: f64 = 8.0;

/// Rows of one height. In a plot, row `n` reaches from `n` down to `n + 1`.
pub(super) struct Rows<'a> {
    labels: Vec<&'a str>,
    /// The width that a label may take.
    room: f64,
    /// The height of each, in pixels.
    pub pitch: f64,
}

impl<'a> Rows<'a> {
    /// Rows that are `pitch` pixels tall, or taller if their labels need that in a panel so wide.
    pub fn new(labels: Vec<&'a str>, pitch: f64, width: f64) -> Self {
        let widest = widest_label(&labels);
        let room = widest.min(room_for_labels(width));
        Self { labels, room, pitch: if widest > room { pitch.max(TWO_LINES) } else { pitch } }
    }

    pub fn height(&self) -> f64 {
        self.pitch * self.labels.len() as f64
    }

    /// The width of the labels, left of the data.
    pub fn indent(&self) -> f64 {
        self.room + GAP
    }

    /// The rows as a coordinate, with a tick for each line of each label.
    pub fn ruler(&self) -> Ruler {
        let mut ticks = Vec::new();
        for (row, lines) in fitted(LABEL, &self.labels, self.room, 2).into_iter().enumerate() {
            let middle = (lines.len() - 1) as f64 / 2.0;
            let place = |line: usize| row as f64 + 0.5 + (line as f64 - middle) * LINE_HEIGHT / self.pitch;
            ticks.extend(lines.into_iter().enumerate().map(|(line, text)| (place(line), text)));
        }
        Ruler { range: self.labels.len() as f64..0.0, ticks }
    }
}

/// The most that the labels of rows may take of a panel so wide.
pub(super) fn room_for_labels(width: f64) -> f64 {
    width * 0.45
}

pub(super) fn widest_label(labels: &[&str]) -> f64 {
    labels.iter().map(|label| LABEL.width(label) + 3.0).fold(0.0, f64::max)
}
