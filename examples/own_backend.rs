//! Draws a report's charts in a picture of your own, with plotters: `cargo run --example own_backend`.

use std::error::Error;

use hitcurve::{Overrides, RunOptions, Scenario};
use plotters::prelude::{IntoDrawingArea, SVGBackend};

const SCENARIO: &str = r#"
    title = "How often does +5 hit?"
    rules = "d20"

    [[sweep]]
    stat = "defender.ac"
    from = 8
    to = 26
"#;
const WIDTH: u32 = 640;

fn main() -> Result<(), Box<dyn Error>> {
    let scenario = Scenario::parse(SCENARIO, "armour.toml", &Overrides::default())?;
    let charts = scenario.run(&RunOptions::default())?.charts();
    let pair = &charts[..2];

    // Any other backend does as well, such as a bitmap, a window or a canvas.
    let height = pair.iter().map(|chart| chart.height(WIDTH)).fold(0, u32::max);
    let picture = SVGBackend::new("armour.svg", (2 * WIDTH, height)).into_drawing_area();
    for (chart, half) in pair.iter().zip(picture.split_evenly((1, 2))) {
        chart.draw(&half)?;
    }
    Ok(picture.present()?)
}
