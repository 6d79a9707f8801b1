//! Renders a chart's SVG as PNG, with the embedded font and no other.

use std::io;
use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Source};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

const SCALE: f32 = 1.5;

static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut database = Database::new();
        for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
            database.load_font_source(Source::Binary(Arc::new(font)));
        }
        database.set_sans_serif_family("DejaVu Sans");
        database
    })
});

pub(in crate::report) fn png(svg: &str) -> io::Result<Vec<u8>> {
    let resolvers = Resolvers { font: &*FONTS, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(io::Error::other)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * SCALE) as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| io::Error::other("the chart is too large"))?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(io::Error::other)
}
