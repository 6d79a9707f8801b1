//! The sections of a scenario's file that ask questions.

use hitcurve_base::error::Result;

use crate::scenario::source::document::{Entry, Item};

/// The question sections as the file has them, before they are checked against rules and stats.
///
/// A search reads these again, with another grid or with some left out. It takes this apart field by field, so a new
/// section does not compile until the search says what becomes of it.
pub(crate) struct QuestionSections {
    /// `None` asks for every output.
    pub outputs: Option<Vec<Item>>,
    pub fight: Option<Item>,
    pub kill: Option<Item>,
    pub metrics: Vec<Entry>,
    pub compare: Option<Item>,
    pub expectations: Vec<Item>,
    pub charts: Vec<Item>,
}

impl QuestionSections {
    pub fn of(document: &Item) -> Result<Self> {
        let list = |key: &str| document.list(key).map(<[Item]>::to_vec);
        Ok(Self {
            outputs: document.get("outputs").map(|_| list("outputs")).transpose()?,
            fight: document.get("fight").cloned(),
            kill: document.get("kill").cloned(),
            metrics: document.section("metrics")?.to_vec(),
            compare: document.get("compare").cloned(),
            expectations: list("expect")?,
            charts: list("chart")?,
        })
    }

    /// Every string in these sections, however deep.
    pub fn texts(&self) -> Vec<&str> {
        let Self { outputs, fight, kill, metrics, compare, expectations, charts } = self;
        let lists = outputs.iter().flatten().chain(expectations).chain(charts);
        let tables =
            [fight, kill, compare].into_iter().flatten().chain(metrics.iter().map(|entry| &entry.item));
        lists.chain(tables).flat_map(Item::texts).collect()
    }
}
