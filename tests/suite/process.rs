//! The binary among its neighbours: pipes, signals, terminals, full disks and editors.

use crate::sandbox::Sandbox;

#[test]
fn version_help_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.run("--version").exits(0).prints(env!("CARGO_PKG_VERSION"));
    for command in ["", "run", "explain", "solve", "check", "diff", "new", "rules", "completions"] {
        sandbox.run(&format!("{command} --help")).exits(0).prints("Example");
    }
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&format!("completions {shell}")).exits(0).prints("watch");
    }
}

#[test]
fn colour_and_progress_are_for_terminals_only() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'")]);
    assert_eq!(sandbox.run("check x.toml").stderr, "");
    let is_coloured = |variables: &[(&str, &str)]| {
        sandbox
            .command("check y.toml")
            .env_clear()
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stderr
            .contains(&0x1b)
    };
    assert!(
        !is_coloured(&[])
            && is_coloured(&[("CLICOLOR_FORCE", "1")])
            && !is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
    );
}

#[test]
fn a_closed_pipe_is_no_error_and_the_report_is_still_written() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'")]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("run x.toml --format csv").stdout(writer).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty() && sandbox.path("reports/x/results.csv").exists()
    );
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Stdio};

    use super::*;

    #[test]
    fn a_full_disk_is_an_error_that_keeps_the_earlier_report() {
        let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'\ntrials = 1000")]);
        sandbox.shell("hitcurve rules elin > /dev/full").refuses(&["No space left"]);
        sandbox.results("");
        let before = sandbox.files("reports/x");
        sandbox.shell("trap '' XFSZ; ulimit -f 4; hitcurve run x.toml --seed 1").refuses(&["cannot write"]);
        assert!(sandbox.files("reports/x") == before);
    }

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    #[test]
    fn watch_follows_saves_survives_errors_and_ends_on_ctrl_c() {
        let rules = |sides: &str| {
            format!(
                "outcomes miss, hit\ninput defender.ac: int = 0\nif d{sides} > defender.ac {{ result hit }}\nresult miss"
            )
        };
        let sandbox =
            Sandbox::with_rules(&rules("4"), "[[sweep]]\ntable = 'data/mobs.csv'\ninto = 'defender'");
        sandbox.write("data/mobs.csv", "name,ac\nRat,1");
        let mut command = sandbox.command("run x.toml --watch --format csv --method exact --quiet");
        let mut running = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        let (sender, lines) = std::sync::mpsc::channel();
        let stderr = BufReader::new(running.0.stderr.take().unwrap());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let wait_until = |is_done: &dyn Fn(&str) -> bool| {
            while !is_done(&lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap()) {}
        };
        let wait_for_hit = |hit: f64| {
            wait_until(&|line| line.starts_with("Watching") && sandbox.table("results").first("hit") == hit)
        };

        wait_for_hit(0.75);
        sandbox.write("data/mobs.csv", "name,ac\nRat,2");
        wait_for_hit(0.5);
        sandbox.write("x.rules", rules("?"));
        wait_until(&|line| line.starts_with("error"));
        // As many editors do, by a rename.
        sandbox.write("draft", rules("10"));
        std::fs::rename(sandbox.path("draft"), sandbox.path("x.rules")).unwrap();
        wait_for_hit(0.8);
        sandbox.shell(&format!("kill -INT {}", running.0.id())).exits(0);
        assert_eq!(running.0.wait().unwrap().code(), Some(130));
    }
}
