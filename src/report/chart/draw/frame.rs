//! Lays a picture out: a title, a legend above the data, a grid of panels, and a footer. plotters needs the size of
//! a picture before it draws, so nothing is drawn here.

use super::canvas::{Area, Pixel};
use super::font::{Font, LABEL};
use super::footer::{self, FOOTER};
use super::labels::{fitted, fitted_in_line};
use super::paint::Paint;
use super::rows::{room_for_labels, widest_label};
use super::{PanelKind, crossings};
use crate::report::chart::{Chart, NARROW, Panel};
use crate::scenario::ChartKind;

const MARGIN: f64 = 18.0;
const NARROW_MARGIN: f64 = 8.0;
const GAP: f64 = 26.0;
const TITLE: Font = Font { size: 18.0, paint: Paint::Ink, bold: true };
const SUBTITLE: Font = Font { size: 14.0, paint: Paint::Muted, bold: false };
const PANEL_TITLE: Font = Font { size: 13.0, paint: Paint::Ink, bold: true };
/// The width of a key's sample of its series, and the room between that and its name.
pub(super) const SWATCH: f64 = 20.0;
pub(super) const AFTER_SWATCH: f64 = 6.0;

/// Where a picture will be seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// By itself, with its title and its footer.
    File,
    /// On the page, which has those as text.
    Page,
}

/// A line of text that starts at a place.
pub(super) struct TextLine {
    pub text: String,
    pub start: Pixel,
    pub font: Font,
}

/// What a picture from the page needs once it is saved: the head above it, and the footer below it.
pub(super) struct Surround {
    pub lines: Vec<TextLine>,
    pub top: f64,
    pub bottom: f64,
}

/// Where each part of a picture goes. It is filled from the top down.
pub(super) struct Frame {
    pub width: f64,
    margin: f64,
    /// How far down it is filled.
    y: f64,
    /// The text above the data, and that below it.
    pub head: Vec<TextLine>,
    pub foot: Vec<TextLine>,
    /// The name of each series in the legend.
    pub keys: Vec<TextLine>,
    /// Each panel's title, and its area with the axes.
    pub panels: Vec<(Vec<TextLine>, Area)>,
    pub surround: Option<Surround>,
}

impl Frame {
    pub fn of(chart: &Chart, width: f64, setting: Setting) -> Self {
        let mut frame = Self::blank(width);
        if setting == Setting::File {
            frame.head = frame.titles(chart);
        } else {
            frame.y = 4.0;
        }
        if !chart.keys().is_empty() {
            frame.add_legend(chart);
        }
        frame.add_panels(chart);
        if setting == Setting::File {
            frame.foot = frame.footer(chart);
        } else if width > NARROW {
            frame.surround = Some(frame.surround(chart));
        }
        frame
    }

    fn blank(width: f64) -> Self {
        let margin = if width > NARROW { MARGIN } else { NARROW_MARGIN };
        let (head, foot, keys, panels) = Default::default();
        Self { width, margin, y: margin, head, foot, keys, panels, surround: None }
    }

    pub fn height(&self) -> f64 {
        self.y + 12.0
    }

    /// The width between the margins.
    fn room(&self) -> f64 {
        self.width - 2.0 * self.margin
    }

    fn paragraph(&mut self, text: &str, font: Font, most_lines: usize) -> Vec<TextLine> {
        let texts = font.wrap_anywhere(text, self.room(), most_lines);
        let line = |text: String| {
            let start = (self.margin, self.y + font.size * 0.7);
            self.y += font.size * 1.45;
            TextLine { text, start, font }
        };
        texts.into_iter().map(line).collect()
    }

    fn titles(&mut self, chart: &Chart) -> Vec<TextLine> {
        let mut lines = self.paragraph(&chart.title, TITLE, 3);
        lines.extend(self.paragraph(&chart.subtitle, SUBTITLE, 2));
        lines
    }

    fn footer(&mut self, chart: &Chart) -> Vec<TextLine> {
        self.y += 8.0;
        footer::lines(&chart.caption, self.room())
            .iter()
            .flat_map(|line| self.paragraph(line, FOOTER, 1))
            .collect()
    }

    fn surround(&self, chart: &Chart) -> Surround {
        let mut outside = Self::blank(self.width);
        let mut lines = outside.titles(chart);
        let top = -outside.y.ceil();
        lines.iter_mut().for_each(|line| line.start.1 += top);
        outside.y = self.y;
        lines.extend(outside.footer(chart));
        Surround { lines, top, bottom: outside.height().ceil() }
    }

    fn add_legend(&mut self, chart: &Chart) {
        let room = self.room() - SWATCH - AFTER_SWATCH;
        let mut x = self.margin;
        self.y += 16.0;
        if !chart.series_title.is_empty() && chart.categories.is_empty() {
            let text = LABEL.fit(&format!("{}:", chart.series_title), room);
            x += LABEL.width(&text) + 12.0;
            self.head.push(TextLine {
                text,
                start: (self.margin, self.y),
                font: Font { paint: Paint::Muted, ..LABEL },
            });
        }
        let names: Vec<&str> = chart.keys().iter().map(|key| key.name.as_str()).collect();
        for text in fitted_in_line(LABEL, &names, room) {
            let width = SWATCH + AFTER_SWATCH + LABEL.width(&text);
            if x + width > self.width - self.margin {
                (x, self.y) = (self.margin, self.y + 20.0);
            }
            self.keys.push(TextLine { text, start: (x + SWATCH + AFTER_SWATCH, self.y), font: LABEL });
            x += width + 16.0;
        }
        self.y += 8.0;
    }

    fn panel_width(&self, columns: usize) -> f64 {
        (self.room() + GAP) / columns as f64 - GAP
    }

    /// How many panels stand side by side: fewer where the names of their rows would be cut.
    fn columns(&self, chart: &Chart) -> usize {
        let has_long_rows =
            chart.kind == ChartKind::Heatmap && !chart.is_numeric && chart.panels[0].steps.len() > 4;
        let most = match chart.panels.len() {
            _ if self.width - self.margin < 600.0 || has_long_rows => 1,
            count @ (1 | 2) => count,
            4 | 8 => 2,
            _ => 3,
        };
        let row_names = match PanelKind::of(chart) {
            PanelKind::Heatmap => chart.series_names(),
            PanelKind::Curves => Vec::new(),
            PanelKind::Bars => chart.panels.iter().flat_map(Panel::step_labels).collect(),
        };
        // Two lines hold less than twice as much as one.
        let needed = widest_label(&row_names) / 1.6;
        (2..=most).rfind(|&columns| needed <= room_for_labels(self.panel_width(columns))).unwrap_or(1)
    }

    fn add_panels(&mut self, chart: &Chart) {
        let columns = self.columns(chart);
        let width = self.panel_width(columns);
        let titles: Vec<&str> = chart.panels.iter().map(|panel| panel.title.as_str()).collect();
        let titles = fitted(PANEL_TITLE, &titles, width, 3);
        for (row, titles) in chart.panels.chunks(columns).zip(titles.chunks(columns)) {
            let title_lines =
                if row[0].title.is_empty() { 0 } else { titles.iter().map(Vec::len).fold(0, usize::max) };
            let titles_top = self.y + 18.0;
            let has_crossings = row.iter().any(|panel| !panel.crossings.is_empty());
            let top =
                titles_top + 17.0 * title_lines as f64 + if has_crossings { crossings::ABOVE } else { 0.0 };
            for (column, (panel, title)) in row.iter().zip(titles).enumerate() {
                let left = self.margin + column as f64 * (width + GAP);
                let line = |(number, text): (usize, &String)| TextLine {
                    text: text.clone(),
                    start: (left, titles_top + 17.0 * number as f64),
                    font: PANEL_TITLE,
                };
                // The last tick's label reaches past the data.
                let width = width - 8.0;
                let bottom = top + PanelKind::of(chart).height(chart, panel, width);
                let area = Area { left, top, right: left + width, bottom };
                self.panels.push((title.iter().take(title_lines).enumerate().map(line).collect(), area));
                self.y = self.y.max(bottom);
            }
        }
    }
}
