//! Reads what a report's charts show.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// One chart of `reports/x`: its file, and what the page's tooltips read.
pub struct Drawn {
    pub svg: String,
    data: Value,
}

/// A level piece of text, in pixels. It is at least this wide in any common font.
struct TextBox<'a> {
    text: &'a str,
    left: f64,
    right: f64,
    middle: f64,
}

/// Runs `x.toml` for its charts, and returns what it prints.
#[track_caller]
pub fn draw(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("run x.toml --format svg,html,json {flags}")).exits(0).stdout
}

/// The stems of the last run's charts, in the order of the page.
pub fn chart_names(sandbox: &Sandbox) -> Vec<String> {
    let manifest: Value = serde_json::from_str(&sandbox.read("reports/x/.hitcurve")).unwrap();
    let files = strings(&manifest["files"]);
    files.iter().filter_map(|file| Some(file.strip_suffix(".svg")?.into())).collect()
}

/// The first JSON in a part of a page.
pub fn data_in(html: &str) -> Value {
    let json = html.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
    serde_json::from_str(json).unwrap()
}

pub fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap()
}

fn content(element: &str) -> &str {
    element.split(['>', '<']).nth(1).unwrap().trim()
}

/// The text of a chart, in the order that it is drawn.
pub fn texts(svg: &str) -> Vec<&str> {
    svg.split("<text").skip(1).map(content).collect()
}

impl Drawn {
    #[track_caller]
    pub fn named(sandbox: &Sandbox, name: &str) -> Self {
        let page = sandbox.read("reports/x/index.html");
        let figure = |name: &str| page.split(&format!(" data-name=\"{name}\"")).nth(1);
        // The page leaves out a chart that only repeats `compare`.
        let figure = figure(name).or_else(|| figure("compare"));
        let data = data_in(figure.unwrap_or_else(|| panic!("{:?}", chart_names(sandbox))));
        Self { svg: sandbox.read(&format!("reports/x/{name}.svg")), data }
    }

    pub fn texts(&self) -> Vec<&str> {
        texts(&self.svg)
    }

    /// Whether it has this text, on one line or several.
    pub fn says(&self, text: &str) -> bool {
        self.texts().join(" ").contains(text)
    }

    pub fn series(&self) -> Vec<&str> {
        strings(&self.data["series"])
    }

    pub fn panels(&self) -> usize {
        self.data["panels"].as_array().unwrap().len()
    }

    pub fn steps(&self, panel: usize) -> Vec<&str> {
        strings(&self.data["panels"][panel]["steps"])
    }

    /// As people read them.
    pub fn values(&self, panel: usize, series: usize) -> Vec<&str> {
        strings(&self.data["panels"][panel]["values"])[series].split('\t').collect()
    }

    pub fn height(&self) -> f64 {
        attribute(&self.svg, "height").parse().unwrap()
    }

    /// Pairs of level texts that are printed over each other.
    pub fn overprinted(&self) -> Vec<[&str; 2]> {
        let level = self.svg.split("<text").skip(1).filter(|element| {
            !element.split('>').next().unwrap().contains("rotate") && !content(element).is_empty()
        });
        let boxes: Vec<TextBox<'_>> = level.map(TextBox::of).collect();
        let mut pairs = Vec::new();
        for (index, a) in boxes.iter().enumerate() {
            let touches =
                |b: &&TextBox<'_>| (a.middle - b.middle).abs() < 11.0 && a.left < b.right && b.left < a.right;
            pairs.extend(boxes[..index].iter().filter(touches).map(|b| [a.text, b.text]));
        }
        pairs
    }
}

impl<'a> TextBox<'a> {
    fn of(element: &'a str) -> Self {
        let text = content(element);
        let element = element.split('>').next().unwrap();
        let pixels = |name: &str| attribute(element, name).parse::<f64>().unwrap() / 4.0;
        let width = 0.45 * pixels("font-size") * text.chars().count() as f64;
        let anchor = element.contains(" text-anchor=").then(|| attribute(element, "text-anchor"));
        let left = match anchor {
            None => pixels("x"),
            Some("middle") => pixels("x") - width / 2.0,
            Some(_) => pixels("x") - width,
        };
        Self { text, left, right: left + width, middle: pixels("y") }
    }
}
