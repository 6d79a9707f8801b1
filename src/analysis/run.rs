//! How to run a scenario.

/// Which of the two independent answers to compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Sample, solve, and check one against the other.
    #[default]
    Both,
    /// Only sample.
    Sample,
    /// Only solve.
    Exact,
}

/// How to run a scenario. Only the method can change its results.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub(crate) method: Method,
    pub(crate) threads: usize,
}

impl RunOptions {
    /// Chooses the method; the default is [`Method::Both`].
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Uses so many threads; 0, the default, means one for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}
