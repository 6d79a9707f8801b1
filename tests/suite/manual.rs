//! Runs the manual's examples.
//!
//! A block fenced as `toml duel.toml` is saved under that name. In a `console` block each `$` line is
//! run, and must print the lines below it, of which `…` stands for any. It must exit 0 unless its
//! line ends with a comment such as `# exits 1`.

use std::fs;

use crate::sandbox::{Sandbox, in_project};

/// Returns how many commands it ran, and adds each line that was not printed to `faults`.
fn follow(page: &str, faults: &mut Vec<String>) -> usize {
    let (sandbox, mut commands) = (Sandbox::new(), 0);
    sandbox.shell(&format!("cp -R '{}' .", in_project("scenarios").display())).exits(0);
    for block in page.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        if let Some((_, file)) = fence.split_once(' ') {
            sandbox.write(file, format!("{body}\n"));
        }
        for example in format!("\n{body}").split("\n$ ").skip(1).filter(|_| fence == "console") {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let code = command.rsplit_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
            let ran = sandbox.shell(&format!("exec 2>&1; {command}")).exits(code);
            let mut printed = ran.stdout.lines().map(str::trim_end);
            let mut shown = shown.lines().filter(|line| !matches!(line.trim(), "" | "…"));
            if let Some(line) = shown.find(|&line| !printed.any(|found| found == line)) {
                faults.push(format!("`{command}` does not print\n{line}\nbut\n{}", ran.stdout));
            }
            commands += 1;
        }
    }
    commands
}

fn pages() -> Vec<std::path::PathBuf> {
    fs::read_dir(in_project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .chain([in_project("README.md")])
        .collect()
}

#[test]
#[cfg(unix)]
fn the_examples_print_what_the_manual_shows() {
    let mut faults = Vec::new();
    let commands: usize =
        pages().iter().map(|page| follow(&fs::read_to_string(page).unwrap(), &mut faults)).sum();
    assert!(commands >= 15);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("\n```").step_by(2).flat_map(str::lines);
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let anchor =
        |heading: &str| heading.trim_start_matches('#').trim().chars().filter(is_kept).collect::<String>();
    prose
        .filter(|line| line.starts_with('#'))
        .map(|line| anchor(line).to_lowercase().replace(' ', "-"))
        .collect()
}

#[test]
fn links_within_the_project_lead_somewhere() {
    for page in pages().into_iter().chain([in_project("CHANGELOG.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|own| own == anchor);
            assert!(anchor.is_empty() || has_anchor(), "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_manual_states_every_limit() {
    for limit in hitcurve_base::limits::ALL {
        let row = format!("| {} | {} |", hitcurve_base::number::grouped(limit.most), limit.what);
        assert!(include_str!("../../docs/limits.md").contains(&row), "missing: {row}");
    }
}
