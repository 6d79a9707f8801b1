//! The plotters backend of reports. Unlike plotters' own, its SVG has groups and classes for the page's scripts and
//! themes, and it measures text by a table, so that it needs no font and gives the same bytes everywhere.

use std::convert::Infallible;
use std::fmt::Write;

use hitcurve_base::error::printable;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind, FontStyle,
    FontTransform,
};
use rustc_hash::FxHashMap;

use super::font::Font;
use super::paint::{Paint, hex};
use super::surface::{Group, Surface, UNITS, units};
use crate::report::chart::palette::Colour;

type Written<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

/// An SVG, as it is written.
pub(super) struct Svg {
    /// Its width and its height, in whole pixels.
    size: (f64, f64),
    body: String,
    paints: FxHashMap<Colour, Paint>,
    is_tiling: bool,
    /// The colour of the path of cells that is still open.
    open_path: Option<Colour>,
}

impl Svg {
    pub fn new(width: f64, height: f64) -> Self {
        let size = (width, height.ceil());
        Self { size, body: String::new(), paints: FxHashMap::default(), is_tiling: false, open_path: None }
    }

    /// The whole file. `host/folder/signature.rs` knows a chart by how this starts.
    pub fn finish(self, label: &str) -> String {
        let (width, height) = self.size;
        let view = format!("0 0 {} {}", units(width), units(height));
        let svg = maud::html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox=(view)
                font-family="sans-serif" role="img" aria-label=(printable(label)) stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#FFFFFF" {} "\n" (maud::PreEscaped(self.body))
            }
            "\n"
        };
        svg.into_string()
    }

    /// Cells of one colour share a path, which is a fraction of the size of as many rectangles.
    fn tile(&mut self, (left, top): BackendCoord, (right, bottom): BackendCoord, colour: BackendColor) {
        if self.open_path != Some(colour.rgb.into()) {
            self.close_path();
            self.body += "<path";
            self.paint("fill", colour);
            self.body += " d=\"";
            self.open_path = Some(colour.rgb.into());
        }
        for (command, place) in [('M', left), (' ', top), ('H', right), ('V', bottom), ('H', left)] {
            self.body.push(command);
            self.body += itoa::Buffer::new().format(place);
        }
        self.body.push('z');
    }

    fn close_path(&mut self) {
        if self.open_path.take().is_some() {
            self.body += "\"/>\n";
        }
    }

    /// Starts an element that is filled or outlined.
    fn shape(&mut self, tag: &str, style: &impl BackendStyle, is_filled: bool) {
        self.body.extend(["<", tag]);
        if is_filled {
            self.paint("fill", style.color());
        } else {
            self.attribute("fill", "none");
            self.paint("stroke", style.color());
            self.number("stroke-width", style.stroke_width());
        }
    }

    fn end_with_points(&mut self, points: impl IntoIterator<Item = BackendCoord>) -> Written {
        self.body += " points=\"";
        for (index, (x, y)) in points.into_iter().enumerate() {
            let gap = if index > 0 { " " } else { "" };
            self.body.extend([gap, itoa::Buffer::new().format(x), ",", itoa::Buffer::new().format(y)]);
        }
        self.body += "\"/>\n";
        Ok(())
    }

    /// Writes a fill or a stroke in its light colour.
    /// A class or a `color`, which by itself paints nothing, tells the page the dark one.
    fn paint(&mut self, name: &str, BackendColor { rgb, alpha }: BackendColor) {
        let _ = write!(self.body, " {name}=\"{}\"", hex(rgb.into()));
        match self.paints.get(&Colour::from(rgb)) {
            Some(Paint::Paper) => self.attribute("class", "paper"),
            Some(Paint::Ink) => self.attribute("class", "ink"),
            Some(Paint::Muted) => self.attribute("class", "muted"),
            Some(Paint::Grid) => self.attribute("class", "grid"),
            Some(&Paint::Own { light, dark }) if light != dark => {
                let _ = write!(self.body, " color=\"{}\"", hex(dark));
            }
            Some(Paint::Own { .. }) | None => {}
        }
        if alpha < 1.0 {
            let _ = write!(self.body, " opacity=\"{alpha}\"");
        }
    }

    /// Writes an attribute whose `value` needs no escaping.
    fn attribute(&mut self, name: &str, value: &str) {
        self.body.extend([" ", name, "=\"", value, "\""]);
    }

    fn number(&mut self, name: &str, value: impl itoa::Integer) {
        self.attribute(name, itoa::Buffer::new().format(value));
    }
}

impl Surface for Svg {
    fn open(&mut self, group: Group) {
        let _ = match group {
            Group::Series { index, .. } => write!(self.body, "<g class=\"series\" data-series=\"{index}\""),
            Group::Key { index, .. } => write!(self.body, "<g class=\"key\" data-series=\"{index}\""),
            Group::Ghost => write!(self.body, "<g class=\"ghost\" opacity=\"0.6\""),
            Group::Cells => write!(self.body, "<g shape-rendering=\"crispEdges\""),
            Group::FileOnly { top, bottom } => write!(
                self.body,
                "<g class=\"file-only\" display=\"none\" data-view=\"0 {} {} {}\" data-height=\"{}\"",
                units(top),
                units(self.size.0),
                units(bottom - top),
                bottom - top
            ),
        };
        if let Some([dash, gap]) = group.dashes() {
            let _ = write!(self.body, " stroke-dasharray=\"{} {}\"", units(dash), units(gap));
        }
        self.body += ">\n";
        self.is_tiling = group == Group::Cells;
        if let Group::FileOnly { top, .. } = group {
            // The picture's own paper starts at 0.
            let (y, height) = (units(top), units(1.0 - top));
            let _ =
                writeln!(self.body, "<rect y=\"{y}\" width=\"100%\" height=\"{height}\" fill=\"#FFFFFF\"/>");
        }
    }

    fn close(&mut self, _: Group) {
        self.close_path();
        self.is_tiling = false;
        self.body += "</g>\n";
    }

    fn register(&mut self, paint: Paint) {
        self.paints.insert(paint.light(), paint);
    }
}

// Every method that draws is overridden, since the defaults go pixel by pixel.
impl DrawingBackend for Svg {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (units(self.size.0) as u32, units(self.size.1) as u32)
    }

    fn ensure_prepared(&mut self) -> Written {
        Ok(())
    }

    fn present(&mut self) -> Written {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Written {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Written {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        (left, top): BackendCoord,
        (right, bottom): BackendCoord,
        style: &S,
        is_filled: bool,
    ) -> Written {
        if self.is_tiling {
            self.tile((left, top), (right, bottom), style.color());
            return Ok(());
        }
        self.shape("rect", style, is_filled);
        for (name, value) in [("x", left), ("y", top), ("width", right - left), ("height", bottom - top)] {
            self.number(name, value);
        }
        self.body += "/>\n";
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Written {
        // A mesh has labels only on an axis that it draws, so an axis without a line is a transparent one.
        if style.color().alpha == 0.0 {
            return Ok(());
        }
        self.shape("polyline", style, false);
        self.end_with_points(path)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        (x, y): BackendCoord,
        radius: u32,
        style: &S,
        is_filled: bool,
    ) -> Written {
        self.shape("circle", style, is_filled);
        self.number("cx", x);
        self.number("cy", y);
        self.number("r", radius);
        self.body += "/>\n";
        Ok(())
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Written {
        self.shape("polygon", style, true);
        self.end_with_points(corners)
    }

    fn draw_text<T: BackendTextStyle>(&mut self, text: &str, style: &T, (x, y): BackendCoord) -> Written {
        if text.is_empty() {
            return Ok(());
        }
        // Renderers differ on `dominant-baseline`, so each text is placed by its middle.
        let half = (style.size() / 2.0) as i32;
        let to_middle = match style.anchor().v_pos {
            VPos::Top => half,
            VPos::Center => 0,
            VPos::Bottom => -half,
        };
        let (across, down) = style.transform().transform(0, to_middle);
        let (x, y) = (x + across, y + down);
        self.body += "<text";
        self.number("x", x);
        self.number("y", y);
        self.attribute("dy", ".5ex");
        match style.anchor().h_pos {
            HPos::Left => {}
            HPos::Center => self.attribute("text-anchor", "middle"),
            HPos::Right => self.attribute("text-anchor", "end"),
        }
        let degrees = match style.transform() {
            FontTransform::None => 0,
            FontTransform::Rotate90 => 90,
            FontTransform::Rotate180 => 180,
            FontTransform::Rotate270 => 270,
        };
        if degrees > 0 {
            let _ = write!(self.body, " transform=\"rotate({degrees} {x} {y})\"");
        }
        self.number("font-size", style.size() as i32);
        if is_bold(style) {
            self.attribute("font-weight", "bold");
        }
        self.paint("fill", style.color());
        self.body.push('>');
        let _ = maud::Escaper::new(&mut self.body).write_str(&printable(text));
        self.body += "</text>\n";
        Ok(())
    }

    /// The default would ask the system's fonts, or in a browser the DOM, which a worker lacks.
    fn estimate_text_size<T: BackendTextStyle>(&self, text: &str, style: &T) -> Written<(u32, u32)> {
        let font = Font { size: style.size() / UNITS, paint: Paint::Ink, bold: is_bold(style) };
        Ok((units(font.width(text)) as u32, style.size() as u32))
    }
}

fn is_bold(style: &impl BackendTextStyle) -> bool {
    matches!(style.style(), FontStyle::Bold)
}
