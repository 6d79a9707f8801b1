//! Probability distributions of rolled values, and the operators on them.

pub(crate) mod closed_form;
pub(crate) mod continuous;
pub(crate) mod dense;
pub(crate) mod dice;
pub(crate) mod factor;
pub(crate) mod order_statistics;
pub(crate) mod possible;
pub(crate) mod shortcut;
