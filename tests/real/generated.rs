//! Writes seeded modules of `terraform_data`. Everything outside their `lifecycle` blocks is valid, and what is inside
//! is chosen without knowing whether it is.

use fastrand::Rng;

/// Pairs of a path and its text.
pub fn project(seed: u64) -> Vec<(String, String)> {
    let mut rng = Rng::with_seed(seed);
    let mut files = Vec::new();
    let is_wild = rng.u8(..3) > 0;
    Module { rng: &mut rng, is_wild, values: Vec::new(), resources: Vec::new(), blocks: Vec::new() }
        .write("", 2, &mut files);
    files
}

#[derive(Clone, Copy, PartialEq)]
enum Repetition {
    Single,
    Count(usize),
    ForEach(usize),
}

struct Module<'a> {
    rng: &'a mut Rng,
    /// Now and then it writes something arbitrary.
    is_wild: bool,
    /// The expressions that can be used so far.
    values: Vec<String>,
    resources: Vec<(String, Repetition)>,
    /// What `depends_on` can name.
    blocks: Vec<String>,
}

const RESOURCES: usize = 6;

impl Module<'_> {
    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    fn slips(&mut self) -> bool {
        self.is_wild && self.chance(14)
    }

    fn pick(&mut self, options: &[&str]) -> String {
        options[self.rng.usize(..options.len())].to_owned()
    }

    fn write(mut self, dir: &str, depth: usize, files: &mut Vec<(String, String)>) {
        let mut text = String::new();
        for name in ["a", "b"] {
            text += &format!("variable \"{name}\" {{\n  default = \"{name}\"\n}}\n");
            self.values.push(format!("var.{name}"));
        }
        for number in 0..self.rng.usize(3..=RESOURCES) {
            text += &self.resource(number);
            if self.chance(3) {
                text += &format!("locals {{\n  l{number} = {{ x = {}, y = {} }}\n}}\n", self.value(), self.value());
                self.values.push(format!("local.l{number}.x"));
            }
            if depth > 0 && self.chance(5) {
                let child =
                    Module { rng: self.rng, values: Vec::new(), resources: Vec::new(), blocks: Vec::new(), ..self };
                child.write(&format!("{dir}m{number}/"), depth - 1, files);
                (0..self.rng.usize(1..3)).for_each(|call| text += &self.call(number, call));
            }
        }
        for name in ["x", "y"] {
            text += &format!("output \"{name}\" {{\n  value = {}\n{}}}\n", self.value(), self.depends_on());
        }
        files.push((format!("{dir}main.tf"), text));
        if self.chance(6) {
            let setting = if self.chance(2) { self.flag() } else { self.triggers(Repetition::Single) };
            files.push((
                format!("{dir}override.tf"),
                format!("resource \"terraform_data\" \"r1\" {{\n  lifecycle {{\n{setting}  }}\n}}\n"),
            ));
        }
    }

    /// Always a string.
    fn value(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.values[self.rng.usize(..self.values.len())].clone());
        match self.rng.u8(..7) {
            0 => "\"text\"".to_owned(),
            1 => format!("true ? \"a\" : jsonencode({a})"),
            2 => format!("\"${{jsonencode({a})}}-$${{{}}}\"", b.replace('"', "")),
            3 => format!("jsonencode([for terraform_data in [{{ r0 = {a} }}] : terraform_data.r0])"),
            4 => format!("jsonencode([{a}, {b}])"),
            _ => format!("jsonencode({a})"),
        }
    }

    fn depends_on(&mut self) -> String {
        if self.blocks.is_empty() || !self.chance(5) {
            return String::new();
        }
        format!("  depends_on = [{}]\n", self.blocks[self.rng.usize(..self.blocks.len())])
    }

    fn repetition(&mut self) -> (Repetition, String) {
        let size = [0, 1, 2, 2, 2][self.rng.usize(..5)];
        match self.rng.u8(..5) {
            0 => (Repetition::Count(size), format!("  count = {size}\n")),
            1 => (Repetition::ForEach(size), format!("  for_each = toset(slice([\"k0\", \"k1\"], 0, {size}))\n")),
            _ => (Repetition::Single, String::new()),
        }
    }

    fn call(&mut self, module: usize, call: usize) -> String {
        let (name, (repetition, head)) = (format!("m{module}_{call}"), self.repetition());
        let body = format!("  source = \"./m{module}\"\n{head}  a = {}\n{}", self.value(), self.depends_on());
        let output = self.pick(&[".x", ".y", ""]);
        self.values.push(format!("module.{name}{}", repetition.first().map_or(String::new(), |key| key + &output)));
        self.blocks.push(format!("module.{name}"));
        format!("module \"{name}\" {{\n{body}}}\n")
    }

    fn resource(&mut self, number: usize) -> String {
        let (address, (repetition, head)) = (format!("terraform_data.r{number}"), self.repetition());
        let body = format!("{head}  input = {}\n{}", self.value(), self.depends_on());
        let mut lifecycle = String::new();
        lifecycle.extend(self.chance(3).then(|| self.flag()));
        lifecycle.extend(self.chance(3).then(|| self.triggers(repetition)));
        lifecycle.extend(self.chance(5).then(|| self.ignore_changes()));
        lifecycle.extend(self.chance(5).then(|| self.condition()));
        if self.slips() && self.chance(3) {
            lifecycle += &self.pick(&[
                "    enabled = true\n",
                "    input = 1\n",
                "    prevent_destroy = var.a\n",
                "    destroy = false\n",
            ]);
        }
        self.values.push(format!("{address}{}", repetition.first().map_or(String::new(), |key| key + ".id")));
        self.resources.push((address.clone(), repetition));
        self.blocks.push(address);
        format!("resource \"terraform_data\" \"r{number}\" {{\n{body}  lifecycle {{\n{lifecycle}  }}\n}}\n")
    }

    fn flag(&mut self) -> String {
        let options = match self.slips() {
            true => ["var.a == \"a\"", "1", "\"1\"", "null", "true ? true : var.a", "tobool(true)"],
            false => ["true", "true", "true", "\"true\"", "!false", "false"],
        };
        format!("    create_before_destroy = {}\n", self.pick(&options))
    }

    fn any_resource(&mut self) -> String {
        let key = self.pick(&["", "", "[0]", "[1]", "[\"k0\"]", "[count.index]", "[each.key]", "[*]"]);
        format!("terraform_data.r{}{key}{}", self.rng.usize(..=RESOURCES), self.pick(&["", ".id", ".output"]))
    }

    fn triggers(&mut self, own: Repetition) -> String {
        let targets: Vec<_> =
            self.resources.iter().filter(|(_, repetition)| repetition.first().is_some()).cloned().collect();
        let entry = match self.rng.choice(targets) {
            _ if self.slips() || self.slips() => self.any_resource(),
            _ if self.slips() => self.pick(&["var.a", "self.id", "\"terraform_data.r0\"", "count.index", "[]"]),
            Some((address, Repetition::Count(_))) if matches!(own, Repetition::Count(_)) => address + "[count.index]",
            Some((address, Repetition::ForEach(_))) if matches!(own, Repetition::ForEach(_)) => {
                address + "[each.key].id"
            }
            Some((address, repetition)) if self.chance(2) => address + &repetition.first().unwrap() + ".output",
            Some((address, _)) => address,
            None => String::new(),
        };
        format!("    replace_triggered_by = [{entry}]\n")
    }

    fn ignore_changes(&mut self) -> String {
        let options = match self.slips() || self.slips() {
            true => ["[colour]", "[id.x]", "[self.input]", "[\"input\"]", "input", "[input[*]]"],
            false => ["all", "[]", "[input]", "[input[\"a\"]]", "[output]", "[triggers_replace, input.a]"],
        };
        format!("    ignore_changes = {}\n", self.pick(&options))
    }

    fn condition(&mut self) -> String {
        let subject = match self.rng.u8(..3) {
            0 if self.is_wild => {
                self.pick(&["self.id", "self.colour", "count.index", "each.key", "var.c", "1", "path.module"])
            }
            1 if self.slips() => format!("terraform_data.r{}", self.rng.usize(..=RESOURCES)),
            _ => self.values[self.rng.usize(..self.values.len())].clone(),
        };
        let kind = self.pick(&["precondition", "postcondition"]);
        format!(
            "    {kind} {{\n      condition = jsonencode({subject}) != \"\"\n      error_message = \"No.\"\n    }}\n"
        )
    }
}

impl Repetition {
    /// What picks the first instance, if there is one.
    fn first(self) -> Option<String> {
        match self {
            Self::Single => Some(String::new()),
            Self::Count(size) => (size > 0).then(|| "[0]".to_owned()),
            Self::ForEach(size) => (size > 0).then(|| "[\"k0\"]".to_owned()),
        }
    }
}
