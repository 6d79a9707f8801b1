//! `run --watch`.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::sandbox::Sandbox;

const OVER_MOBS: &str = "[[sweep]]\ntable = 'data/mobs.csv'\ninto = 'defender'";

fn rules(sides: &str) -> String {
    format!(
        "outcomes miss, hit\ninput defender.ac: int = 0\nif d{sides} > defender.ac {{ result hit }}\nresult miss"
    )
}

struct Watching<'a> {
    sandbox: &'a Sandbox,
    child: Child,
    stderr: Receiver<String>,
}

impl<'a> Watching<'a> {
    fn start(sandbox: &'a Sandbox, paths: &str) -> Self {
        let mut command =
            sandbox.command(&format!("run {paths} --watch --format csv --method exact --quiet"));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (sender, stderr) = mpsc::channel();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { sandbox, child, stderr }
    }

    fn wait_for(&self, text: &str) {
        while !self.stderr.recv_timeout(Duration::from_secs(60)).unwrap().contains(text) {}
    }

    fn wait_for_hit(&self, hit: f64) {
        self.wait_for("Watching");
        while self.sandbox.table("results").first("hit") != hit {
            self.wait_for("Watching");
        }
    }

    fn after(&self, line: &str) -> &Self {
        self.sandbox.shell(line).exits(0);
        self
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn it_follows_saves_survives_errors_and_ends_on_ctrl_c() {
    let sandbox = Sandbox::with_rules(&rules("4"), OVER_MOBS);
    sandbox.write("data/mobs.csv", "name,ac\nRat,1");
    let mut watching = Watching::start(&sandbox, "x.toml");
    watching.wait_for_hit(0.75);
    sandbox.write("data/mobs.csv", "name,ac\nRat,2");
    watching.wait_for_hit(0.5);
    sandbox.write("x.rules", rules("?"));
    watching.wait_for("error");
    // As many editors do, by a rename.
    sandbox.write("draft", rules("10"));
    watching.after("mv draft x.rules").wait_for_hit(0.8);
    watching.after(&format!("kill -INT {}", watching.child.id()));
    assert_eq!(watching.child.wait().unwrap().code(), Some(130));
}

#[test]
fn it_follows_the_tables_that_rules_and_scenario_look_up() {
    let rules = "outcomes miss, hit\ntable cover = \"cover.csv\"\ninput defender.ac: int = 0\n\
        if d10 > defender.ac + cover[1].ac { result hit }\nresult miss";
    let sandbox = Sandbox::with(&[
        ("x.toml", "rules = 'game/x.rules'\ntables.mobs = 'mobs.csv'\ndefender.ac = 'mobs[\"Rat\"].ac'"),
        ("mobs.csv", "name,ac\nRat,1"),
        ("game/x.rules", rules),
        ("game/cover.csv", "level,ac\n1,0"),
    ]);
    let watching = Watching::start(&sandbox, "x.toml");
    watching.wait_for_hit(0.9);
    sandbox.write("mobs.csv", "name,ac\nRat,2");
    watching.wait_for_hit(0.8);
    sandbox.write("game/cover.csv", "level,ac\n2,3");
    watching.wait_for("has no row");
    sandbox.write("game/cover.csv", "level,ac\n1,3");
    watching.wait_for_hit(0.5);
}

#[test]
fn it_notices_a_folder_that_is_removed_and_made_again() {
    let sandbox = Sandbox::with(&[
        ("game/x.toml", &format!("rules = 'x.rules'\n{OVER_MOBS}")),
        ("game/x.rules", &rules("10")),
        ("game/data/mobs.csv", "name,ac\nRat,1"),
    ]);
    let watching = Watching::start(&sandbox, "game");
    watching.wait_for_hit(0.9);
    watching.after("rm -r game/data").wait_for("cannot read");
    sandbox.write("game/data/mobs.csv", "name,ac\nRat,2");
    watching.wait_for_hit(0.8);
    watching.after("cp -R game copy; rm -r game").wait_for("cannot read");
    watching.after("sed -i s/2/3/ copy/data/mobs.csv; mv copy game").wait_for_hit(0.7);
    sandbox.write("game/data/mobs.csv", "name,ac\nRat,4");
    watching.wait_for_hit(0.6);
}

#[test]
fn it_notices_a_link_or_its_target_saved_by_a_rename() {
    let sandbox = Sandbox::with_rules(&rules("10"), OVER_MOBS);
    for ac in 1..=4 {
        sandbox.write(&format!("store/{ac}"), format!("name,ac\nRat,{ac}"));
    }
    // They differ neither in size nor in time.
    sandbox.shell("touch -r x.toml store/*; mkdir data; ln -s ../store/1 data/mobs.csv").exits(0);
    let watching = Watching::start(&sandbox, "x.toml");
    watching.wait_for_hit(0.9);
    watching.after("mv store/2 store/1").wait_for_hit(0.8);
    watching.after("ln -s ../store/3 data/draft; mv data/draft data/mobs.csv").wait_for_hit(0.7);
    watching.after("mv store/4 data/mobs.csv").wait_for_hit(0.6);
}

#[test]
fn it_spares_a_file_that_only_another_scenario_reads() {
    let table = "name,ac,trials,hit_exact\nRat,12,1,1\n";
    let sandbox = Sandbox::with(&[
        ("x.toml", "rules = 'd20'"),
        ("y.toml", "rules = 'd20'\n[[sweep]]\ntable = 'reports/x/results.csv'\ninto = 'defender'"),
        ("reports/x/results.csv", table),
    ]);
    Watching::start(&sandbox, ".").wait_for("this run reads it");
    assert_eq!(sandbox.read("reports/x/results.csv"), table);
}

#[test]
fn it_follows_a_builds_own_rules_and_tables() {
    let build =
        "[[build]]\nname = 'new'\nrules = 'new.rules'\ntables.mobs = 'new.csv'\n[[build]]\nname = 'old'";
    let sandbox = Sandbox::with_rules(&rules("4"), &format!("{OVER_MOBS}\n{build}"));
    sandbox.write("data/mobs.csv", "name,ac\nRat,1");
    sandbox.write("new.csv", "name,ac\nRat,2");
    sandbox.write("new.rules", rules("4"));
    let watching = Watching::start(&sandbox, "x.toml");
    watching.wait_for_hit(0.5);
    sandbox.write("new.rules", rules("10"));
    watching.wait_for_hit(0.8);
    sandbox.write("new.csv", "name,ac\nRat,3");
    watching.wait_for_hit(0.7);
}
