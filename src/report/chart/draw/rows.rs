//! The named rows of bars and of heatmaps: how tall each is, and where its name goes.

use super::canvas::TextAnchor;
use super::font::LABEL;
use super::labels::fitted;
use super::plot::Plot;
use super::ruler::Ruler;
use super::surface::{Drawn, Surface};

const LINE_HEIGHT: f64 = 14.0;
/// The room between the labels and the data.
const GAP: f64 = 8.0;
/// In a panel that is narrower, labels that would be cut go above their rows.
const ROOMY: f64 = 480.0;

/// Rows of one height. In a plot, row `n` reaches from `n` down to `n + 1`.
pub(super) struct Rows {
    /// The lines of each label.
    labels: Vec<Vec<String>>,
    /// The width of the labels, left of the data.
    pub indent: f64,
    /// The height of the labels, if they are above the marks.
    headroom: f64,
    /// The height of each row, in pixels.
    pub pitch: f64,
}

impl Rows {
    /// Rows whose marks are `pitch` pixels tall. They are taller if their labels need that in a panel so wide.
    pub fn new(names: &[&str], pitch: f64, width: f64) -> Self {
        let height = |labels: &[Vec<String>]| {
            LINE_HEIGHT * labels.iter().map(Vec::len).fold(0, usize::max) as f64 + 3.0
        };
        let room = widest_label(names).min(room_for_labels(width));
        let beside = fitted(LABEL, names, room, if width < ROOMY { 2 } else { 3 });
        let is_cut = |(lines, name): (&Vec<String>, &&str)| {
            !name.contains('…') && lines.iter().any(|line| line.contains('…'))
        };
        if width < ROOMY && beside.iter().zip(names).any(is_cut) {
            let labels = fitted(LABEL, names, width, 4);
            let headroom = height(&labels);
            return Self { labels, indent: 0.0, headroom, pitch: pitch + headroom };
        }
        let is_wrapped = beside.iter().any(|lines| lines.len() > 1);
        let pitch = if is_wrapped { pitch.max(height(&beside)) } else { pitch };
        Self { labels: beside, indent: room + GAP, headroom: 0.0, pitch }
    }

    pub fn height(&self) -> f64 {
        self.pitch * self.labels.len() as f64
    }

    /// Where a row's marks start, and their middle.
    pub fn top(&self, row: usize) -> f64 {
        row as f64 + self.headroom / self.pitch
    }

    pub fn middle(&self, row: usize) -> f64 {
        self.top(row).midpoint(row as f64 + 1.0)
    }

    /// The rows as a coordinate, with a tick for each line of each label that stands beside its row.
    pub fn ruler(&self) -> Ruler {
        let mut ticks = Vec::new();
        for (row, lines) in self.labels.iter().enumerate().filter(|_| self.headroom == 0.0) {
            let middle = (lines.len() - 1) as f64 / 2.0;
            let place = |line: usize| self.middle(row) + (line as f64 - middle) * LINE_HEIGHT / self.pitch;
            ticks.extend(lines.iter().enumerate().map(|(line, text)| (place(line), text.clone())));
        }
        Ruler { range: self.labels.len() as f64..0.0, ticks }
    }

    /// Draws the labels that stand above their rows, which a mesh cannot.
    pub fn draw_labels_above<S: Surface>(&self, plot: &mut Plot<'_, S>) -> Drawn<S> {
        for (row, lines) in self.labels.iter().enumerate().filter(|_| self.headroom > 0.0) {
            for (from_last, line) in (0..lines.len()).rev().zip(lines) {
                let offset = (0.0, -LINE_HEIGHT * (from_last as f64 + 0.5));
                plot.label(line, (f64::NEG_INFINITY, self.top(row)), offset, LABEL, TextAnchor::Left)?;
            }
        }
        Ok(())
    }
}

/// The most that the labels of rows may take of a panel so wide.
pub(super) fn room_for_labels(width: f64) -> f64 {
    width * 0.45
}

pub(super) fn widest_label(labels: &[&str]) -> f64 {
    labels.iter().map(|label| LABEL.width(label) + 3.0).fold(0.0, f64::max)
}
