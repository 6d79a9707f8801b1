//! Draws shapes and text as SVG through plotters, in pixels from the top left.

use std::fmt::Write;
use std::sync::Once;

use plotters::coord::Shift;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::palette::Colour;
use crate::error::printable;

/// plotters places things on whole units, so it draws this many to a pixel.
const UNITS: f64 = 4.0;
/// plotters divides a font's size by this when it writes SVG.
const FONT_SCALE: f64 = 1.24;
const FAMILY: &str = "sans-serif";

pub(super) type Point = (f64, f64);

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Left,
    Centre,
    Right,
    /// Turned to read upward, and centred.
    Upward,
    /// Turned to read upward, and ending at the point.
    Hanging,
}

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f64,
    pub colour: Colour,
    pub bold: bool,
}

impl Font {
    fn describe(self) -> FontDesc<'static> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            for (style, bytes) in
                [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())]
            {
                assert!(
                    plotters::style::register_font(FAMILY, style, bytes).is_ok(),
                    "the embedded font is valid"
                );
            }
        });
        FontDesc::new(
            FontFamily::Name(FAMILY),
            self.size * UNITS * FONT_SCALE,
            if self.bold { FontStyle::Bold } else { FontStyle::Normal },
        )
    }

    /// In DejaVu Sans, which is wider than the fonts that browsers choose.
    pub fn width(self, text: &str) -> f64 {
        // The font has no CJK, and the box that it gives for one is narrower than a real glyph.
        let full_width = text.chars().filter(|&c| c >= '\u{2e80}').count() as f64;
        f64::from(self.describe().box_size(text).map_or(0, |(width, _)| width)) / UNITS * 0.96
            + full_width * self.size * 0.4
    }

    /// `text`, with an ellipsis in it if it is wider than `room`. Long names often differ only at the end.
    pub fn fit(self, text: &str, room: f64) -> String {
        let letters: Vec<char> = text.chars().collect();
        if letters.len() < 400 && self.width(text) <= room {
            return text.into();
        }
        let cut_to = |count: usize| -> String {
            letters[..count - count / 3]
                .iter()
                .chain(&['…'])
                .chain(&letters[letters.len() - count / 3..])
                .collect()
        };
        let counts: Vec<usize> = (1..letters.len().min(400)).collect();
        cut_to(counts.partition_point(|&count| self.width(&cut_to(count)) <= room))
    }

    /// `text` in at most `most_lines` lines.
    pub fn wrap(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        let mut lines = vec![(String::new(), 0.0)];
        for word in text.split_inclusive(' ').take(500) {
            let width = self.width(word);
            let is_last = lines.len() == most_lines;
            match lines.last_mut().filter(|(line, used)| line.is_empty() || is_last || used + width <= room) {
                Some((line, used)) => {
                    line.push_str(word);
                    *used += width;
                }
                None => lines.push((word.into(), width)),
            }
        }
        lines.iter().map(|(line, _)| self.fit(line.trim_end(), room)).collect()
    }
}

/// About `most` round numbers from `low` to `high`, which must be finite and apart.
pub(super) fn round_numbers(low: f64, high: f64, most: usize) -> Vec<f64> {
    RangedCoordf64::from(low..high).key_points(most)
}

#[derive(Default)]
pub(super) struct Canvas {
    body: String,
}

pub(super) struct Pen<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
}

impl Canvas {
    pub fn draw<T>(&mut self, draw: impl FnOnce(&Pen<'_>) -> T) -> T {
        let mut svg = String::new();
        let drawn =
            draw(&Pen { area: SVGBackend::with_string(&mut svg, (1 << 20, 1 << 20)).into_drawing_area() });
        self.body += svg
            .split_once('\n')
            .and_then(|(_, rest)| rest.trim_end().strip_suffix("</svg>"))
            .unwrap_or_default();
        drawn
    }

    /// Draws into a group, which the page finds by `class`. plotters itself has no groups or dashes.
    pub fn group(&mut self, class: &str, series: usize, dashed: bool, draw: impl FnOnce(&Pen<'_>)) {
        let dashes = if dashed { " stroke-dasharray=\"28 16\"" } else { "" };
        let _ = writeln!(self.body, "<g class=\"{class}\" data-series=\"{series}\"{dashes}>");
        self.draw(draw);
        self.body += "</g>\n";
    }

    /// Many boxes of one colour as a single path, a tenth of the size of as many rectangles.
    pub fn boxes(&mut self, areas: &[Area], [red, green, blue]: Colour) {
        let _ = write!(
            self.body,
            "<path fill=\"#{red:02X}{green:02X}{blue:02X}\" shape-rendering=\"crispEdges\" d=\""
        );
        for area in areas {
            let ((left, top), (right, bottom)) =
                (units((area.left, area.top)), units((area.right, area.bottom)));
            let _ = write!(self.body, "M{left} {top}H{right}V{bottom}H{left}z");
        }
        self.body += "\"/>\n";
    }

    pub fn finish(self, width: f64, height: f64, label: &str) -> String {
        let (inner_width, inner_height) = units((width, height.ceil()));
        let view = format!("0 0 {inner_width} {inner_height}");
        let svg = maud::html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height.ceil()) viewBox=(view)
                role="img" aria-label=(printable(label)) stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#FFFFFF" {} "\n" (maud::PreEscaped(self.body))
            }
            "\n"
        };
        svg.into_string()
    }
}

fn units((x, y): Point) -> (i32, i32) {
    ((x * UNITS).round() as i32, (y * UNITS).round() as i32)
}

fn paint([red, green, blue]: Colour, opacity: f64) -> RGBAColor {
    RGBAColor(red, green, blue, opacity)
}

const INFALLIBLE: &str = "drawing into a string cannot fail";

impl Pen<'_> {
    pub fn line(&self, points: &[Point], colour: Colour, width: f64) {
        let style = paint(colour, 1.0).stroke_width((width * UNITS) as u32);
        self.area
            .draw(&PathElement::new(points.iter().copied().map(units).collect::<Vec<_>>(), style))
            .expect(INFALLIBLE);
    }

    pub fn polygon(&self, points: impl Iterator<Item = Point>, colour: Colour, opacity: f64) {
        self.area
            .draw(&Polygon::new(points.map(units).collect::<Vec<_>>(), paint(colour, opacity).filled()))
            .expect(INFALLIBLE);
    }

    pub fn rectangle(&self, area: Area, colour: Colour) {
        let corners =
            [(area.left.min(area.right), area.top), (area.left.max(area.right), area.bottom)].map(units);
        self.area.draw(&Rectangle::new(corners, paint(colour, 1.0).filled())).expect(INFALLIBLE);
    }

    pub fn dot(&self, centre: Point, radius: f64, colour: Colour) {
        self.area
            .draw(&Circle::new(units(centre), (radius * UNITS) as i32, paint(colour, 1.0).filled()))
            .expect(INFALLIBLE);
    }

    /// The text's middle is at the point's height.
    pub fn text(&self, text: &str, at: Point, font: Font, anchor: Anchor) {
        let (side, turn) = match anchor {
            Anchor::Left => (HPos::Left, FontTransform::None),
            Anchor::Centre => (HPos::Center, FontTransform::None),
            Anchor::Right => (HPos::Right, FontTransform::None),
            Anchor::Upward => (HPos::Center, FontTransform::Rotate270),
            Anchor::Hanging => (HPos::Right, FontTransform::Rotate270),
        };
        let style =
            font.describe().transform(turn).color(&paint(font.colour, 1.0)).pos(Pos::new(side, VPos::Center));
        self.area.draw(&Text::new(printable(text), units(at), style)).expect(INFALLIBLE);
    }
}
