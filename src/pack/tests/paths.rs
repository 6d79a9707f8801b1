//! Where files go in a pack.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hitcurve_base::files::{Files, MemoryFiles, normalised};

use super::{files_of, round_trip, try_pack};
use crate::pack::Pack;

const MOBS: &str = "name,ac\nRat,10\n";
const RULES: &str = "outcomes miss, hit\nif d20 > mobs[\"Rat\"].ac { result hit }\nresult miss";

fn sweeping(table: &str) -> String {
    format!("rules = 'd20'\n[[sweep]]\ntable = '{table}'\ninto = 'defender'\n")
}

fn paths(pack: &Pack) -> Vec<&str> {
    pack.files.keys().map(String::as_str).collect()
}

/// A disk, seen from `/home/secret/game`.
struct FromGame(MemoryFiles);

impl Files for FromGame {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.0.open(&self.real_path(path).unwrap())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(normalised(&Path::new("/home/secret/game").join(path)))
    }
}

#[test]
fn paths_start_at_the_common_folder_however_they_are_typed() {
    let files = FromGame(files_of(&[
        ("/home/secret/game/a/x.toml", &sweeping("..\\data\\mobs.csv")),
        ("/home/secret/game/b/x.toml", &sweeping("./mobs.csv")),
        ("/home/secret/game/b/mobs.csv", "name,ac\nOgre,14\n"),
        ("/home/secret/game/data/mobs.csv", MOBS),
    ]));
    for typed in [["./b/x.toml", "a/x.toml"], ["/home/secret/game/b/x.toml", "../game/a/x.toml"]] {
        let pack = round_trip(&files, &typed);
        assert_eq!(pack.scenarios, ["b/x.toml", "a/x.toml"]);
        assert_eq!(paths(&pack), ["a/x.toml", "b/mobs.csv", "b/x.toml", "data/mobs.csv"]);
    }
}

#[test]
fn a_path_that_names_the_machine_is_written_anew() {
    let cases = [
        ("/home/secret/game/data/mobs.csv", "data/mobs.csv"),
        ("../../secret/game/data/mobs.csv", "data/mobs.csv"),
        ("/mnt/secret/mobs.csv", "files/mobs.csv"),
        ("../../../mnt/secret/mobs.csv", "files/mobs.csv"),
    ];
    for (written, packed) in cases {
        let files = FromGame(files_of(&[
            ("/home/secret/game/x.toml", &sweeping(written)),
            ("/home/secret/game/data/mobs.csv", MOBS),
            ("/mnt/secret/mobs.csv", MOBS),
        ]));
        let pack = round_trip(&files, &["x.toml"]);
        assert_eq!(paths(&pack), [packed, "x.toml"]);
        assert!(pack.files["x.toml"].contains(&format!("table = \"{packed}\"\n")));
    }
}

#[test]
fn rules_elsewhere_bring_their_tables_and_no_path_of_one_that_is_replaced() {
    let rules =
        format!("table mobs = \"../secret-2/mobs.csv\"\ntable old = \"C:\\secret\\old.csv\"\n{RULES}");
    let files = FromGame(files_of(&[
        ("/home/secret/game/x.toml", "rules = '/mnt/secret-1/x.rules'\ntables.old = 'files/mobs.csv'"),
        ("/home/secret/game/files/mobs.csv", MOBS),
        ("/mnt/secret-1/x.rules", &rules),
        ("/mnt/secret-2/mobs.csv", MOBS),
    ]));
    let pack = round_trip(&files, &["x.toml"]);
    assert_eq!(paths(&pack), ["files-2/x.rules", "files-3/mobs.csv", "files/mobs.csv", "x.toml"]);
    assert_eq!(
        pack.files["files-2/x.rules"],
        format!("table mobs = \"../files-3/mobs.csv\"\ntable old = \"old.csv\"\n{RULES}")
    );
}

#[test]
fn a_path_of_the_machine_that_enters_the_seeds_is_refused() {
    let with_path = |path: &str| {
        let scenario = format!("rules = 'd20'\n[[build]]\nname = 'own'\nrules = '{path}'");
        let rules = "outcomes miss, hit\nif d20 > 10 { result hit }\nresult miss";
        FromGame(files_of(&[("/home/secret/game/a/x.toml", &scenario), ("/home/secret/game/x.rules", rules)]))
    };
    round_trip(&with_path("..\\x.rules"), &["a/x.toml"]);
    let error = try_pack(&with_path("/home/secret/game/x.rules"), &["a/x.toml"]).err().unwrap();
    assert_eq!(
        error.message(),
        "cannot share a/x.toml: the build `own` names a file by a path of this machine"
    );
}

#[test]
fn used_rules_come_along_with_their_own_tables() {
    let files = FromGame(files_of(&[
        ("/home/secret/game/x.toml", "rules = 'main.rules'"),
        (
            "/home/secret/game/main.rules",
            "use \"/opt/secret/base.rules\"\nreplace input defender.ac: int = 9",
        ),
        (
            "/opt/secret/base.rules",
            "use d20\ntable mobs = \"mobs.csv\"\nreplace fn attack_die() -> int { return mobs[\"Rat\"].ac + d4 }",
        ),
        ("/opt/secret/mobs.csv", MOBS),
    ]));
    let pack = round_trip(&files, &["x.toml"]);
    assert_eq!(paths(&pack), ["files/base.rules", "files/mobs.csv", "main.rules", "x.toml"]);
}
