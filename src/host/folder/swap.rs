//! Exchanges a folder's files for staged ones, with a rollback journal: the steps can be undone from any point, by this
//! run or by the next. The caller holds the folder's lock.

use std::fs;
use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};

use super::ownership::InputFiles;
use super::{is_taken, names_in};

/// In a staging folder: the files to put in place, and those that they displace.
pub(super) const NEW: &str = "new";
const OLD: &str = "old";
/// Lists the new files that displace none. It exists from before the first change until after the last.
const JOURNAL: &str = "journal";

/// A report's folder, and the staging folder whose files are to go into it.
pub(super) struct Swap<'a> {
    pub folder: &'a Path,
    pub staging: &'a Path,
}

/// One step of a swap. A run may be killed between any two.
enum SwapStep<'a> {
    /// Writes the journal.
    Begin { added: Vec<&'a str> },
    /// Moves a stale file to `old`.
    Retire(&'a str),
    /// Backs up a file that is about to be replaced, in `old`.
    BackUp(&'a str),
    /// Moves a staged file into place.
    Place(&'a str),
    /// Removes the journal, which commits the swap.
    Finish,
}

/// Whether `staging` may hold the only copy of an earlier report's files.
pub(super) fn is_unfinished(staging: &Path) -> bool {
    staging.join(JOURNAL).exists()
}

impl Swap<'_> {
    /// Removes `stale` and puts `names` in place, or else leaves the folder as it was.
    pub fn perform(&self, names: &[&str], stale: &[String], inputs: &InputFiles) -> Result<()> {
        let Err(error) = self.steps(names, stale)?.iter().try_for_each(|step| self.take(step)) else {
            return Ok(());
        };
        Err(match self.undo(inputs) {
            Ok(()) => error.note("the folder is as it was"),
            Err(second) => error.note(second.message()).note(format!(
                "the earlier files are in {}, and the next run puts them back",
                self.staging.join(OLD).display()
            )),
        })
    }

    /// Plans the swap. Stale files go first: where letter case does not count, `DPS.svg` is in the way of `dps.svg`.
    fn steps<'n>(&self, names: &[&'n str], stale: &'n [String]) -> Result<Vec<SwapStep<'n>>> {
        let present = list(self.folder)?;
        let (replaced, added): (Vec<&str>, Vec<&str>) =
            names.iter().partition(|name| present.iter().any(|own| own == *name));
        let mut steps = vec![SwapStep::Begin { added }];
        steps.extend(stale.iter().map(|name| SwapStep::Retire(name)));
        steps.extend(replaced.into_iter().map(SwapStep::BackUp));
        steps.extend(names.iter().copied().map(SwapStep::Place));
        steps.push(SwapStep::Finish);
        Ok(steps)
    }

    fn take(&self, step: &SwapStep<'_>) -> Result<()> {
        let journal = self.staging.join(JOURNAL);
        match step {
            SwapStep::Begin { added } => fs::create_dir(self.staging.join(OLD))
                .and_then(|()| fs::write(journal, added.join("\n")))
                .map_err(|cause| Error::io("write to", self.folder, &cause)),
            SwapStep::Retire(name) => fs::rename(self.current(name), self.old(name))
                .map_err(|cause| Error::io("remove", &self.current(name), &cause)),
            // With a link, a reader never finds the file missing. Not every file system has them.
            SwapStep::BackUp(name) => fs::hard_link(self.current(name), self.old(name))
                .or_else(|_| fs::rename(self.current(name), self.old(name)))
                .map_err(|cause| Error::io("write", &self.current(name), &cause)),
            SwapStep::Place(name) => fs::rename(self.staged(name), self.current(name))
                .map_err(|cause| Error::io("write", &self.current(name), &cause)),
            SwapStep::Finish => {
                fs::remove_file(journal).map_err(|cause| Error::io("write to", self.folder, &cause))
            }
        }
    }

    /// Puts the earlier files back, but not over any that the user has saved or read since.
    /// If this too is cut short, it can be done again.
    pub fn undo(&self, inputs: &InputFiles) -> Result<()> {
        if !is_unfinished(self.staging) {
            return Ok(());
        }
        let journal = self.staging.join(JOURNAL);
        let added = fs::read_to_string(&journal).map_err(|cause| Error::io("read", &journal, &cause))?;
        let is_placed =
            |name: &str| !is_taken(&self.staged(name)) && inputs.allow_removing(&self.current(name));
        for name in list(self.folder)? {
            if added.lines().any(|line| line == name) && is_placed(&name) {
                let path = self.current(&name);
                fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))?;
            }
        }
        for name in list(&self.staging.join(OLD))? {
            let path = self.current(&name);
            if !is_taken(&path) || is_placed(&name) {
                fs::rename(self.old(&name), &path).map_err(|cause| Error::io("restore", &path, &cause))?;
            }
        }
        self.take(&SwapStep::Finish)
    }

    fn current(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.staging.join(NEW).join(name)
    }

    fn old(&self, name: &str) -> PathBuf {
        self.staging.join(OLD).join(name)
    }
}

fn list(folder: &Path) -> Result<Vec<String>> {
    names_in(folder).map_err(|cause| Error::io("read", folder, &cause))
}

#[cfg(test)]
mod tests {
    use super::super::recover;
    use super::super::staging::PREFIX;
    use super::*;

    const EARLIER: [&str; 3] = ["compare.csv", "reasons.csv", "results.csv"];
    const LATER: [&str; 3] = ["reasons.csv", "results.csv", "weights.csv"];
    /// Passes for the header of each of those.
    const HEADER: &str = "trials,outcome,reason,share,share_exact,rank,value,delta,delta_low,delta_high,\
                          stat,span,weight,weight_low,weight_high";

    fn report(names: [&str; 3], row: &str) -> Vec<(String, String)> {
        names.map(|name| (name.into(), format!("{HEADER}\n{row}"))).into()
    }

    fn contents(folder: &Path) -> Vec<(String, String)> {
        let read = |name: String| (name.clone(), fs::read_to_string(folder.join(name)).unwrap_or_default());
        names_in(folder).unwrap().into_iter().map(read).collect()
    }

    /// Gives `test` a folder with the earlier report in place and the later one staged.
    fn with_swap(test: impl FnOnce(&Swap<'_>, &[String])) {
        let folder = tempfile::tempdir().unwrap();
        let staging = folder.path().join(format!("{PREFIX}abc123"));
        let swap = Swap { folder: folder.path(), staging: &staging };
        fs::create_dir_all(staging.join(NEW)).unwrap();
        for (name, text) in report(EARLIER, "earlier") {
            fs::write(swap.current(&name), text).unwrap();
        }
        for (name, text) in report(LATER, "later") {
            fs::write(swap.staged(&name), text).unwrap();
        }
        test(&swap, &["compare.csv".into()]);
    }

    #[test]
    fn whichever_rename_fails_the_earlier_report_stays_whole() {
        for missing in LATER {
            with_swap(|swap, stale| {
                fs::remove_file(swap.staged(missing)).unwrap();
                let error = swap.perform(&LATER, stale, &InputFiles::new([])).unwrap_err();
                assert!(error.message().contains(missing) && !is_unfinished(swap.staging));
                fs::remove_dir_all(swap.staging).unwrap();
                assert_eq!(contents(swap.folder), report(EARLIER, "earlier"));
            });
        }
    }

    #[test]
    fn wherever_a_run_is_killed_the_next_finds_one_whole_report() {
        const STEPS: usize = 8;
        for taken in 0..=STEPS {
            with_swap(|swap, stale| {
                let steps = swap.steps(&LATER, stale).unwrap();
                assert_eq!(steps.len(), STEPS);
                steps[..taken].iter().for_each(|step| swap.take(step).unwrap());
                recover(swap.folder, &InputFiles::new([])).unwrap();
                let whole = if taken == STEPS { report(LATER, "later") } else { report(EARLIER, "earlier") };
                assert_eq!(contents(swap.folder), whole, "after {taken} steps");
            });
        }
    }

    #[test]
    fn what_the_user_saved_after_a_kill_stays() {
        with_swap(|swap, stale| {
            let steps = swap.steps(&LATER, stale).unwrap();
            steps[..steps.len() - 1].iter().for_each(|step| swap.take(step).unwrap());
            let saved = ["compare.csv", "results.csv", "weights.csv"].map(|name| swap.current(name));
            saved.iter().for_each(|path| fs::write(path, "mine").unwrap());
            recover(swap.folder, &InputFiles::new([])).unwrap();
            assert_eq!(saved.map(|path| fs::read_to_string(path).unwrap()), ["mine"; 3]);
        });
    }
}
