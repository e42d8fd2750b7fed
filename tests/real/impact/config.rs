//! A configuration on cloud-free providers, in a form that stays valid under any edit.
//!
//! A block refers only to blocks before it, by number. How a reference is spelt follows from the current form of its
//! target, and one whose target is gone becomes a literal.

use std::fmt::Write;

#[derive(Clone)]
pub struct Config {
    pub root: Vec<Block>,
    /// The module in `./m`. Its first two blocks are its variables, and its last two its outputs.
    pub child: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Variable,
    Local,
    Output,
    Call,
    FileData,
    Data,
    Null,
    RandomId,
    Pet,
    Sleep,
    File,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Repeat {
    Once,
    Count(usize),
    Keys(Vec<char>),
    /// `count` over a list, which each instance reads.
    List(Vec<char>),
}

#[derive(Clone)]
pub struct Block {
    pub kind: Kind,
    pub name: String,
    pub is_deleted: bool,
    /// Its earlier name, where a `moved` block is wanted.
    pub moved_from: Option<String>,
    pub repeat: Repeat,
    /// For a resource, the first goes into a forcing argument, and the second where its type has room for it.
    pub values: [Expr; 2],
    pub flag: bool,
    pub protected: bool,
    pub ignores: Option<usize>,
    /// The target, and which part of it.
    pub trigger: Option<(usize, usize)>,
    pub depends_on: Option<usize>,
}

#[derive(Clone)]
pub enum Expr {
    Literal(usize),
    /// `count.index`, `each.key` or their like.
    Own,
    /// The target, which attribute, and which way of picking among its instances.
    Reference(usize, usize, usize),
    /// One of [`FORMS`], with its operands.
    Form(usize, Box<[Expr; 2]>),
}

/// Each gives a string from the strings `<A>` and `<B>`.
pub const FORMS: [&str; 24] = [
    r#""${<A>}-${<B>}""#,
    r#""x-${<A>}""#,
    r#"format("%s-%s", <A>, <B>)"#,
    r#"join("-", [<A>, <B>])"#,
    "upper(<A>)",
    "lower(<A>)",
    "md5(<A>)",
    "jsonencode({ a = <A>, b = <B> })",
    "{ a = <A>, b = <B> }.a",
    "[<A>, <B>][1]",
    "(true ? <A> : <B>)",
    r#"(<A> == "v1" ? "yes" : <B>)"#,
    r#"(<A> != "" ? <A> : <B>)"#,
    "coalesce(<A>, <B>)",
    "try(<A>, <B>)",
    r#"lookup({ a = <A> }, "b", <B>)"#,
    "merge({ a = <A> }, { b = <B> }).b",
    "element([<A>, <B>], 2)",
    r#"replace(<A>, "v", "w")"#,
    "tostring(length([<A>, <B>]))",
    r#"join(",", [for it in [<A>, <B>] : "(${it})"])"#,
    "concat([<A>], [<B>])[0]",
    "base64encode(<A>)",
    "substr(<A>, 0, 2)",
];

impl Kind {
    pub fn is_resource(self) -> bool {
        !self.attributes().is_empty() && !matches!(self, Self::Call | Self::FileData)
    }

    fn type_name(self) -> &'static str {
        match self {
            Self::Variable => "var",
            Self::Local => "local",
            Self::Output => "output",
            Self::Call => "module",
            Self::FileData => "data.local_file",
            Self::Data => "terraform_data",
            Self::Null => "null_resource",
            Self::RandomId => "random_id",
            Self::Pet => "random_pet",
            Self::Sleep => "time_sleep",
            Self::File => "local_file",
        }
    }

    fn attributes(self) -> &'static [&'static str] {
        match self {
            Self::Variable | Self::Local | Self::Output => &[],
            Self::Call => &["o0", "o1"],
            Self::FileData => &["content", "filename"],
            Self::Data => &["id", "output", "input", "triggers_replace"],
            Self::Null => &["id", r#"triggers["a"]"#, r#"triggers["b"]"#],
            Self::RandomId => &["hex", r#"keepers["a"]"#],
            Self::Pet => &["id", "prefix"],
            Self::Sleep => &["id", "create_duration"],
            Self::File => &["id", "content", "content_md5"],
        }
    }

    fn ignorable(self) -> &'static [&'static str] {
        match self {
            Self::Data => &["[input]", "[triggers_replace]", "all"],
            Self::Null => &["[triggers]", r#"[triggers["a"]]"#, "all"],
            Self::RandomId | Self::Pet => &["[keepers]", r#"[keepers["a"]]"#],
            Self::Sleep => &["[triggers]", "[create_duration]"],
            _ => &["[content]"],
        }
    }
}

fn pick<T: Copy>(options: &[T], number: usize) -> T {
    options[number % options.len()]
}

fn list(keys: &[char]) -> String {
    format!("{:?}", keys.iter().map(char::to_string).collect::<Vec<_>>())
}

impl Block {
    fn address(&self) -> String {
        format!("{}.{}", self.kind.type_name(), self.name)
    }

    /// What picks its first instance, if it has one.
    fn first_key(&self) -> Option<String> {
        match &self.repeat {
            Repeat::Once => Some(String::new()),
            Repeat::Count(count) => (*count > 0).then(|| "[0]".into()),
            Repeat::List(items) => items.first().map(|_| "[0]".into()),
            Repeat::Keys(keys) => keys.first().map(|key| format!("[\"{key}\"]")),
        }
    }

    fn read(&self, attribute: usize, way: usize, reader: &Self) -> String {
        if self.kind.attributes().is_empty() {
            return self.address();
        }
        let (address, attribute) = (self.address(), pick(self.kind.attributes(), attribute));
        match (&self.repeat, self.first_key(), way % 4) {
            (Repeat::Once, ..) => format!("{address}.{attribute}"),
            (repeat, Some(_), 0 | 1) if *repeat == reader.repeat => {
                format!("{address}[{}].{attribute}", reader.own_key())
            }
            (_, Some(key), 0) => format!("{address}{key}.{attribute}"),
            (Repeat::Keys(_), _, 1) => format!(r#"try({address}["a"].{attribute}, "none")"#),
            (_, _, 1) => format!(r#"try({address}[1].{attribute}, "none")"#),
            (Repeat::Keys(_), _, 2) => format!(r#""(${{join(",", values({address})[*].{attribute})}})""#),
            (_, _, 2) => format!(r#""(${{join(",", {address}[*].{attribute})}})""#),
            _ => format!("jsonencode([for one in {address} : one.{attribute}])"),
        }
    }

    fn own_key(&self) -> &'static str {
        match self.repeat {
            Repeat::Once => "\"only\"",
            Repeat::Keys(_) => "each.key",
            _ => "count.index",
        }
    }

    fn spell(&self, expr: &Expr, blocks: &[Self]) -> String {
        match (expr, &self.repeat) {
            (Expr::Literal(number), _) => format!("\"v{number}\""),
            (Expr::Own, Repeat::List(items)) => format!("{}[count.index]", list(items)),
            (Expr::Own, _) => format!("\"k${{{}}}\"", self.own_key()),
            (&Expr::Reference(target, ..), _) if blocks[target].is_deleted => "\"gone\"".into(),
            (&Expr::Reference(target, attribute, way), _) => blocks[target].read(attribute, way, self),
            (Expr::Form(form, operands), _) => {
                let [a, b] = operands.each_ref().map(|operand| self.spell(operand, blocks));
                FORMS[*form].replace("<A>", &a).replace("<B>", &b)
            }
        }
    }

    fn lifecycle(&self, blocks: &[Self]) -> String {
        let mut lines = format!("create_before_destroy = {}\nprevent_destroy = {}\n", self.flag, self.protected);
        lines.extend(self.ignores.map(|it| format!("ignore_changes = {}\n", pick(self.kind.ignorable(), it))));
        if let Some((target, part)) = self.trigger.map(|(target, part)| (&blocks[target], part))
            && let Some(first) = target.first_key().filter(|_| target.kind.is_resource() && !target.is_deleted)
        {
            let key =
                if target.repeat == self.repeat && !first.is_empty() { format!("[{}]", self.own_key()) } else { first };
            let part = match part % 4 {
                0 => String::new(),
                1 => key,
                _ => format!("{key}.{}", pick(target.kind.attributes(), part / 4)),
            };
            let _ = writeln!(lines, "replace_triggered_by = [{}{part}]", target.address());
        }
        format!("lifecycle {{\n{lines}}}\n")
    }

    fn text(&self, blocks: &[Self]) -> String {
        let ([a, b], name) = (self.values.each_ref().map(|value| self.spell(value, blocks)), &self.name);
        let mut body = match self.kind {
            Kind::Variable => return format!("variable \"{name}\" {{\ndefault = {a}\n}}\n"),
            Kind::Local => return format!("locals {{\n{name} = {a}\n}}\n"),
            Kind::Output => return format!("output \"{name}\" {{\nvalue = {a}\n}}\n"),
            Kind::Call => format!("source = \"./m\"\nv0 = {a}\nv1 = {b}\n"),
            Kind::FileData => "filename = \"motd.txt\"\n".to_owned(),
            Kind::Data => format!("triggers_replace = {a}\ninput = {b}\n"),
            Kind::Null => format!("triggers = {{ a = {a}, b = {b} }}\n"),
            Kind::RandomId => format!("keepers = {{ a = {a} }}\nbyte_length = 8\n"),
            Kind::Pet => format!("keepers = {{ a = {a} }}\nprefix = {b}\n"),
            Kind::Sleep => format!("triggers = {{ a = {a} }}\ncreate_duration = \"{}ms\"\n", 1 + b.len() % 3),
            Kind::File => format!("content = {a}\nfilename = \"out/{name}-${{{}}}\"\n", self.own_key()),
        };
        body += &match &self.repeat {
            Repeat::Once => String::new(),
            Repeat::Count(count) => format!("count = {count}\n"),
            Repeat::List(items) => format!("count = length({})\n", list(items)),
            Repeat::Keys(keys) => format!("for_each = toset({})\n", list(keys)),
        };
        let awaited = self.depends_on.map(|target| &blocks[target]);
        let awaited = awaited.filter(|target| !target.is_deleted && !target.kind.attributes().is_empty());
        body.extend(awaited.map(|target| format!("depends_on = [{}]\n", target.address())));
        let header = match self.kind {
            Kind::Call => "module".to_owned(),
            Kind::FileData => "data \"local_file\"".to_owned(),
            kind => {
                body += &self.lifecycle(blocks);
                format!("resource \"{}\"", kind.type_name())
            }
        };
        let moved = |old| format!("moved {{\nfrom = {}.{old}\nto = {}\n}}\n", self.kind.type_name(), self.address());
        format!("{header} \"{name}\" {{\n{body}}}\n{}", self.moved_from.as_ref().map(moved).unwrap_or_default())
    }
}

impl Config {
    /// Each file's path and text.
    pub fn files(&self) -> [(&'static str, String); 4] {
        let text =
            |blocks: &[Block]| blocks.iter().filter(|it| !it.is_deleted).map(|it| it.text(blocks) + "\n").collect();
        let providers =
            ["local", "null", "random", "time"].map(|name| format!("{name} = {{ source = \"hashicorp/{name}\" }}\n"));
        let versions = format!("terraform {{\nrequired_providers {{\n{}}}\n}}\n", providers.concat());
        [
            ("main.tf", text(&self.root)),
            ("m/main.tf", text(&self.child)),
            ("versions.tf", versions),
            ("motd.txt", "hello".into()),
        ]
    }
}
