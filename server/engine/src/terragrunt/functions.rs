//! Terragrunt's own functions, and Terraform's file functions with Terragrunt's paths.

use std::path::Path;

use super::UNIT_FILES;
use super::merge::deep;
use super::scope::{Read, Reader};
use super::session::FileId;
use crate::eval::{self, Error, Fields, Pending, SequenceKind, Value, constant};
use crate::model::{DefinitionKey, normalize};
use crate::syntax::parse_template;
use crate::values::{file_result, relative, with_slashes};

/// How deep `templatefile` is followed into itself.
const MAX_TEMPLATE_DEPTH: usize = 4;

type Outcome = Result<Value, Error>;

fn path_value(path: &Path) -> Value {
    Value::string(with_slashes(path))
}

fn strings(words: &[&str]) -> Value {
    Value::list(words.iter().map(Value::string).collect())
}

/// It is the same for as long as the arguments are.
fn unknown_text(name: &str, arguments: &[Value]) -> Value {
    Value::unknown_string(Value::derived(name, arguments).fingerprint(), Pending::No)
}

impl Reader<'_, '_> {
    /// The included file that a path function speaks of: the one that calls it, or the one that `label` names.
    fn parent(&self, label: Option<&Value>) -> FileId {
        let (open, label) = (&self.session.open[self.file], label.and_then(Value::as_str));
        let labelled = open.includes.iter().find(|include| Some(include.label.as_str()) == label);
        labelled.or(open.includes.first()).map_or(self.file, |include| include.file)
    }

    pub fn path_function(&mut self, name: &str, arguments: &[Value]) -> Option<Outcome> {
        let (dir, top) = (&self.session.open[self.file].dir, self.session.repository.top());
        let parent = || &self.session.open[self.parent(arguments.first())].folder;
        Some(Ok(match name {
            "get_terragrunt_dir" => path_value(dir),
            "get_original_terragrunt_dir" => path_value(&self.session.place.dir),
            "get_parent_terragrunt_dir" => path_value(parent()),
            "path_relative_to_include" => Value::string(relative(dir, parent())),
            "path_relative_from_include" => Value::string(relative(parent(), dir)),
            "get_repo_root" => path_value(top),
            "get_path_from_repo_root" => Value::string(relative(dir, top)),
            "get_path_to_repo_root" => Value::string(relative(top, dir)),
            "abspath" => path_value(&normalize(&dir.join(arguments.first()?.as_str()?))),
            "find_in_parent_folders" => return Some(self.find_above(arguments)),
            _ => return None,
        }))
    }

    fn find_above(&mut self, arguments: &[Value]) -> Outcome {
        let (dir, top) = (self.session.open[self.file].dir.clone(), self.session.repository.top());
        let folders = dir.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let name = arguments.first().cloned().unwrap_or_else(|| Value::string(UNIT_FILES[0]));
        for folder in folders {
            if let Some(path) = self.session.known_path(&name, folder).filter(|path| self.session.exists(path)) {
                return Ok(path_value(&path));
            }
        }
        match name.is_known() {
            true => arguments.get(1).cloned().ok_or(Error::Invalid),
            false => Ok(unknown_text("find_in_parent_folders", arguments)),
        }
    }

    fn noted(&mut self, definition: DefinitionKey, value: Value) -> Value {
        self.reads.push(Read { span: None, definition, names: Vec::new(), value: value.fingerprint() });
        value
    }

    pub fn file_function(&mut self, name: &str, arguments: &[Value]) -> Option<Outcome> {
        let open = &self.session.open[self.file];
        let dir = match name {
            "read_terragrunt_config" | "read_tfvars_file" => open.dir.clone(),
            "templatefile" => open.folder.clone(),
            _ if name.starts_with("file") => open.folder.clone(),
            _ => return None,
        };
        let Some(path) = self.session.known_path(arguments.first()?, &dir) else {
            return Some(Ok(Value::derived(name, arguments)));
        };
        Some(match (name, &arguments[1..]) {
            ("read_terragrunt_config", default) => self.read_config(&path, default.first()),
            ("read_tfvars_file", _) => self.read_variables(&path),
            ("templatefile", [variables]) => self.read("file", &path).and_then(|text| self.render(&text, variables)),
            ("fileset", [Value::String(pattern)]) => {
                let dir = self.session.watch(&path);
                let names = self.session.repository.find(&dir, pattern)?;
                let set = Value::sequence(SequenceKind::Set, names.iter().map(Value::string).collect());
                let definition = self.session.define_source(&dir, "", &set);
                Ok(self.noted(definition, set))
            }
            (_, []) => self.read(name, &path),
            _ => return None,
        })
    }

    fn read(&mut self, function: &str, path: &Path) -> Outcome {
        let path = self.session.watch(path);
        let value = match function {
            "fileexists" => Some(Value::Bool(self.session.repository.exists(&path))),
            _ => file_result(self.session.repository, function, &path),
        };
        let seen = value.clone().unwrap_or(Value::Null);
        let definition = self.session.define_source(&path, "", &seen);
        self.noted(definition, seen);
        value.ok_or(Error::Invalid)
    }

    fn render(&mut self, text: &Value, variables: &Value) -> Outcome {
        let Some(source) = text.as_str().filter(|_| self.depth < MAX_TEMPLATE_DEPTH) else {
            return Ok(Value::derived("template", [text, variables]));
        };
        let outer = self.variables.replace(variables.clone());
        self.depth += 1;
        let rendered = eval::evaluate(&parse_template(source), self);
        (self.variables, self.depth) = (outer, self.depth - 1);
        rendered
    }

    fn read_config(&mut self, path: &Path, default: Option<&Value>) -> Outcome {
        let as_unit = path.join(UNIT_FILES[0]);
        let path = if path.extension().is_none() && self.session.exists(&as_unit) { &as_unit } else { path };
        if !self.session.exists(path) {
            self.read("fileexists", path)?;
            return default.cloned().ok_or(Error::Invalid);
        }
        if !self.session.configs.contains_key(path) {
            // A file that reads itself meets this value.
            self.session.configs.insert(path.to_owned(), Value::opaque(path));
            let value = self.session.open(path).map(|file| self.session.config_value(file));
            self.session.configs.extend(value.map(|value| (path.to_owned(), value)));
        }
        let definition = (self.session.place.on_disk(path).into(), "configuration".into());
        Ok(self.noted(definition, self.session.configs[path].clone()))
    }

    /// As JSON text.
    fn read_variables(&mut self, path: &Path) -> Outcome {
        self.read("file", path)?;
        let file = self.session.require(path).ok_or(Error::Undecided)?;
        let attrs = file.items().filter_map(|item| item.attr());
        let fields = attrs.map(|attr| Ok((attr.name().into(), constant(attr.expr())?)));
        eval::call("jsonencode", &[Value::object(fields.collect::<Result<Fields, Error>>()?)])
    }

    pub fn other_function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        Some(match name {
            "get_terraform_command" => Value::string("plan"),
            "get_terragrunt_source_cli_flag" => Value::string(""),
            "get_terraform_commands_that_need_vars" => {
                strings(&["apply", "console", "destroy", "import", "plan", "push", "refresh"])
            }
            "get_terraform_commands_that_need_input" => strings(&["apply", "import", "init", "plan", "refresh"]),
            "get_terraform_commands_that_need_locking" => {
                strings(&["apply", "destroy", "import", "plan", "refresh", "taint", "untaint"])
            }
            "get_terraform_commands_that_need_parallelism" => strings(&["apply", "plan", "destroy"]),
            "mark_as_read" => arguments.first()?.clone(),
            "deep_merge" => arguments.iter().cloned().reduce(|weak, strong| deep(&weak, &strong, false))?,
            "run_cmd" | "sops_decrypt_file" => {
                let why = match name {
                    "run_cmd" => "`run_cmd` names it, and no command is run",
                    _ => "`sops_decrypt_file` reads it, and nothing is decrypted",
                };
                let dir = self.session.open[self.file].dir.clone();
                self.session.name_files(arguments, &dir, why);
                unknown_text(name, arguments)
            }
            "get_env" | "get_platform" | "get_working_dir" => unknown_text(name, arguments),
            _ if name.starts_with("get_aws_") => unknown_text(name, arguments),
            _ => return None,
        })
    }
}

impl super::session::Session<'_> {
    /// Any word of a command may name a file, also within the text given to `sh -c`.
    pub fn name_files(&mut self, arguments: &[Value], dir: &Path, why: &'static str) {
        for argument in arguments {
            self.cannot_read(argument, dir, why);
            let is_separator = |letter: char| letter.is_whitespace() || "\"'=;|&<>()".contains(letter);
            for word in argument.as_str().filter(|text| text.contains(is_separator)).unwrap_or("").split(is_separator) {
                self.cannot_read(&Value::string(word), dir, why);
            }
        }
    }
}
