//! A surface's whole drawing area, with our paints and fonts as plotters' styles. Places and sizes are in pixels.

use std::cell::RefCell;
use std::rc::Rc;

use plotters::coord::Shift;
use plotters::drawing::DrawingArea;
use plotters::element::{PathElement, Rectangle};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{
    Color, FontDesc, FontFamily, FontStyle, FontTransform, RGBColor, ShapeStyle, TextStyle,
};
use plotters_backend::BackendCoord;

use super::font::Font;
use super::paint::Paint;
use super::surface::{Drawn, Group, Surface, UNITS, units};

/// A place in pixels, from the top left.
pub(super) type Pixel = (f64, f64);

/// A rectangle, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// How a text lies against its point, which is level with its middle.
#[derive(Clone, Copy)]
pub(super) enum TextAnchor {
    Left,
    Centre,
    Right,
    /// Turned to read upward, and ending at the point.
    Hanging,
}

/// A picture, as it is drawn on a surface.
pub(super) struct Canvas<S: Surface> {
    surface: Rc<RefCell<S>>,
    pub root: DrawingArea<S, Shift>,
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

impl<S: Surface> Canvas<S> {
    pub fn new(surface: S) -> Self {
        let surface = Rc::new(RefCell::new(surface));
        Self { root: DrawingArea::from(&surface), surface }
    }

    pub fn into_surface(self) -> S {
        drop(self.root);
        Rc::into_inner(self.surface).expect("a plot borrows its canvas, so none is left").into_inner()
    }

    pub fn group(&self, group: Group, draw: impl FnOnce() -> Drawn<S>) -> Drawn<S> {
        self.surface.borrow_mut().open(group);
        let drawn = draw();
        self.surface.borrow_mut().close(group);
        drawn
    }

    /// Two paints may share a light colour, so make each style just before it is used.
    pub fn colour(&self, paint: Paint) -> RGBColor {
        self.surface.borrow_mut().register(paint);
        let [red, green, blue] = paint.light();
        RGBColor(red, green, blue)
    }

    pub fn fill(&self, paint: Paint) -> ShapeStyle {
        self.colour(paint).filled()
    }

    pub fn stroke(&self, paint: Paint, width: f64) -> ShapeStyle {
        self.colour(paint).stroke_width(units(width) as u32)
    }

    pub fn font(&self, font: Font, anchor: TextAnchor) -> TextStyle<'static> {
        let (side, turn) = match anchor {
            TextAnchor::Left => (HPos::Left, FontTransform::None),
            TextAnchor::Centre => (HPos::Center, FontTransform::None),
            TextAnchor::Right => (HPos::Right, FontTransform::None),
            TextAnchor::Hanging => (HPos::Right, FontTransform::Rotate270),
        };
        let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
        TextStyle {
            font: FontDesc::new(FontFamily::SansSerif, font.size * UNITS, weight).transform(turn),
            color: self.colour(font.paint).to_backend_color(),
            pos: Pos::new(side, VPos::Center),
        }
    }

    pub fn text(&self, text: &str, at: Pixel, font: Font, anchor: TextAnchor) -> Drawn<S> {
        self.root.draw_text(text, &self.font(font, anchor), in_units(at))
    }

    pub fn line(&self, ends: [Pixel; 2], paint: Paint, width: f64) -> Drawn<S> {
        self.root.draw(&PathElement::new(ends.map(in_units), self.stroke(paint, width)))
    }

    pub fn rectangle(&self, Area { left, top, right, bottom }: Area, paint: Paint) -> Drawn<S> {
        self.root.draw(&Rectangle::new([(left, top), (right, bottom)].map(in_units), self.fill(paint)))
    }
}

pub(super) fn in_units((x, y): Pixel) -> BackendCoord {
    (units(x), units(y))
}
