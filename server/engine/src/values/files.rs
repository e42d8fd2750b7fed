//! The functions and data sources that read files.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::reader::Reader;
use super::{Evaluation, Object, Read, Source, Trace};
use crate::eval::{self, Error, Lookup, Pending, Scope, SequenceKind, Shape, Value, encode_bytes, fingerprint};
use crate::model::{Dialect, normalize};
use crate::syntax::expr::Expr;
use crate::syntax::parse_template;

/// How deep `templatefile` is followed into itself.
const MAX_TEMPLATE_DEPTH: usize = 4;
/// What finding one file costs, beside the work on its text.
const STEPS_PER_FILE: usize = 200;

/// The arguments through which data sources read files.
pub(super) const FILE_ARGUMENTS: [&str; 5] =
    ["filename", "source_file", PROGRAM_ARGUMENT, PATTERN_ARGUMENT, FOLDER_ARGUMENT];
/// A command, any word of which may be a script.
const PROGRAM_ARGUMENT: &str = "program";
const PATTERN_ARGUMENT: &str = "pattern";
const FOLDER_ARGUMENT: &str = "source_dir";

/// The files that `file()` and its kin read. Both versions of a project go by the same absolute paths.
pub trait Files {
    fn read(&self, path: &Path) -> Content;

    /// The files under `dir` that match a `fileset` pattern, relative to it and with `/`, if they can be listed.
    fn find(&self, dir: &Path, pattern: &str) -> Option<Vec<String>>;

    /// Whether a file or folder whose name ends like this may differ from that of the other version.
    fn may_differ(&self, _end: &str) -> bool {
        true
    }
}

/// What is at a path.
pub enum Content {
    Bytes(Vec<u8>),
    Absent,
    /// It cannot or may not be read, and is taken to be the same in both versions.
    Withheld,
}

/// For questions that the configuration alone must answer.
pub(crate) struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> Content {
        Content::Withheld
    }

    fn find(&self, _: &Path, _: &str) -> Option<Vec<String>> {
        None
    }
}

pub(super) struct Cache<'a> {
    source: &'a dyn Files,
    /// By function and path. Nothing for a file that is absent.
    results: FxHashMap<(SmolStr, PathBuf), Option<Value>>,
    listings: FxHashMap<(PathBuf, SmolStr), Option<Rc<[String]>>>,
    templates: FxHashMap<u64, Rc<Expr>>,
    /// The templates that are being rendered, each with its variables.
    rendering: Vec<u64>,
}

impl<'a> Cache<'a> {
    pub fn new(source: &'a dyn Files) -> Self {
        Self {
            source,
            results: FxHashMap::default(),
            listings: FxHashMap::default(),
            templates: FxHashMap::default(),
            rendering: Vec::new(),
        }
    }
}

/// The folder that a pattern names within its first `literal` bytes, and the pattern to seek there.
fn split_pattern(pattern: &str, literal: usize) -> (&str, &str) {
    pattern[..literal].rfind('/').map_or((".", pattern), |at| (&pattern[..at], &pattern[at + 1..]))
}

pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The way from the folder `base` to `path`, as `path.module` gives it.
pub(crate) fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { with_slashes(&way) }
}

/// What `file`, or a function whose name starts with it, gives for a path. Nothing if there is no such file.
pub(crate) fn file_result(files: &dyn Files, function: &str, path: &Path) -> Option<Value> {
    match if path.has_root() { files.read(path) } else { Content::Withheld } {
        Content::Absent => None,
        Content::Withheld => Some(Value::opaque((function, path))),
        Content::Bytes(bytes) => match &function["file".len()..] {
            "" => Some(std::str::from_utf8(&bytes).map_or_else(|_| Value::opaque(&bytes), Value::string)),
            "exists" => Some(Value::Bool(true)),
            "base64" => encode_bytes("base64encode", &bytes),
            hash => encode_bytes(hash, &bytes),
        },
    }
}

impl<'a> Evaluation<'a> {
    /// A digest of each file that a data source reads.
    pub(super) fn files_behind(&mut self, object: &mut Object<'a>) -> Vec<u64> {
        let mut digests = Vec::new();
        let config = object.config.clone();
        let named = FILE_ARGUMENTS.into_iter().filter_map(|name| Some((name, config.get(&Value::string(name)).ok()?)));
        let words = |(name, value): (&'static str, Value)| match name {
            PROGRAM_ARGUMENT => value.elements().map(|word| (name, word.clone())).collect(),
            _ => vec![(name, value)],
        };
        for (name, path) in named.flat_map(words) {
            let Value::String(path) = path else { continue };
            let value = match name {
                _ if path.is_empty() => continue,
                FOLDER_ARGUMENT => self.digest_folder(&path, config.get(&Value::string("excludes")).ok()),
                PATTERN_ARGUMENT => {
                    let (dir, rest) = split_pattern(&path, path.find(['*', '?', '[']).unwrap_or(path.len()));
                    self.digest_files(dir, rest)
                }
                // Most words are no file, and one outside the project is no script of it.
                PROGRAM_ARGUMENT
                    if path.starts_with(['/', '-']) || !path.contains(['.', '/']) || path.contains('\n') =>
                {
                    continue;
                }
                _ => self.read_file("filesha1", &path).unwrap_or(Value::Null),
            };
            digests.push(value.fingerprint());
            object.contents = Some(value.clone()).filter(|value| !value.is_null());
            let is_public = (value.as_str().is_some() && name != FOLDER_ARGUMENT)
                || object.written.iter().all(|&(_, trace)| !self.traces[trace].is_secret);
            let read = Read {
                span: None,
                name: 0,
                source: Source::File(is_public.then_some(path)),
                path: Vec::new(),
                value: value.clone(),
            };
            let trace = self.keep(Trace { reads: vec![read], ..Trace::plain(object.node, value) });
            object.written.push((name.into(), trace));
        }
        digests
    }

    /// Relative paths start at the root module, where the real tools run.
    fn absolute(&self, path: &str) -> PathBuf {
        normalize(&self.modules[0].instance.module.dir.join(path))
    }

    fn stored(&self, path: &str) -> PathBuf {
        self.modules[0].instance.graph.stored_path(self.absolute(path))
    }

    /// The result of `file`, or of one of the functions whose name starts with it.
    pub(crate) fn read_file(&mut self, function: &str, path: &str) -> Option<Value> {
        // The real tools expand `~`, and the home folder is never read.
        let absolute = if path.starts_with('~') { PathBuf::from(path) } else { self.stored(path) };
        let read = |(_, absolute): &(SmolStr, PathBuf)| file_result(self.files.source, function, absolute);
        self.files.results.entry((function.into(), absolute)).or_insert_with_key(read).clone()
    }

    /// Whether any file or folder that was read so far is different in `files`.
    pub(crate) fn has_read_other_than(&self, files: &dyn Files) -> bool {
        let Cache { results, listings, .. } = &self.files;
        results.iter().any(|((function, path), result)| file_result(files, function, path) != *result)
            || listings.iter().any(|((dir, pattern), names)| files.find(dir, pattern).as_deref() != names.as_deref())
    }

    fn find_files(&mut self, dir: &str, pattern: &str) -> Option<Rc<[String]>> {
        let (files, key) = (self.files.source, (self.stored(dir), pattern.into()));
        self.files.listings.entry(key).or_insert_with_key(|(dir, _)| files.find(dir, pattern).map(Rc::from)).clone()
    }

    /// The pattern is a path like any other, so it may repeat a slash or climb out of `dir`.
    fn file_set(&mut self, dir: &str, pattern: &str) -> Option<Value> {
        let (mut base, mut parts) = (dir.to_owned(), Vec::new());
        for part in pattern.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match part {
                ".." if parts.pop().is_none() => base += "/..",
                ".." => {}
                _ => parts.push(part),
            }
        }
        let names = self.find_files(&base, &parts.join("/"))?;
        self.steps_left = self.steps_left.saturating_sub(names.len());
        let (from, to) = (self.absolute(dir), self.absolute(&base));
        let name = |name: &String| {
            if from == to { Value::string(name) } else { Value::string(relative(&to.join(name), &from)) }
        };
        Some(Value::sequence(SequenceKind::Set, names.iter().map(name).collect()).or_empty_of(|| eval::Type::String))
    }

    /// Changes when any of the files does.
    pub(crate) fn digest_files(&mut self, dir: &str, pattern: &str) -> Value {
        let names = self.find_files(dir, pattern).unwrap_or_default();
        Value::opaque(self.digest_of(dir, names.iter()))
    }

    /// Of the files in a folder that `excludes` does not name, by themselves or by a folder above them. It is known
    /// if all of that is.
    fn digest_folder(&mut self, dir: &str, excludes: Option<Value>) -> Value {
        let Some(names) = self.find_files(dir, "**") else { return Value::opaque("unlisted") };
        let (mut excluded, mut is_known) = (FxHashSet::default(), excludes.as_ref().is_none_or(Value::is_known));
        for pattern in excludes.iter().flat_map(Value::elements).filter_map(Value::as_str) {
            for pattern in [pattern.to_owned(), format!("{pattern}/**")] {
                let found = self.find_files(dir, &pattern);
                is_known &= found.is_some();
                excluded.extend(found.iter().flat_map(|names| names.iter().cloned()));
            }
        }
        let digest = self.digest_of(dir, names.iter().filter(|name| !excluded.contains(*name)));
        if is_known && digest.is_known() {
            Value::string(digest.fingerprint().to_string())
        } else {
            Value::opaque(digest)
        }
    }

    fn digest_of<'n>(&mut self, dir: &str, names: impl Iterator<Item = &'n String>) -> Value {
        let digest = |name: &String| {
            self.steps_left = self.steps_left.saturating_sub(10);
            (name.into(), self.read_file("filesha1", &format!("{dir}/{name}")).unwrap_or(Value::Null))
        };
        Value::object(names.map(digest).collect())
    }
}

impl Reader<'_, '_> {
    pub(crate) fn file_function(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
        Some(match (name, arguments) {
            ("abspath", [Value::String(path)]) => Ok(Value::string(with_slashes(&self.values.absolute(path)))),
            ("pathexpand", [path @ Value::String(text)]) if !text.starts_with('~') => Ok(path.clone()),
            ("fileset", [Value::String(dir), Value::String(pattern)]) => {
                // The `!` of `[!a]` negates for OpenTofu alone. It loses that meaning after a character that no name has.
                let as_terraform = pattern.replace("[!", "[\0!");
                let set = match self.values.modules[0].instance.module.tool().dialect {
                    Some(Dialect::Terraform) => self.values.file_set(dir, &as_terraform)?,
                    Some(Dialect::OpenTofu) => self.values.file_set(dir, pattern)?,
                    None => {
                        let sets = [as_terraform.as_str(), pattern].map(|it| self.values.file_set(dir, it));
                        let [terraform, opentofu] = sets;
                        Value::either(Value::opaque("dialect"), terraform?, opentofu?)
                    }
                };
                Ok(self.noted(name, &format!("{dir}/{pattern}"), set))
            }
            ("templatefile", [path, variables]) => {
                self.file("file", path).and_then(|text| self.render(&text, variables))
            }
            ("templatestring", [text, variables]) => self.render(text, variables),
            ("file" | "fileexists" | "filebase64" | "filemd5" | "filesha1" | "filesha256" | "filesha512", [path])
            | ("filebase64sha256" | "filebase64sha512", [path]) => self.file(name, path),
            _ => return None,
        })
    }

    fn noted(&mut self, function: &str, path: &str, value: Value) -> Value {
        // A path that leads to a file of the project is no secret, whatever it was made from.
        let is_public = !self.is_secret || (function != "fileset" && value.as_str().is_some());
        let (name, source) =
            (fingerprint((function, path)), Source::File(is_public.then(|| path.trim_start_matches("./").into())));
        self.is_secret |= function != "fileset";
        if self.reads.last().is_none_or(|last| last.name != name) {
            self.reads.push(Read { span: None, name, source, path: Vec::new(), value: value.clone() });
        }
        value
    }

    fn file(&mut self, function: &str, path: &Value) -> Result<Value, Error> {
        self.values.steps_left = self.values.steps_left.saturating_sub(STEPS_PER_FILE);
        let pieces = match path.shape() {
            None => {
                let path = path.to_text()?;
                let absent = (function == "fileexists").then_some(Value::Bool(false));
                let found = self.values.read_file(function, &path).or(absent);
                if found.as_ref().is_some_and(Value::is_unknown) && !self.is_secret {
                    self.values
                        .notes
                        .insert(format!("`{path}` is outside the project or cannot be read, so it was not compared."));
                }
                self.noted(function, &path, found.clone().unwrap_or(Value::Null));
                return found.ok_or(Error::Invalid);
            }
            Some(Shape::Choice { selector, options }) => {
                let read = |option: &Value| self.file(function, option).unwrap_or_else(|_| Value::missing());
                return Ok(Value::choice(selector.clone(), options.map_elements(read)));
            }
            Some(Shape::Text(pieces)) if path.pending() != Pending::Yes => pieces,
            Some(_) => return Ok(Value::derived(function, [path])),
        };
        // With unknown pieces in the path, any file that fits could be the one.
        let pattern: String = pieces.iter().map(|piece| piece.as_str().unwrap_or("*")).collect();
        let (dir, rest) = split_pattern(&pattern, pieces[0].as_str().map_or(0, str::len));
        let digest = self.values.digest_files(dir, rest);
        Ok(Value::derived(function, [path, &self.noted(function, &pattern, digest)]))
    }

    fn render(&mut self, text: &Value, variables: &Value) -> Result<Value, Error> {
        let (inputs, first_read) = (Value::derived("template", [text, variables]), self.reads.len());
        let rendering = &self.values.files.rendering;
        let is_decided = variables.pending() != Pending::Yes
            && rendering.len() < MAX_TEMPLATE_DEPTH
            && !rendering.contains(&inputs.fingerprint());
        let Some(source) = text.as_str().filter(|_| is_decided) else { return Ok(inputs) };
        let parse = || Rc::new(parse_template(source));
        let template = self.values.files.templates.entry(text.fingerprint()).or_insert_with(parse).clone();
        self.values.files.rendering.push(inputs.fingerprint());
        let rendered = eval::evaluate(&template, &mut Template { reader: self, variables });
        self.values.files.rendering.pop();
        let included = self.reads[first_read..].iter().map(|read| &read.value);
        Ok(rendered.map_or_else(
            |_| Value::derived("template", included.chain([&inputs])),
            |text| text.unless(variables.pending()),
        ))
    }
}

/// A template sees its variables and nothing else.
struct Template<'t, 'r, 'a> {
    reader: &'t mut Reader<'r, 'a>,
    variables: &'t Value,
}

impl Scope for Template<'_, '_, '_> {
    fn lookup(&mut self, lookup: &Lookup) -> Result<(Value, usize), Error> {
        Ok((self.variables.get(&Value::string(lookup.root))?, 0))
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
        self.reader.call(name, arguments)
    }

    fn steps_left(&mut self) -> Option<&mut usize> {
        self.reader.steps_left()
    }
}
