//! `lifecycle-ls.toml`, and the flags or editor settings that win over it.

mod document;

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lifecycle_engine::{Catalog, Dialect, Location, Rule, Span, Version};

use toml::Spanned;

pub(super) use self::document::Level;
use self::document::{DeploymentEntry, Document, Levels, Override, Word};
pub(crate) use self::document::{FailOn, config_schema};
use super::baseline::BASELINE_FILE;
use super::deployments::{Argument, Entry};
use super::folder::Tree;
use super::paths::normalize;
use super::patterns::Patterns;
use super::source::Stamps;

pub(crate) const CONFIG_FILE: &str = "lifecycle-ls.toml";

/// Flags, or the editor's settings.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Overrides {
    pub(crate) dialect: Option<Dialect>,
    pub(crate) version: Option<Version>,
    /// When not empty, only these rules run, even if they are off otherwise.
    pub(crate) select: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) no_baseline: bool,
    /// With either of these, each root has one deployment, and none is sought.
    pub(crate) var_files: Vec<PathBuf>,
    pub(crate) workspace: Option<String>,
    /// Deployments are named from here, or else from the project's root.
    pub(crate) working_directory: Option<PathBuf>,
}

/// A fault in the configuration or in a file that it names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ConfigError {
    pub(crate) path: PathBuf,
    /// Starts at 1.
    pub(crate) line: usize,
    pub(crate) message: String,
}

impl ConfigError {
    /// A parser's message can quote the file, so it is kept only for a file inside the project.
    pub(super) fn faulty(tree: &Tree, path: &Path, line: usize, message: String) -> Self {
        Self { path: path.to_owned(), line, message: shown(tree, path, message) }
    }

    pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self { path: path.to_owned(), line: 1, message: format!("cannot read it: {error}") }
    }
}

fn shown(tree: &Tree, path: &Path, message: String) -> String {
    if tree.encloses(path) {
        message
    } else {
        "it is faulty, and lies outside the project, so it is not quoted".to_owned()
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.message)
    }
}

impl std::error::Error for ConfigError {}

/// A message and the bytes of the document that it is about.
type Fault = Spanned<String>;

/// What the top level of the file, or one override, sets.
struct Layer {
    /// `None` covers every path.
    paths: Option<Patterns>,
    dialect: Option<Dialect>,
    version: Option<Version>,
    levels: BTreeMap<&'static str, Level>,
}

impl Layer {
    fn new(
        paths: Option<Patterns>,
        dialect: Option<Word<Dialect>>,
        version: Option<Spanned<String>>,
        levels: Levels,
    ) -> Result<Self, Fault> {
        let version = version.map(|it| parse_version(it.get_ref()).map_err(|why| Fault::new(it.span(), why)));
        let levels = levels.into_iter().map(|(name, level)| match find_rule(name.get_ref()) {
            Ok(rule) => Ok((rule.name(), level.0)),
            Err(why) => Err(Fault::new(name.span(), why)),
        });
        Ok(Self {
            paths,
            dialect: dialect.map(|word| word.0),
            version: version.transpose()?,
            levels: levels.collect::<Result<_, _>>()?,
        })
    }
}

#[derive(Default)]
pub(super) struct Config {
    pub(super) fail_on: FailOn,
    pub(super) fail_on_data_loss: bool,
    pub(super) excludes: Patterns,
    pub(super) baseline: PathBuf,
    pub(super) catalog: Arc<Catalog>,
    pub(super) deployments: Vec<Entry>,
    /// A later layer wins.
    layers: Vec<Layer>,
}

impl Config {
    /// A missing file gives the defaults.
    pub(super) fn read(tree: &Tree, stamps: &mut Stamps) -> Result<Self, ConfigError> {
        let path = tree.root.join(CONFIG_FILE);
        let text = match stamps.text(&*tree.source, &path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            Err(error) => return Err(ConfigError::unreadable(&path, &error)),
        };
        Self::parse(&text, tree, stamps).map_err(|fault| {
            let line = 1 + text.bytes().take(fault.span().start).filter(|&byte| byte == b'\n').count();
            ConfigError::faulty(tree, &path, line, fault.into_inner())
        })
    }

    fn parse(text: &str, tree: &Tree, stamps: &mut Stamps) -> Result<Self, Fault> {
        let root = &tree.root;
        let document: Document = toml::from_str(text)
            .map_err(|error| Fault::new(error.span().unwrap_or_default(), with_suggestion(error.message())))?;
        let catalog = catalog(&document, tree, stamps)?;
        let mut layers = vec![Layer::new(None, document.dialect, document.tool_version, document.rules)?];
        for Override { paths, dialect, tool_version, rules } in document.overrides {
            layers.push(Layer::new(Some(Patterns::new(root, &paths)?), dialect, tool_version, rules)?);
        }
        Ok(Self {
            fail_on: document.fail_on.0,
            fail_on_data_loss: document.fail_on_data_loss,
            excludes: Patterns::new(root, &document.exclude)?,
            baseline: normalize(&root.join(document.baseline.unwrap_or_else(|| BASELINE_FILE.into()))),
            catalog: Arc::new(catalog),
            deployments: entries(document.deployments, root)?,
            layers,
        })
    }

    /// The winning layer's value for a file.
    fn get<T>(&self, file: &Path, value: impl Fn(&Layer) -> Option<T>) -> Option<T> {
        let covers = |layer: &Layer| layer.paths.as_ref().is_none_or(|paths| paths.matches(file, false));
        self.layers.iter().rev().find_map(|layer| value(layer).filter(|_| covers(layer)))
    }

    pub(super) fn dialect(&self, file: &Path) -> Option<Dialect> {
        self.get(file, |layer| layer.dialect)
    }

    pub(super) fn version(&self, file: &Path) -> Option<Version> {
        self.get(file, |layer| layer.version)
    }

    /// `None` when nobody has chosen, so that the rule's default holds.
    pub(super) fn level(&self, rule: &str, file: &Path, overrides: &Overrides) -> Option<Level> {
        let listed = |names: &[String]| names.iter().any(|name| name == rule);
        let configured = self.get(file, |layer| layer.levels.get(rule).copied());
        if listed(&overrides.ignore) {
            Some(Level::Off)
        } else if listed(&overrides.select) {
            configured.filter(|&level| level != Level::Off).or(Some(Level::On))
        } else if overrides.select.is_empty() {
            configured
        } else {
            Some(Level::Off)
        }
    }
}

fn entries(written: Vec<DeploymentEntry>, root: &Path) -> Result<Vec<Entry>, Fault> {
    let (file, mut names) = (root.join(CONFIG_FILE), std::collections::BTreeSet::new());
    let absolute = |path: &PathBuf| normalize(&root.join(path));
    let var = |(name, value): (Spanned<String>, serde_json::Value)| {
        let place = Location { path: file.as_path().into(), span: Span::new(name.span().start, name.span().end) };
        Argument::Var(name.into_inner(), value.as_str().map_or_else(|| value.to_string(), str::to_owned), place)
    };
    let entry = |it: DeploymentEntry| {
        let files = it.var_files.iter().map(|path| Argument::VarFile(absolute(path)));
        let mut entry = Entry::new(absolute(it.root.get_ref()), "an entry of `[[deployments]]`", &file);
        entry.arguments = files.chain(it.vars.into_iter().map(var)).collect();
        (entry.backend_files, entry.workspace) = (it.backend_files.iter().map(absolute).collect(), it.workspace);
        entry.name = it.name.or_else(|| entry.implied_name());
        match names.insert((entry.root.clone(), entry.name.clone())) {
            true => Ok(entry),
            false => Err(Fault::new(
                it.root.span(),
                "two deployments of this root go by one name; give each a `name`".into(),
            )),
        }
    };
    written.into_iter().map(entry).collect()
}

/// The built-in provider facts with the user's on top.
fn catalog(document: &Document, tree: &Tree, stamps: &mut Stamps) -> Result<Catalog, Fault> {
    let mut catalog = Catalog::default();
    for schema in &document.schemas {
        let path = normalize(&tree.root.join(schema.get_ref()));
        let text = stamps.text(&*tree.source, &path).map_err(|error| error.to_string());
        text.and_then(|json| catalog.add_schemas(&json).map_err(|why| shown(tree, &path, why))).map_err(|why| {
            Fault::new(schema.span(), format!("cannot use the schemas in `{}`: {why}", schema.get_ref().display()))
        })?;
    }
    for (table, rows) in &document.facts {
        for row in rows {
            catalog.add_facts(table, row.get_ref()).map_err(|why| Fault::new(row.span(), why))?;
        }
    }
    Ok(catalog)
}

pub(crate) fn parse_version(text: &str) -> Result<Version, String> {
    text.parse().map_err(|_| format!("`{text}` is not a version such as 1.9 or 1.9.8"))
}

/// The error suggests the nearest rule.
pub(crate) fn find_rule(name: &str) -> Result<&'static Rule, String> {
    lifecycle_engine::rules().find(|rule| rule.name() == name).ok_or_else(|| {
        match nearest(name, lifecycle_engine::rules().map(Rule::name)) {
            Some(near) => format!("unknown rule `{name}`; did you mean `{near}`?"),
            None => format!("unknown rule `{name}`; `lifecycle-ls explain` lists the rules"),
        }
    })
}

/// The candidate that `word` most likely misspells.
pub(crate) fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.map(|candidate| (strsim::jaro(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// Serde words an unknown key or value as "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let message = message.replacen("unknown field", "unknown key", 1).replacen("unknown variant", "unknown value", 1);
    let mut quoted = message.split('`').skip(1).step_by(2);
    let near = quoted.next().and_then(|word| nearest(word, quoted));
    match (message.split_once(", expected"), near) {
        (Some((unknown, _)), Some(near)) if unknown.starts_with("unknown") => {
            format!("{unknown}; did you mean `{near}`?")
        }
        _ => message,
    }
}
