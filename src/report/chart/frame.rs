//! What every chart has: a title, a legend above the data, a grid of panels, and a footer.

use super::axes::{LABEL, room_for_labels, widest_label};
use super::before::MatchedGhost;
use super::canvas::{Area, Canvas, TextAnchor};
use super::font::Font;
use super::labels::{fitted, fitted_in_line};
use super::paint::Paint;
use super::tips::{Hover, Tips};
use super::{Chart, Ghost, NARROW, Panel, WIDE, bars, crossings, curves, heatmap};
use crate::scenario::ChartKind;

const MARGIN: f64 = 18.0;
const NARROW_MARGIN: f64 = 8.0;
const GAP: f64 = 26.0;
const TITLE: Font = Font { size: 18.0, paint: Paint::Ink, bold: true };
const SUBTITLE: Font = Font { size: 14.0, paint: Paint::Muted, bold: false };
const PANEL_TITLE: Font = Font { size: 13.0, paint: Paint::Ink, bold: true };
const FOOTER: Font = Font { size: 11.0, paint: Paint::Muted, bold: false };

/// A chart for the page.
pub(in crate::report) struct Picture {
    pub svg: String,
    pub tips: Tips,
}

/// A drawn chart, with its height and where each panel's marks are.
struct Drawing {
    svg: String,
    height: f64,
    hovers: Vec<Hover>,
}

/// A canvas filled from the top down.
struct ChartWriter {
    canvas: Canvas,
    left: f64,
    right: f64,
    y: f64,
}

impl ChartWriter {
    fn panel_width(&self, columns: usize) -> f64 {
        (self.right - self.left + GAP) / columns as f64 - GAP
    }

    fn paragraph(&mut self, text: &str, font: Font, most_lines: usize) {
        for line in font.wrap_anywhere(text, self.right - self.left, most_lines) {
            self.canvas.text(&line, (self.left, self.y + font.size * 0.7), font, TextAnchor::Left);
            self.y += font.size * 1.45;
        }
    }
}

impl Chart {
    /// Draws the chart as the SVG of its file, with title and footer.
    pub fn draw(&self, width: f64) -> String {
        self.draw_with(width, true, &MatchedGhost::default()).svg
    }

    /// The height in pixels of the chart's file.
    pub(super) fn height(&self) -> f64 {
        self.draw_with(WIDE, true, &MatchedGhost::default()).height
    }

    /// Draws the chart for the page, which has the title and the footer's facts already.
    /// It has faint lines where `ghost` showed something else.
    pub fn draw_bare(&self, width: f64, ghost: &Ghost) -> Picture {
        let before = MatchedGhost::new(self, ghost);
        let Drawing { svg, hovers, .. } = self.draw_with(width, false, &before);
        Picture { svg, tips: Tips::of(self, hovers, &before) }
    }

    fn draw_with(&self, width: f64, stands_alone: bool, before: &MatchedGhost<'_>) -> Drawing {
        let margin = if width > NARROW { MARGIN } else { NARROW_MARGIN };
        let mut writer = ChartWriter {
            canvas: Canvas::default(),
            left: margin,
            right: width - margin,
            y: if stands_alone { margin } else { 4.0 },
        };
        if stands_alone {
            self.head(&mut writer);
        }
        if self.series.len() > 1 && self.kind != ChartKind::Heatmap {
            self.legend(&mut writer);
        }
        let hovers = self.panel_grid(&mut writer, before);
        writer.y += 8.0;
        for line in self.footer.iter().skip(usize::from(!stands_alone)).filter(|line| !line.is_empty()) {
            writer.paragraph(line, FOOTER, if width > NARROW { 4 } else { 12 });
        }
        if !before.is_empty() {
            writer.paragraph("Faint lines are from before the change.", FOOTER, 2);
        }
        let height = writer.y + 12.0;
        if !stands_alone && width > NARROW {
            self.add_frame_for_saving(&mut writer, width);
        }
        let svg = writer.canvas.finish(width, height, &format!("{}. {}", self.title, self.subtitle));
        Drawing { svg, height, hovers }
    }

    fn head(&self, writer: &mut ChartWriter) {
        writer.paragraph(&self.title, TITLE, 3);
        writer.paragraph(&self.subtitle, SUBTITLE, 2);
    }

    /// What a bare picture needs once it leaves the page: the head above it, and the conditions below it.
    fn add_frame_for_saving(&self, writer: &mut ChartWriter, width: f64) {
        let blank = |y: f64| ChartWriter { canvas: Canvas::default(), y, ..*writer };
        let mut measured = blank(MARGIN);
        self.head(&mut measured);
        let top = -measured.y.ceil();
        let mut frame = blank(top + MARGIN);
        frame.canvas.rectangle(Area { left: 0.0, top, right: width, bottom: 1.0 }, Paint::Paper);
        self.head(&mut frame);
        frame.y = writer.y;
        frame.paragraph(self.conditions(), FOOTER, 4);
        writer
            .canvas
            .file_only(frame.canvas, Area { left: 0.0, top, right: width, bottom: (frame.y + 12.0).ceil() });
    }

    fn legend(&self, writer: &mut ChartWriter) {
        const SWATCH: f64 = 20.0;
        let room = writer.right - writer.left - SWATCH - 6.0;
        let mut x = writer.left;
        writer.y += 16.0;
        if !self.series_title.is_empty() {
            let title = LABEL.fit(&format!("{}:", self.series_title), room);
            writer.canvas.text(
                &title,
                (x, writer.y),
                Font { paint: Paint::Muted, ..LABEL },
                TextAnchor::Left,
            );
            x += LABEL.width(&title) + 12.0;
        }
        let names = fitted_in_line(LABEL, &self.series_names(), room);
        for (index, (series, name)) in self.series.iter().zip(names).enumerate() {
            let width = SWATCH + 6.0 + LABEL.width(&name);
            if x + width > writer.right {
                (x, writer.y) = (writer.left, writer.y + 20.0);
            }
            let y = writer.y;
            writer.canvas.group("key", index, series.stroke.dashed, |canvas| {
                // A finger would slip between the letters.
                canvas.rectangle(
                    Area { left: x - 4.0, top: y - 10.0, right: x + width + 4.0, bottom: y + 10.0 },
                    Paint::Paper,
                );
                match self.kind {
                    ChartKind::Lines | ChartKind::AtLeast => {
                        canvas.line(&[(x, y), (x + SWATCH, y)], Paint::series(series.stroke.colour), 3.0)
                    }
                    _ => canvas.rectangle(
                        Area { left: x + 6.0, top: y - 7.0, right: x + SWATCH, bottom: y + 7.0 },
                        Paint::series(series.stroke.colour),
                    ),
                }
                canvas.text(&name, (x + SWATCH + 6.0, y), LABEL, TextAnchor::Left);
            });
            x += width + 16.0;
        }
        writer.y += 8.0;
    }

    /// How many panels stand side by side: fewer where the names of their rows would be cut.
    fn columns(&self, writer: &ChartWriter) -> usize {
        let has_long_rows =
            self.kind == ChartKind::Heatmap && !self.is_numeric && self.panels[0].steps.len() > 4;
        let most = match self.panels.len() {
            _ if writer.right < 600.0 || has_long_rows => 1,
            count @ (1 | 2) => count,
            4 | 8 => 2,
            _ => 3,
        };
        let row_names = match self.kind {
            ChartKind::Heatmap => self.series_names(),
            _ if self.is_numeric => Vec::new(),
            _ => self.panels.iter().flat_map(Panel::step_labels).collect(),
        };
        // Two lines hold less than twice as much as one.
        let needed = widest_label(&row_names) / 1.6;
        (2..=most).rfind(|&columns| needed <= room_for_labels(writer.panel_width(columns))).unwrap_or(1)
    }

    fn panel_grid(&self, writer: &mut ChartWriter, before: &MatchedGhost<'_>) -> Vec<Hover> {
        let columns = self.columns(writer);
        let width = writer.panel_width(columns);
        let titles: Vec<&str> = self.panels.iter().map(|panel| panel.title.as_str()).collect();
        let titles = fitted(PANEL_TITLE, &titles, width, 3);
        let mut hovers = Vec::new();
        for (row, titles) in self.panels.chunks(columns).zip(titles.chunks(columns)) {
            let title_lines =
                if row[0].title.is_empty() { 0 } else { titles.iter().map(Vec::len).fold(0, usize::max) };
            let titles_top = writer.y + 18.0;
            let has_crossings = row.iter().any(|panel| !panel.crossings.is_empty());
            let top =
                titles_top + 17.0 * title_lines as f64 + if has_crossings { crossings::ABOVE } else { 0.0 };
            for (column, (panel, title)) in row.iter().zip(titles).enumerate() {
                let left = writer.left + column as f64 * (width + GAP);
                for (number, line) in title.iter().take(title_lines).enumerate() {
                    writer.canvas.text(
                        line,
                        (left, titles_top + 17.0 * number as f64),
                        PANEL_TITLE,
                        TextAnchor::Left,
                    );
                }
                // The height of the data where it is free to choose; each kind returns how far down it drew.
                let area = Area {
                    left,
                    top,
                    right: left + width - 8.0,
                    bottom: top + (width * 0.42).clamp(240.0, 380.0),
                };
                let (hover, bottom) = match self.kind {
                    ChartKind::Heatmap => heatmap::draw(&mut writer.canvas, self, panel, area),
                    ChartKind::Stacked if !self.is_numeric => {
                        bars::draw(&mut writer.canvas, self, panel, before, area)
                    }
                    ChartKind::Lines | ChartKind::Stacked | ChartKind::Histogram | ChartKind::AtLeast => {
                        curves::draw(&mut writer.canvas, self, panel, before, area)
                    }
                    ChartKind::Bars | ChartKind::Ranking => {
                        bars::draw(&mut writer.canvas, self, panel, before, area)
                    }
                };
                hovers.push(hover);
                writer.y = writer.y.max(bottom);
            }
        }
        hovers
    }
}
