//! Writes shapes and text as SVG, in pixels from the top left.

use std::fmt::Write;

use hitcurve_base::error::printable;

use super::font::Font;
use super::paint::{Paint, hex};

/// Whole numbers are short and quick to write, so the SVG has this many units to a pixel.
const UNITS: f64 = 4.0;

pub(super) type Pixel = (f64, f64);

/// A rectangle, in pixels.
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

    pub fn centre(self) -> Pixel {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }
}

/// How a text lies against its point.
#[derive(Clone, Copy)]
pub(super) enum TextAnchor {
    Left,
    Centre,
    Right,
    /// Turned to read upward, and centred.
    Upward,
    /// Turned to read upward, and ending at the point.
    Hanging,
}

/// The body of an SVG, as it is written.
#[derive(Default)]
pub(super) struct Canvas {
    body: String,
}

impl Canvas {
    /// Draws into a group, which the page finds by `class`.
    pub fn group(&mut self, class: &str, series: usize, dashed: bool, draw: impl FnOnce(&mut Self)) {
        let dashes = if dashed { " stroke-dasharray=\"28 16\"" } else { "" };
        let _ = writeln!(self.body, "<g class=\"{class}\" data-series=\"{series}\"{dashes}>");
        draw(self);
        self.body += "</g>\n";
    }

    /// Adds what `extra` holds, hidden. A page shows it when it saves the picture, with `area` as the view.
    pub fn file_only(&mut self, extra: Self, area: Area) {
        let [top, width, height] = [area.top, area.width(), area.height()].map(units);
        let pixels = area.height();
        let _ = writeln!(
            self.body,
            "<g class=\"file-only\" display=\"none\" data-view=\"0 {top} {width} {height}\" data-height=\"{pixels}\">\n{}</g>",
            extra.body
        );
    }

    pub fn line(&mut self, points: &[Pixel], paint: Paint, width: f64) {
        self.body += "<polyline fill=\"none\"";
        self.paint("stroke", paint);
        self.length("stroke-width", width);
        self.end_with_points(points.iter().copied());
    }

    /// A faint dashed line.
    pub fn ghost(&mut self, points: &[Pixel], paint: Paint) {
        self.body += "<g class=\"ghost\" opacity=\"0.6\" stroke-dasharray=\"14 12\">";
        self.line(points, paint, 1.5);
        self.body += "</g>\n";
    }

    /// Draws a ghost's line so that it shows on other marks, whatever their colour.
    pub fn ghost_on_top(&mut self, points: &[Pixel]) {
        self.line(points, Paint::Paper, 1.5);
        self.ghost(points, Paint::Ink);
    }

    pub fn polygon(&mut self, points: impl Iterator<Item = Pixel>, paint: Paint, opacity: f64) {
        self.body += "<polygon";
        self.paint("fill", paint);
        if opacity < 1.0 {
            let _ = write!(self.body, " opacity=\"{opacity}\"");
        }
        self.end_with_points(points);
    }

    pub fn rectangle(&mut self, area: Area, paint: Paint) {
        let [left, right] = [area.left.min(area.right), area.left.max(area.right)].map(units);
        let [top, bottom] = [area.top, area.bottom].map(units);
        self.body += "<rect";
        for (name, value) in [("x", left), ("y", top), ("width", right - left), ("height", bottom - top)] {
            self.attribute(name, itoa::Buffer::new().format(value));
        }
        self.paint("fill", paint);
        self.body += "/>\n";
    }

    /// Many boxes of one colour as a single path, a fraction of the size of as many rectangles.
    pub fn boxes(&mut self, areas: &[Area], paint: Paint) {
        self.body += "<path";
        self.paint("fill", paint);
        self.body += " shape-rendering=\"crispEdges\" d=\"";
        for &Area { left, top, right, bottom } in areas {
            for (command, place) in [('M', left), (' ', top), ('H', right), ('V', bottom), ('H', left)] {
                self.body.push(command);
                self.number(place);
            }
            self.body.push('z');
        }
        self.body += "\"/>\n";
    }

    pub fn dot(&mut self, (x, y): Pixel, radius: f64, paint: Paint) {
        self.body += "<circle";
        self.length("cx", x);
        self.length("cy", y);
        self.length("r", radius);
        self.paint("fill", paint);
        self.body += "/>\n";
    }

    /// Draws `text` with its middle at the point's height.
    pub fn text(&mut self, text: &str, (x, y): Pixel, font: Font, anchor: TextAnchor) {
        self.body += "<text";
        self.length("x", x);
        self.length("y", y);
        self.attribute("dy", ".5ex");
        match anchor {
            TextAnchor::Left => {}
            TextAnchor::Centre | TextAnchor::Upward => self.attribute("text-anchor", "middle"),
            TextAnchor::Right | TextAnchor::Hanging => self.attribute("text-anchor", "end"),
        }
        if matches!(anchor, TextAnchor::Upward | TextAnchor::Hanging) {
            let _ = write!(self.body, " transform=\"rotate(270 {} {})\"", units(x), units(y));
        }
        self.length("font-size", font.size);
        if font.bold {
            self.attribute("font-weight", "bold");
        }
        self.paint("fill", font.paint);
        self.body.push('>');
        let _ = maud::Escaper::new(&mut self.body).write_str(&printable(text));
        self.body += "</text>\n";
    }

    /// The whole SVG. `host/folder/signature.rs` knows a chart by how this starts.
    pub fn finish(self, width: f64, height: f64, label: &str) -> String {
        let view = format!("0 0 {} {}", units(width), units(height.ceil()));
        let svg = maud::html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height.ceil()) viewBox=(view)
                font-family="sans-serif" role="img" aria-label=(printable(label)) stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#FFFFFF" {} "\n" (maud::PreEscaped(self.body))
            }
            "\n"
        };
        svg.into_string()
    }

    fn end_with_points(&mut self, points: impl Iterator<Item = Pixel>) {
        self.body += " points=\"";
        for (index, (x, y)) in points.enumerate() {
            if index > 0 {
                self.body.push(' ');
            }
            self.number(x);
            self.body.push(',');
            self.number(y);
        }
        self.body += "\"/>\n";
    }

    /// Writes a fill or a stroke in its light colour.
    /// A class or a `color`, which by itself paints nothing, tells the page the dark one.
    fn paint(&mut self, name: &str, paint: Paint) {
        let _ = write!(self.body, " {name}=\"{}\"", hex(paint.light()));
        match paint {
            Paint::Paper => self.attribute("class", "paper"),
            Paint::Ink => self.attribute("class", "ink"),
            Paint::Muted => self.attribute("class", "muted"),
            Paint::Grid => self.attribute("class", "grid"),
            Paint::Own { light, dark } if light == dark => {}
            Paint::Own { dark, .. } => self.attribute("color", &hex(dark).to_string()),
        }
    }

    fn length(&mut self, name: &str, pixels: f64) {
        self.attribute(name, itoa::Buffer::new().format(units(pixels)));
    }

    /// Writes an attribute whose `value` needs no escaping.
    fn attribute(&mut self, name: &str, value: &str) {
        self.body.extend([" ", name, "=\"", value, "\""]);
    }

    fn number(&mut self, pixels: f64) {
        self.body += itoa::Buffer::new().format(units(pixels));
    }
}

fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}
