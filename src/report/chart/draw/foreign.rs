//! A surface that passes all shapes on to an area of a caller's own backend, scaled to fit.

use plotters::coord::Shift;
use plotters::drawing::{DrawingArea, DrawingAreaErrorKind};
use plotters::element::{Circle, DashedPathElement, PathElement, Polygon, Rectangle};
use plotters::style::{FontDesc, FontFamily, RGBAColor, ShapeStyle, TextStyle};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::paint::Paint;
use super::surface::{Group, Surface, UNITS, units};

/// plotters' backends take a font's size as the height of a line, which is so many ems.
const EMS_IN_A_LINE: f64 = 1.24;

type Passed<B> = Result<(), DrawingErrorKind<DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>>;

/// A caller's drawing area, as a [`Surface`]. It has the light theme only.
pub(super) struct Foreign<'a, B: DrawingBackend> {
    area: &'a DrawingArea<B, Shift>,
    /// The picture's width and height, in its own pixels.
    size: (f64, f64),
    /// The area's pixels to one unit.
    scale: f64,
    dashes: Option<[f64; 2]>,
}

impl<'a, B: DrawingBackend> Foreign<'a, B> {
    /// A surface for a picture of this size, which shrinks if `area` is too small for it.
    pub fn new(area: &'a DrawingArea<B, Shift>, width: f64, height: f64) -> Self {
        let (across, down) = area.dim_in_pixel();
        let scale = f64::min(f64::from(across) / width, f64::from(down) / height).min(1.0) / UNITS;
        Self { area, size: (width, height), scale, dashes: None }
    }

    fn length(&self, units: impl Into<f64>) -> i32 {
        (units.into() * self.scale).round() as i32
    }

    fn at(&self, (x, y): BackendCoord) -> BackendCoord {
        (self.length(x), self.length(y))
    }

    fn all_at(&self, points: impl IntoIterator<Item = BackendCoord>) -> Vec<BackendCoord> {
        points.into_iter().map(|point| self.at(point)).collect()
    }

    fn style(&self, style: &impl BackendStyle, filled: bool) -> ShapeStyle {
        let BackendColor { rgb: (red, green, blue), alpha } = style.color();
        let stroke_width = self.length(style.stroke_width()).max(1) as u32;
        ShapeStyle { color: RGBAColor(red, green, blue, alpha), filled, stroke_width }
    }
}

impl<B: DrawingBackend> Surface for Foreign<'_, B> {
    fn open(&mut self, group: Group) {
        self.dashes = group.dashes();
    }

    fn close(&mut self, _: Group) {
        self.dashes = None;
    }

    fn register(&mut self, _: Paint) {}
}

impl<B: DrawingBackend> DrawingBackend for Foreign<'_, B> {
    type ErrorType = DrawingAreaErrorKind<B::ErrorType>;

    fn get_size(&self) -> (u32, u32) {
        (units(self.size.0) as u32, units(self.size.1) as u32)
    }

    fn ensure_prepared(&mut self) -> Passed<B> {
        Ok(())
    }

    fn present(&mut self) -> Passed<B> {
        Ok(())
    }

    fn draw_pixel(&mut self, point: BackendCoord, colour: BackendColor) -> Passed<B> {
        self.draw_rect(point, point, &colour, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Passed<B> {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        is_filled: bool,
    ) -> Passed<B> {
        let rectangle = Rectangle::new([self.at(from), self.at(to)], self.style(style, is_filled));
        self.area.draw(&rectangle).map_err(DrawingErrorKind::DrawingError)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Passed<B> {
        let (path, style) = (self.all_at(path), self.style(style, false));
        let drawn = match self.dashes.map(|lengths| lengths.map(|length| self.length(units(length)).max(1))) {
            Some([dash, gap]) => self.area.draw(&DashedPathElement::new(path, dash, gap, style)),
            None => self.area.draw(&PathElement::new(path, style)),
        };
        drawn.map_err(DrawingErrorKind::DrawingError)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        is_filled: bool,
    ) -> Passed<B> {
        let circle = Circle::new(self.at(centre), self.length(radius), self.style(style, is_filled));
        self.area.draw(&circle).map_err(DrawingErrorKind::DrawingError)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Passed<B> {
        let polygon = Polygon::new(self.all_at(corners), self.style(style, true));
        self.area.draw(&polygon).map_err(DrawingErrorKind::DrawingError)
    }

    fn draw_text<T: BackendTextStyle>(&mut self, text: &str, style: &T, at: BackendCoord) -> Passed<B> {
        let size = style.size() * self.scale * EMS_IN_A_LINE;
        let font = FontDesc::new(FontFamily::SansSerif, size, style.style()).transform(style.transform());
        let style = TextStyle { font, color: style.color(), pos: style.anchor() };
        let text = hitcurve_base::error::printable(text);
        self.area.draw_text(&text, &style, self.at(at)).map_err(DrawingErrorKind::DrawingError)
    }
}
