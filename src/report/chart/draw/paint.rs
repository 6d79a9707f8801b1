//! What a shape is painted with. Files and print are light; `picture.css` makes the same SVG dark.

use crate::report::chart::palette::{Colour, WHITE, blend};

const INK: Colour = [0x1f, 0x29, 0x33];
const BLACK: Colour = [0, 0, 0];

/// On the dark page, no series has less luminance than this.
const DIMMEST: f64 = 0.15;
/// A series with more luminance than this keeps its colour on the dark page.
const BRIGHT_ENOUGH: f64 = 0.3;
/// On more than this luminance, black has more contrast than white.
const TAKES_BLACK: f64 = 0.18;
/// On more than this luminance, ink has more contrast than white.
const TAKES_INK: f64 = 0.225;

/// One of the theme's colours, or a colour of its own for each theme.
#[derive(Clone, Copy)]
pub(super) enum Paint {
    Paper,
    Ink,
    Muted,
    Grid,
    Own { light: Colour, dark: Colour },
}

impl Paint {
    /// The same in both themes, for a colour that stands for a value.
    pub fn fixed(colour: Colour) -> Self {
        Self::Own { light: colour, dark: colour }
    }

    /// A series' colour, brightened for the dark page where it would be lost. Of two colours, the lighter stays so.
    pub fn series(light: Colour) -> Self {
        let wanted = DIMMEST + luminance(light) * (1.0 - DIMMEST / BRIGHT_ENOUGH);
        // White alone would wash the hue out.
        let strongest = light.into_iter().fold(1, u8::max);
        let vivid = light.map(|channel| (u32::from(channel) * 255 / u32::from(strongest)) as u8);
        let bright = blend(vivid, WHITE, 0.35);
        let mut shades = (0..64).map(|part| blend(light, bright, f64::from(part) / 64.0));
        Self::Own { light, dark: shades.find(|&shade| luminance(shade) >= wanted).unwrap_or(bright) }
    }

    /// The paint for text on a shape of this paint.
    pub fn contrasting(self) -> Self {
        let Self::Own { light, dark } = self else { return Self::Ink };
        let on_light = if luminance(light) > TAKES_INK { INK } else { WHITE };
        if dark == light {
            return Self::fixed(on_light);
        }
        Self::Own { light: on_light, dark: if luminance(dark) > TAKES_BLACK { BLACK } else { WHITE } }
    }

    pub fn light(self) -> Colour {
        match self {
            Self::Paper => WHITE,
            Self::Ink => INK,
            Self::Muted => [0x5b, 0x66, 0x70],
            Self::Grid => [0xe4, 0xe7, 0xeb],
            Self::Own { light, .. } => light,
        }
    }

    /// Its colour on the dark page, if it has its own. The page's CSS has those of paper and ink.
    pub fn dark(self) -> Colour {
        if let Self::Own { dark, .. } = self { dark } else { self.light() }
    }
}

/// A colour as CSS and SVG write it: `#RRGGBB`.
pub(super) fn hex([red, green, blue]: Colour) -> impl std::fmt::Display {
    std::fmt::from_fn(move |out| write!(out, "#{:06X}", u32::from_be_bytes([0, red, green, blue])))
}

/// Relative luminance, from 0 for black to 1 for white, with sRGB's curve taken as a plain power.
fn luminance(colour: Colour) -> f64 {
    let [red, green, blue] = colour.map(|channel| libm::pow(f64::from(channel) / 255.0, 2.2));
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::chart::palette::{Stroke, diverging, diverging_in_the_dark, sequential};

    /// `--paper` in `base.css`.
    const DARK_PAPER: Colour = [0x14, 0x19, 0x1f];

    /// The contrast ratio, as WCAG defines it.
    fn contrast(a: Colour, b: Colour) -> f64 {
        let [a, b] = [a, b].map(|colour| {
            let linear = colour.map(|channel| libm::pow((f64::from(channel) / 255.0 + 0.055) / 1.055, 2.4));
            0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05
        });
        a.max(b) / a.min(b)
    }

    fn levels() -> impl Iterator<Item = f64> {
        (0..=64).map(|part| f64::from(part) / 64.0)
    }

    #[test]
    fn every_series_stands_out_on_the_dark_page() {
        for colour in (0..12).map(|index| Stroke::distinct(index).colour).chain(levels().map(sequential)) {
            assert!(contrast(Paint::series(colour).dark(), DARK_PAPER) >= 3.0, "{colour:?}");
        }
    }

    #[test]
    fn text_can_be_read_on_every_bar_and_on_every_change_in_the_dark() {
        let bars = (0..12).map(|index| Paint::series(Stroke::distinct(index).colour));
        let cells =
            levels().map(|level| Paint::Own { light: diverging(level), dark: diverging_in_the_dark(level) });
        for paint in bars.chain(cells) {
            assert!(contrast(paint.contrasting().dark(), paint.dark()) >= 4.4, "{:?}", paint.light());
        }
    }
}
