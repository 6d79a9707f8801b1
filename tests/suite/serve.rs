//! `serve`, as a page or any other client on this computer meets it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};

use serde_json::{Value as Json, json};

use crate::sandbox::{Sandbox, Table, assert_exact};

const SWEEP: &str = "rules = 'd20'\ntrials = 1000\nsweep = { stat = 'defender.ac', values = [10, 15] }\n";

struct Serving {
    child: Child,
    port: u16,
    /// `?token=…`
    query: String,
}

impl Serving {
    fn start(sandbox: &Sandbox) -> Self {
        Self::with(sandbox, "")
    }

    fn with(sandbox: &Sandbox, flags: &str) -> Self {
        let mut child = sandbox
            .command(&format!("serve x.toml --port 0 --quiet {flags}"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, query) =
            line.strip_prefix("Serving at http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { child, port: port.parse().unwrap(), query: query.into() }
    }

    /// The token is added, unless the request has a query.
    fn open(&self, request: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let headers = headers.replace("PORT", &self.port.to_string());
        let rest = format!("Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let query = if request.contains('?') { "" } else { &self.query };
        stream.write_all(format!("{request}{query} HTTP/1.1\r\n{headers}\r\n{rest}").as_bytes()).unwrap();
        stream
    }

    /// The status and the body. `PORT` in the headers stands for the server's.
    fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut reader = BufReader::new(self.open(request, headers, body));
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut body = Vec::new();
        reader.read_to_end(&mut body).unwrap();
        (head[0].split(' ').nth(1).unwrap().parse().unwrap(), String::from_utf8(body).unwrap())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET {path}"), "Host: 127.0.0.1:PORT", "")
    }

    fn turn(&self, lane: &str, number: u64, question: Option<Json>) -> Json {
        let turn = json!({ "lane": lane, "number": number, "question": question });
        let (status, body) = self.send("POST /turn", "Host: 127.0.0.1:PORT", &turn.to_string());
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    fn ask(&self, mut want: Json, changes: Json) -> Json {
        want["scenario"] = "x".into();
        want["changes"] = changes;
        self.turn("only", 1, Some(want))
    }

    fn controls(&self) -> Vec<Json> {
        self.ask(json!({ "want": "controls" }), json!([]))["controls"].as_array().unwrap().clone()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn it_serves_the_files_that_a_run_writes_and_writes_none() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    let served = ["results.csv", "outcomes.svg"].map(|file| (file, serving.get(&format!("/x/{file}"))));
    assert_eq!(sandbox.files("").into_keys().collect::<Vec<_>>(), ["x.toml"]);
    sandbox.run("run x.toml --format csv,svg").exits(0);
    for (file, served) in served {
        assert_eq!(served, (200, sandbox.read(&format!("reports/x/{file}"))));
    }
}

#[test]
fn it_serves_no_other_file() {
    let sandbox =
        Sandbox::with(&[("x.toml", SWEEP), ("own.csv", "a,b"), ("x/own.csv", "a,b"), ("y.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    for path in ["/x.toml", "/own.csv", "/x/own.csv", "/x/../own.csv", "/x/..%2Fown.csv", "/y/results.csv"] {
        assert_eq!(serving.get(path).0, 404, "{path}");
    }
    let by_path = json!({ "scenario": "y.toml", "changes": [], "want": "controls" });
    assert_eq!(
        serving.turn("only", 1, Some(by_path))["problem"]["message"],
        "no scenario `y.toml` is served"
    );
}

#[test]
fn it_refuses_another_host_or_origin() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    let cases = [
        ("Host: 127.0.0.1:PORT", 200),
        ("Host: LocalHost:PORT\r\nOrigin: http://localhost:PORT", 200),
        ("Host: 127.0.0.1:PORT\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 200),
        ("Host: example.invalid:PORT", 403),
        ("Host: localhost.invalid:PORT", 403),
        ("Host: 127.0.0.1", 403),
        ("Host: 127.0.0.1:PORT\r\nOrigin: http://example.invalid", 403),
        ("Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:1", 403),
        ("Host: 127.0.0.1:PORT\r\nOrigin: null", 403),
        ("Host: 127.0.0.1:PORT\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: image", 403),
    ];
    for (headers, status) in cases {
        for request in ["GET /", "GET /x/results.csv"] {
            assert_eq!(serving.send(request, headers, "").0, status, "{request} with {headers}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_alone() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let local = sockets.lines().filter_map(|line| line.split_whitespace().nth(1));
    let on_its_port: Vec<_> =
        local.filter_map(|at| at.strip_suffix(&format!(":{:04X}", serving.port))).collect();
    assert!(!on_its_port.is_empty() && on_its_port.iter().all(|&at| at == "0100007F"), "{on_its_port:?}");
}

#[test]
fn a_taken_port_a_missing_file_and_a_garbled_request_are_explained() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    sandbox
        .run(&format!("serve x.toml --port {}", serving.port))
        .refuses(&["cannot serve on port", "--port 0"]);
    sandbox.run("serve y.toml --port 0").refuses(&["y.toml"]);
    let (status, body) = serving.send("POST /turn", "Host: 127.0.0.1:PORT", "{");
    assert!(status == 400 && body.contains("garbled"), "{status} {body}");
}

#[test]
fn a_change_does_what_set_does() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    let results = json!({ "want": "table", "name": "results" });
    let answer = serving.ask(results.clone(), json!([["attacker.bonus", "2"]]));
    // A 7 misses AC 10, and a 12 misses AC 15.
    assert_exact(&Table::parse(answer["text"].as_str().unwrap()).numbers("miss_exact"), &[0.35, 0.6]);
    let refused = serving.ask(results, json!([["attacker.bonsu", "2"]]));
    assert!(refused["problem"]["text"].as_str().unwrap().contains("attacker.bonus"), "{refused}");
}

#[test]
fn a_control_follows_its_stats_type_bounds_and_doc() {
    let rules = "outcomes miss, hit\ninput attacker.aim: int = 3 in 1 to 6 ## Added to the die.\n\
        input attacker.blind: bool = false\ninput attacker.stance: low | high = low\n\
        input attacker.weapon: dice = 1d6\ninput defender.ac: int = 0\nresult hit";
    let scenario = "controls = ['Attacker.Weapon', 'vars.level', 'build']\nvars.level = 4\n\
        sweep = { stat = 'defender.ac', from = 5, to = 40 }\nbuild = [{ name = 'A' }, { name = 'B' }]";
    let sandbox = Sandbox::with_rules(rules, scenario);
    let controls = Serving::start(&sandbox).controls();
    let first: Vec<_> =
        controls.iter().take_while(|one| one["isFirst"] == true).map(|one| &one["name"]).collect();
    assert_eq!(first, ["attacker.weapon", "vars.level", "build"]);

    let named = |name: &str| controls.iter().find(|one| one["name"] == name).unwrap();
    assert_eq!(named("attacker.aim")["kind"]["slider"], json!({ "min": 1.0, "max": 6.0, "step": 1.0 }));
    assert_eq!(named("attacker.aim")["doc"], "Added to the die.");
    assert_eq!(named("attacker.blind")["kind"]["type"], "truth");
    assert_eq!(named("attacker.stance")["kind"]["choices"], json!(["low", "high"]));
    assert_eq!(named("attacker.weapon")["value"], "1d6");
    assert_eq!(named("defender.ac")["source"], "the sweep from 5 to 40");
    assert_eq!(named("build")["kind"]["labels"], json!(["A", "B"]));
}

#[test]
fn a_control_knows_the_values_of_a_roster_and_of_a_plain_formula() {
    let rules = "outcomes hit\ninput attacker.luck: float = 0\ninput defender.hp: int = 1\nresult hit";
    let scenario = "attacker.luck = '15%'\nsweep = { table = 'mobs.csv', into = 'defender' }";
    let sandbox = Sandbox::with_rules(rules, scenario);
    sandbox.write("mobs.csv", "name,hp\nRat,8\nOgre,55\nBat,12");
    let controls = Serving::start(&sandbox).controls();
    let named = |name: &str| controls.iter().find(|one| one["name"] == name).unwrap();
    assert_eq!(named("attacker.luck")["value"], "15%");
    assert_eq!(named("attacker.luck")["kind"]["start"], 0.15);
    assert_eq!(named("defender.hp")["kind"]["slider"], json!({ "min": 0.0, "max": 100.0, "step": 1.0 }));
    assert_eq!(named("defender.hp")["source"], "the rows of mobs");
}

#[test]
fn a_later_turn_cancels_a_run_that_would_take_hours() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'elin'\ntrials = 9_000_000_000_000")]);
    let serving = Serving::start(&sandbox);
    let question = json!({ "scenario": "x", "changes": [], "want": "table", "name": "results" });
    std::thread::scope(|scope| {
        let long = scope.spawn(|| serving.turn("lane", 1, Some(question)));
        while serde_json::from_str::<Json>(&serving.get(&format!("/pulse{}&lane=lane", serving.query)).1)
            .unwrap()["done"]
            == 0.0
        {
            assert!(!long.is_finished());
        }
        serving.turn("lane", 2, None);
        assert_eq!(long.join().unwrap()["type"], "cancelled");
    });
}

#[test]
fn every_address_needs_the_token_which_is_new_at_each_start() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let (serving, other) = (Serving::start(&sandbox), Serving::start(&sandbox));
    assert!(serving.query.len() >= "?token=".len() + 32 && serving.query != other.query);
    for request in
        ["GET /", "GET /x", "GET /x/results.csv", "HEAD /x/results.csv", "GET /pulse", "POST /turn"]
    {
        for query in ["?", "?token=", &other.query] {
            assert_eq!(
                serving.send(&format!("{request}{query}"), "Host: 127.0.0.1:PORT", "").0,
                403,
                "{request}{query}"
            );
        }
    }
    let scripted = Serving::with(&sandbox, "--token a&b");
    assert_eq!(scripted.query, "?token=a%26b");
    assert_eq!(scripted.get("/x/results.csv").0, 200);
    assert_eq!(
        scripted.send("GET /x/results.csv?", "Host: 127.0.0.1:PORT\r\nAuthorization: Bearer a&b", "").0,
        200
    );
}

#[test]
fn it_takes_other_apps_cookies_and_answers_head() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let serving = Serving::start(&sandbox);
    let with_cookies = format!("Host: 127.0.0.1:PORT\r\nCookie: other={}", "x".repeat(20_000));
    assert_eq!(serving.send("GET /x/results.csv", &with_cookies, ""), serving.get("/x/results.csv"));
    for (path, status) in [("/", 200), ("/x/results.csv", 200), ("/x/none.csv", 404)] {
        assert_eq!(
            serving.send(&format!("HEAD {path}"), "Host: 127.0.0.1:PORT", ""),
            (status, String::new())
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_work_of_an_abandoned_download_stops() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'elin'\ntrials = 9_000_000_000_000")]);
    let serving = Serving::start(&sandbox);
    let ticks = || -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", serving.child.id())).unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(11).unwrap().parse().unwrap()
    };
    let is_working = || {
        let before = ticks();
        std::thread::sleep(std::time::Duration::from_millis(500));
        ticks() > before + 1
    };
    let download = serving.open("GET /x/results.csv", "Host: 127.0.0.1:PORT", "");
    assert!((0..60).any(|_| is_working()));
    drop(download);
    assert!((0..60).any(|_| !is_working()));
}

/// The text that the page offers must give, byte for byte, the results that `--set` gives.
#[track_caller]
fn copied(sandbox: &Sandbox, changes: &[(&str, &str)]) -> String {
    let answer = Serving::start(sandbox).ask(json!({ "want": "toml" }), json!(changes));
    let text = answer["text"].as_str().unwrap_or_else(|| panic!("{changes:?}: {answer}"));
    sandbox.write("copy.toml", text);
    let flags: String = changes.iter().map(|(name, value)| format!(" --set '{name}={value}'")).collect();
    // The parts that a weapon replaces leave the file, and with it the seed of the sample.
    let effort = if flags.contains("weapon") { "--method exact" } else { "--trials 200" };
    sandbox.run(&format!("run x.toml --format csv {effort}{flags}")).exits(0);
    sandbox.run(&format!("run copy.toml --format csv {effort}")).exits(0);
    assert_eq!(sandbox.read("reports/copy/results.csv"), sandbox.read("reports/x/results.csv"), "{text}");
    text.into()
}

#[test]
fn the_copied_scenario_gives_what_set_gives_for_each_kind_of_control() {
    let scenario = "# My duel\nrules = 'd20'\nmetrics.m = 'mob.hp + vars.level'\n\n[vars]\nlevel = 1 # From the start\n\n\
        [Attacker]\nDamage_Bonus = 4\nbonus = 'vars.level + 2'\n\n[[sweep]] # Armour\nstat = 'attacker.crit_from'\nfrom = 18\nto = 20\n\n\
        [[sweep]]\ntable = 'mobs.csv'\nname = 'mob'\ninto = 'defender'\nwhere = 'mob.tier < 3'\n\n\
        [[build]]\nname = 'Plain'\n\n[[build]]\nname = 'Keen'\nattacker = { edge = 'advantage', reroll = 2 }\n\n[kill]\n";
    let sandbox = Sandbox::with(&[
        ("x.toml", scenario),
        ("mobs.csv", "name,hp,ac,tier\nRat,7,10,1\nOgre,59,12,2\nRat,9,11,2\nLich,135,17,3"),
    ]);
    let each = [
        ("vars.level", "2.0"),
        ("attacker.bonus", "vars.level * 3"),
        ("attacker.crit_from", "15"),
        ("attacker.edge", "disadvantage"),
        ("attacker.weapon", "2d6+1"),
        ("defender.ac", "14"),
        ("defender.hp", "103"),
        ("mob", "Rat (2)"),
        ("build", "keen"),
    ];
    for change in each {
        copied(&sandbox, &[change]);
    }
    let text = copied(&sandbox, &each);
    assert!(
        ["# My duel", "# From the start", "# Armour"].iter().all(|comment| text.contains(comment)),
        "{text}"
    );
}

#[test]
fn the_copied_scenario_gives_what_set_gives_for_sets_levels_and_a_fights_own_keys() {
    let gear = "rules = 'd20'\nsweep = [{ table = 'rings.csv', into = 'attacker', take = 2 }, { table = 'levels.csv', label = 'level', into = 'defender' }]\n\
        fight = { hp = 20 }";
    let sandbox = Sandbox::with(&[
        ("x.toml", gear),
        ("rings.csv", "name,bonus,stock\nAim,3,2\nLuck,1,2\nWit,2,1"),
        ("levels.csv", "level,ac\n1,10\n5,14"),
    ]);
    for change in [
        ("rings", "Aim + Luck"),
        ("rings", "Aim + Aim"),
        ("levels", "5"),
        ("defender.hp", "35"),
        ("attacker.bonus", "9"),
    ] {
        copied(&sandbox, &[change]);
    }
    let rules = "outcomes miss, hit\ninput attacker.blind: bool = false\ninput attacker.cry: text = \"\"\ninput context.luck: float = 0.5\n\
        if attacker.blind or attacker.cry == \"1\" or chance(context.luck) { result miss }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "context = { luck = 0.1 }");
    for change in [("attacker.blind", "true"), ("attacker.cry", "1"), ("context.luck", "20%")] {
        copied(&sandbox, &[change]);
    }
}

#[test]
fn an_error_names_its_control_and_no_flag() {
    let sandbox = Sandbox::with(&[("x.toml", SWEEP)]);
    let answer =
        Serving::start(&sandbox).ask(json!({ "want": "controls" }), json!([["attacker.crit_from", "99"]]));
    assert_eq!(answer["problem"]["control"], "attacker.crit_from");
    assert!(!answer.to_string().contains("--set"), "{answer}");
}

#[test]
fn a_slider_stops_where_the_scenario_would_fail_and_a_fight_starts_with_its_fighters() {
    let scenario = "rules = 'd20'\ntables.growth = 'growth.csv'\nvars.level = 4\nattacker.bonus = 'growth[vars.level].bonus'\n\
        sweep = { table = 'mobs.csv', into = 'defender' }\n[fight]";
    let sandbox = Sandbox::with(&[
        ("x.toml", scenario),
        ("growth.csv", "level,bonus\n2-5,1\n6-13,2"),
        ("mobs.csv", "name,hp\nRat,7\nOgre,59"),
    ]);
    let controls = Serving::start(&sandbox).controls();
    let mut first: Vec<_> = controls[..4].iter().map(|one| one["name"].as_str().unwrap()).collect();
    first[1..3].sort_unstable();
    assert_eq!(first, ["mobs", "attacker.hp", "defender.hp", "vars.level"]);
    assert_eq!(controls[3]["kind"]["slider"], json!({ "min": 2.0, "max": 13.0, "step": 1.0 }));
}

const PARTY: &str = "rules = 'd20'\ntrials = 1000\ntables.mobs = 'mobs.csv'\n[fight]\n[attacker]\ntarget = 'first'\n\
    [attacker.knight]\nhp = 16\n[attacker.'Old Tom']\nhp = 9\n[defender]\nroster = 'mobs'\ntarget = 'first'\nline_up = '2 Rat + Ogre'\n";

fn party() -> Sandbox {
    Sandbox::with(&[("x.toml", PARTY), ("mobs.csv", "name,hp\nRat,3\nOgre,20\nDragon,200\n")])
}

#[test]
fn each_fighter_has_its_controls_and_a_count_unless_the_line_up_gives_one() {
    let controls = Serving::start(&party()).controls();
    let value = |name: &str| {
        controls.iter().find(|control| control["name"] == name).map(|control| control["value"].clone())
    };
    let names = [
        "attacker.old_tom.hp",
        "attacker.knight.count",
        "defender.ogre.count",
        "defender.rat.hp",
        "defender.line_up",
    ];
    assert_eq!(names.map(|name| value(name).unwrap()), ["9", "1", "1", "3", "2 Rat + Ogre"]);
    assert_eq!(["defender.rat.count", "defender.dragon.hp"].map(value), [None, None]);
    assert_eq!(value("attacker.hp"), Some(Json::Null));

    let sandbox = party();
    sandbox.replace(
        "x.toml",
        "line_up = '2 Rat + Ogre'",
        "[[sweep]]\nstat = 'defender.line_up'\nvalues = ['Rat', 'Dragon']",
    );
    let controls = Serving::start(&sandbox).controls();
    assert_eq!(
        controls.iter().find(|control| control["name"] == "defender.dragon.hp").unwrap()["value"],
        "200"
    );

    let sandbox = party();
    sandbox.write(
        "mobs.csv",
        format!(
            "name,hp\nRat,3\nOgre,20\n{}",
            (0..60).map(|row| format!("Imp {row},1\n")).collect::<String>()
        ),
    );
    assert!(
        Serving::start(&sandbox).controls().iter().any(|control| control["name"] == "defender.ogre.count")
    );
}

#[test]
fn changes_to_fighters_are_written_into_the_scenario() {
    let changes: [&[(&str, &str)]; 3] = [
        &[("attacker.old_tom.hp", "4"), ("defender.ogre.count", "2")],
        &[("attacker.knight.hp", "5"), ("attacker.hp", "7")],
        &[("defender.hp", "6")],
    ];
    for changes in changes {
        copied(&party(), changes);
    }
}
