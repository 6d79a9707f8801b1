//! Whether a number counts percent.

/// What a number of a stat or a formula stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unit {
    #[default]
    Plain,
    /// The number counts percent: 15 is 15%.
    Percent,
    /// The number was written `15%`, and holds 0.15.
    Fraction,
    /// A `%` went into only some of the values, or into them as a factor.
    Mixed,
}

impl Unit {
    /// The unit of a stat whose values, but for zeros, have these `units`.
    pub fn common(mut units: impl Iterator<Item = Self>) -> Self {
        let first = units.next().unwrap_or_default();
        units.fold(first, |so_far, unit| match (so_far, unit) {
            _ if so_far == unit => unit,
            (Self::Percent, Self::Plain) | (Self::Plain, Self::Percent) => Self::Percent,
            _ => Self::Mixed,
        })
    }
}
