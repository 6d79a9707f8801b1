//! A report's charts on a plotters backend that is not ours.

use std::io;

use hitcurve::{Chart, Method, Overrides, RunOptions, Scenario};
use plotters::prelude::{IntoDrawingArea, SVGBackend};
use plotters_backend::{BackendColor, BackendCoord, DrawingBackend, DrawingErrorKind};

use crate::drawn::texts;

const EVERY_KIND: &str = "
title = 'Armour <b>'
rules = 'd20'
sweep = [{ stat = 'defender.ac', values = [10, 15, 20] }]
build = [{ name = 'Plain' }, { name = 'Keen', attacker.crit_from = 19 }]
chart = [
    { kind = 'lines', y = 'miss' }, { kind = 'stacked' }, { kind = 'heatmap', y = 'miss' }, { kind = 'bars', y = 'crit' },
    { kind = 'histogram' }, { kind = 'at_least' }, { kind = 'ranking', y = 'crit' },
]";

fn charts() -> Vec<Chart> {
    let scenario = Scenario::parse(EVERY_KIND, "x.toml", &Overrides::default()).unwrap();
    scenario.run(&RunOptions::default().method(Method::Exact)).unwrap().charts()
}

/// The chart on the right half of plotters' own SVG, where it has this size.
fn on_the_right(chart: &Chart, (width, height): (u32, u32)) -> String {
    let mut svg = String::new();
    let picture = SVGBackend::with_string(&mut svg, (2 * width, height)).into_drawing_area();
    chart.draw(&picture.split_horizontally(width).1).unwrap();
    drop(picture);
    svg
}

fn values_of(svg: &str, attribute: &str) -> Vec<f64> {
    let start = format!(" {attribute}=\"");
    svg.split(&start).skip(1).map(|rest| rest.split('"').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn every_kind_of_chart_stays_in_its_area_however_small() {
    let charts = charts();
    assert_eq!(charts.len(), 7);
    for chart in &charts {
        for (width, height) in [(800, chart.height(800)), (800, 150), (100, 900)] {
            let svg = on_the_right(chart, (width, height));
            assert!(svg.contains("Armour &lt;b&gt;"), "{}", chart.name());
            let across = f64::from(width)..=f64::from(2 * width);
            assert!(values_of(&svg, "x").iter().all(|x| across.contains(x)), "{} at {width}", chart.name());
            assert!(values_of(&svg, "y").iter().all(|y| (0.0..=f64::from(height)).contains(y)));
        }
    }
}

#[test]
fn a_heatmap_has_its_values_there() {
    let heatmap = charts().into_iter().find(|chart| chart.name() == "miss-heatmap").unwrap();
    assert_eq!(heatmap.subject(), "Miss chance");
    let svg = on_the_right(&heatmap, (800, heatmap.height(800)));
    // With +5, a d20 misses armour class n on n - 6 faces.
    assert!(texts(&svg).join(" ").contains("20.00% 45.00% 70.00% 20.00% 45.00% 70.00%"), "{:?}", texts(&svg));
}

#[test]
fn long_names_stay_whole_at_the_width_of_a_phone() {
    let names = [
        "Battle axe / Strength + Slaying / Fang / Plate / 30 strength",
        "Battle axe / Aim + Slaying / Fang / Chain / 25 strength + 5 dexterity",
    ];
    let text = format!(
        "rules = 'd20'\nsweep = {{ stat = 'defender.ac', values = [10, 15] }}
        build = [{{ name = '{}' }}, {{ name = '{}', attacker.bonus = 6 }}]
        chart = [{{ kind = 'ranking', y = 'hit' }}, {{ kind = 'heatmap', y = 'hit' }}]",
        names[0], names[1]
    );
    let scenario = Scenario::parse(&text, "x.toml", &Overrides::default()).unwrap();
    let charts = scenario.run(&RunOptions::default().method(Method::Exact)).unwrap().charts();
    assert_eq!(charts.len(), 2);
    for chart in charts {
        let written = texts(&on_the_right(&chart, (320, chart.height(320)))).join(" ");
        assert!(names.iter().all(|name| written.contains(name)), "{written}");
    }
}

struct Unplugged;

impl DrawingBackend for Unplugged {
    type ErrorType = io::Error;

    fn get_size(&self) -> (u32, u32) {
        (600, 400)
    }

    fn ensure_prepared(&mut self) -> Result<(), DrawingErrorKind<io::Error>> {
        Ok(())
    }

    fn present(&mut self) -> Result<(), DrawingErrorKind<io::Error>> {
        Ok(())
    }

    fn draw_pixel(&mut self, _: BackendCoord, _: BackendColor) -> Result<(), DrawingErrorKind<io::Error>> {
        Err(DrawingErrorKind::DrawingError(io::Error::other("no screen")))
    }
}

#[test]
fn a_backend_s_failure_is_an_error() {
    let error = charts()[0].draw(&Unplugged.into_drawing_area()).unwrap_err().to_string();
    assert!(error.contains("cannot draw miss-lines") && error.contains("no screen"), "{error}");
}
