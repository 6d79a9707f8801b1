//! Tables of DejaVu Sans' advance widths, so that charts can measure text without carrying the fonts.

use std::error::Error;
use std::fs;
use std::path::Path;

use ttf_parser::{Face, GlyphId};

/// The scripts from here on are not in the font, and are a full em wide.
const FIRST_FULL_WIDTH: char = '\u{2e80}';
const PARTS_OF_AN_EM: f64 = 128.0;

pub fn write(out: &Path) -> Result<(), Box<dyn Error>> {
    let regular = advances(dejavu::sans::regular())?;
    let bold = advances(dejavu::sans::bold())?;
    let source = format!(
        "const PARTS_OF_AN_EM: f64 = {PARTS_OF_AN_EM:?};\n\
         static REGULAR: &[u8] = &{regular:?};\n\
         static BOLD: &[u8] = &{bold:?};\n"
    );
    Ok(fs::write(out.join("widths.rs"), source)?)
}

/// By code point. A letter that the font lacks is as wide as the box that it shows instead.
fn advances(font: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let face = Face::parse(font, 0)?;
    let advance = |letter: char| {
        let glyph = face.glyph_index(letter).unwrap_or(GlyphId(0));
        let ems = f64::from(face.glyph_hor_advance(glyph).unwrap_or(0)) / f64::from(face.units_per_em());
        (ems * PARTS_OF_AN_EM).round() as u8
    };
    Ok(('\0'..FIRST_FULL_WIDTH).map(advance).collect())
}
