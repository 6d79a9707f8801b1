//! A panel as a plotters chart: its coordinates, the mesh that draws its axes, and the series that all kinds share.

use plotters::chart::{ChartBuilder, ChartContext};
use plotters::coord::cartesian::Cartesian2d;
use plotters::element::{EmptyElement, Rectangle, Text};
use plotters::series::LineSeries;
use plotters::style::TRANSPARENT;

use super::canvas::{Area, Canvas, Pixel, TextAnchor, in_units};
use super::font::{Font, LABEL, TICK};
use super::paint::Paint;
use super::ruler::Ruler;
use super::surface::{Drawn, Group, Surface, pixels, units};

/// The room below a plot for its ticks and its axis's title.
pub(super) const BELOW: f64 = 44.0;
/// The part of [`BELOW`] that is left empty.
const FOOT: f64 = 3.5;

/// A place in a plot, by the values of its two rulers.
pub(super) type Coordinate = (f64, f64);

/// The lines that come with an axis's labels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AxisLines {
    None,
    /// The axis itself, with a mark at each tick.
    Ticks,
    /// A line across the plot at each tick.
    Grid,
    TicksAndGrid,
}

/// A panel's plotters chart.
pub(super) struct Plot<'c, S: Surface> {
    pub canvas: &'c Canvas<S>,
    pub chart: ChartContext<'c, S, Cartesian2d<Ruler, Ruler>>,
    /// Where the data is.
    pub area: Area,
    /// The whole panel, with its labels.
    outer: Area,
}

impl<'c, S: Surface> Plot<'c, S> {
    /// A plot whose data fills `area`. What `outer` has to the left and below is for the labels.
    pub fn new(canvas: &'c Canvas<S>, outer: Area, area: Area, x: Ruler, y: Ruler) -> Drawn<S, Self> {
        let (left, top) = in_units((outer.left, area.top));
        let (right, bottom) = in_units((area.right, area.bottom.max(outer.bottom - FOOT)));
        // A chart's last coordinate is one unit short of its area's edge.
        let panel = canvas.root.clone().shrink((left, top), (right - left + 1, bottom - top + 1));
        let chart = ChartBuilder::on(&panel)
            .y_label_area_size(units(area.left) - left)
            .x_label_area_size(bottom - units(area.bottom))
            .build_cartesian_2d(x, y)?;
        Ok(Self { canvas, chart, area, outer })
    }

    pub fn x_axis(&mut self, title: &str, lines: AxisLines) -> Drawn<S> {
        let Self { canvas, area, outer, .. } = *self;
        let title = LABEL.fit(title, outer.width());
        let half = LABEL.width(&title) / 2.0;
        let mut mesh = self.chart.configure_mesh();
        mesh.disable_y_axis().disable_y_mesh().set_all_tick_mark_size(units(4.0));
        mesh.label_style(canvas.font(TICK, TextAnchor::Centre))
            .bold_line_style(canvas.stroke(Paint::Grid, 1.0));
        match lines {
            AxisLines::None => mesh.disable_x_mesh().axis_style(TRANSPARENT),
            AxisLines::Ticks => mesh.disable_x_mesh().axis_style(canvas.stroke(Paint::Muted, 1.0)),
            AxisLines::Grid => mesh.axis_style(TRANSPARENT),
            AxisLines::TicksAndGrid => mesh.axis_style(canvas.stroke(Paint::Muted, 1.0)),
        };
        if area.centre().0 + half <= outer.right {
            return mesh.axis_desc_style(canvas.font(LABEL, TextAnchor::Centre)).x_desc(title).draw();
        }
        // The mesh can only centre a title under the data, and this one needs the room under the labels too.
        mesh.draw()?;
        canvas.text(&title, (outer.right, outer.bottom - FOOT - LABEL.size / 2.0), LABEL, TextAnchor::Right)
    }

    pub fn y_axis(&mut self, title: &str, labels: Font, lines: AxisLines) -> Drawn<S> {
        let canvas = self.canvas;
        let mut mesh = self.chart.configure_mesh();
        mesh.disable_x_axis().disable_x_mesh().axis_style(TRANSPARENT).set_all_tick_mark_size(units(3.5));
        if lines == AxisLines::None {
            mesh.disable_y_mesh();
        }
        mesh.bold_line_style(canvas.stroke(Paint::Grid, 1.0))
            .label_style(canvas.font(labels, TextAnchor::Right))
            .axis_desc_style(canvas.font(LABEL, TextAnchor::Centre))
            .y_desc(title)
            .draw()
    }

    pub fn pixel_at(&self, at: Coordinate) -> Pixel {
        let (x, y) = self.chart.plotting_area().map_coordinate(&at);
        (pixels(x), pixels(y))
    }

    /// How far along x one pixel reaches.
    pub fn x_of_a_pixel(&self) -> f64 {
        let range = self.chart.x_range();
        (range.end - range.start) / self.area.width()
    }

    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = Coordinate>,
        paint: Paint,
        width: f64,
    ) -> Drawn<S> {
        self.chart.draw_series(LineSeries::new(points, self.canvas.stroke(paint, width))).map(drop)
    }

    /// Draws a line from one side of the plot to the other, at `x`.
    pub fn rule(&mut self, x: f64, paint: Paint) -> Drawn<S> {
        let range = self.chart.y_range();
        self.line([(x, range.start), (x, range.end)], paint, 1.0)
    }

    /// Draws rectangles, each given by two opposite corners.
    pub fn rectangles(&mut self, all: impl IntoIterator<Item = [Coordinate; 2]>, paint: Paint) -> Drawn<S> {
        let fill = self.canvas.fill(paint);
        self.chart.draw_series(all.into_iter().map(|corners| Rectangle::new(corners, fill))).map(drop)
    }

    /// Draws `text` at `offset` pixels from a coordinate, even if that is outside the data.
    pub fn label(
        &mut self,
        text: &str,
        at: Coordinate,
        offset: Pixel,
        font: Font,
        anchor: TextAnchor,
    ) -> Drawn<S> {
        let text = Text::new(text.to_owned(), in_units(offset), self.canvas.font(font, anchor));
        self.chart.plotting_area().draw(&(EmptyElement::at(at) + text))
    }

    /// Draws a faint dashed line.
    pub fn ghost(&mut self, points: &[Coordinate], paint: Paint) -> Drawn<S> {
        self.canvas.group(Group::Ghost, || self.line(points.iter().copied(), paint, 1.5))
    }

    /// Draws a ghost's line so that it shows on other marks, whatever their colour.
    pub fn ghost_on_top(&mut self, points: &[Coordinate]) -> Drawn<S> {
        self.line(points.iter().copied(), Paint::Paper, 1.5)?;
        self.ghost(points, Paint::Ink)
    }
}
