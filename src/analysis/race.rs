//! Who leads at each step of the x axis, and where that changes.

use super::Estimate;

/// The lead along the x axis.
pub(crate) struct Race {
    /// The baseline's point at the x axis's first step.
    pub origin: usize,
    pub stretches: Vec<Stretch>,
}

/// Neighbouring steps of the x axis with the same lead.
pub(crate) struct Stretch {
    pub lead: Lead,
    pub steps: Vec<usize>,
}

/// A contender is given by the offset of its point from the baseline's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Lead {
    Clear(usize),
    Tied(Vec<usize>),
    TooClose,
    Unknown,
    /// `where` bars them all.
    Nobody,
}

/// One clear leader gives way to another.
pub(crate) struct Crossing {
    /// The old leader's last step.
    pub before: usize,
    /// The new leader's first.
    pub after: usize,
    pub leader: usize,
    pub old_leader: usize,
}

impl Race {
    pub fn crossings(&self) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        let mut latest: Option<(usize, &Stretch)> = None;
        for stretch in &self.stretches {
            let Lead::Clear(leader) = stretch.lead else { continue };
            if let Some((earlier, its_stretch)) = latest
                && earlier != leader
            {
                crossings.push(Crossing {
                    before: its_stretch.last(),
                    after: stretch.first(),
                    leader,
                    old_leader: earlier,
                });
            }
            latest = Some((leader, stretch));
        }
        crossings
    }

    pub(super) fn add(&mut self, step: usize, lead: Lead) {
        match self.stretches.last_mut() {
            Some(stretch) if stretch.lead == lead => stretch.steps.push(step),
            _ => self.stretches.push(Stretch { lead, steps: vec![step] }),
        }
    }
}

impl Stretch {
    pub fn first(&self) -> usize {
        self.steps[0]
    }

    pub fn last(&self) -> usize {
        self.steps[self.steps.len() - 1]
    }
}

pub(super) fn lead(scores: &[Estimate], contenders: &[usize], factor: f64) -> Lead {
    if scores.is_empty() {
        return Lead::Nobody;
    } else if scores.iter().any(|score| score.is_missing()) {
        return Lead::Unknown;
    }
    let best =
        scores.iter().fold(scores[0], |best, &score| if score.value > best.value { score } else { best });
    let level: Vec<usize> =
        (0..scores.len()).filter(|&index| !best.minus(scores[index]).is_clear_of_zero(factor)).collect();
    match level[..] {
        [only] => Lead::Clear(contenders[only]),
        _ if level.iter().any(|&index| scores[index].is_sampled()) => Lead::TooClose,
        _ => Lead::Tied(level.into_iter().map(|index| contenders[index]).collect()),
    }
}
