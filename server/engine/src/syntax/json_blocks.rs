//! Turns a JSON file into the same summaries as native text. JSON does not say which properties are blocks, so the
//! language's own are listed here; a provider's nested block stays an argument with an object for its value.

use std::sync::{Arc, OnceLock};

use super::Span;
use super::cursor::{Cursor, Scan};
use super::fault::{Fault, Problem};
use super::json::{self, Json, JsonKind, Property};
use super::split::{MAX_BLOCK_BYTES, Placed, TOP_LEVEL};
use super::summary::{Chunk, Form, Name, RawAttr, RawBlock, RawItem, RawReference, Strings, boxed, repeats};
use super::value::ValueScanner;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Configuration,
    Terragrunt,
    Tests,
    /// Variables or backend settings: arguments with literal values.
    Values,
}

/// Every chunk is placed at 0, so its spans are those of the file.
pub(super) fn split(name: &str, text: &str, has_mark: bool) -> Vec<Placed> {
    let language = match name.rsplit('.').nth(1) {
        Some("tf" | "tofu") => Language::Configuration,
        Some("hcl") => Language::Terragrunt,
        Some("tftest" | "tofutest" | "tfmock") => Language::Tests,
        _ => Language::Values,
    };
    let mut reader = Reader { text, language, faults: Vec::new() };
    if has_mark {
        let problem = Problem::Invalid("the real tools refuse a byte order mark in JSON; save the file without it");
        reader.faults.push(Fault { span: Span::at(0), problem });
    }
    let items = json::read(text).and_then(|root| reader.file(&root)).map_err(|fault| reader.faults.push(*fault));
    let items = items.into_iter().flatten().map(|item| Chunk { item: Some(item), ..Chunk::default() });
    let faults = (!reader.faults.is_empty()).then(|| Chunk { faults: reader.faults.into(), ..Chunk::default() });
    items.chain(faults).map(|chunk| Placed { start: 0, chunk: Arc::new(chunk) }).collect()
}

/// The number of labels, if the property is one of Terragrunt's blocks. The top level is the parent `""`.
fn terragrunt_labels(parent: &str, property: &Property) -> Option<usize> {
    let is_path = |it: &Property| it.key == "path" && matches!(it.value.kind, JsonKind::String(_));
    match (parent, property.key.as_str(), &property.value.kind) {
        ("", "include", JsonKind::Object(properties)) if properties.iter().any(is_path) => Some(0),
        ("", "locals" | "terraform" | "dependencies" | "remote_state", _) => Some(0),
        ("", "include" | "dependency" | "generate" | "feature" | "unit" | "stack", _)
        | ("terraform", "extra_arguments" | "before_hook" | "after_hook" | "error_hook", _) => Some(1),
        _ => None,
    }
}

/// In a test file: the number of labels if `name` is a block, and what its strings are if not.
fn in_tests(parent: &str, name: &str) -> (Option<usize>, Strings) {
    let labels = match (parent, name) {
        ("", "run" | "mock_provider" | "provider") => Some(1),
        ("" | "run", "variables")
        | ("" | "run" | "mock_provider", "override_resource" | "override_data" | "override_module")
        | ("run", "assert" | "plan_options" | "module") => Some(0),
        _ => None,
    };
    let is_address = parent != "variables" && matches!(name, "expect_failures" | "target" | "replace");
    (labels, if is_address { Strings::Expressions } else { Strings::Templates })
}

/// The number of labels, if `name` is a block of the language inside a block of type `parent`.
fn nested_labels(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("", _) if name != "lifecycle" => TOP_LEVEL.iter().find(|it| it.0 == name).map(|&(_, labels)| labels),
        ("locals" | "required_providers", _) => None,
        (_, "lifecycle")
        | ("lifecycle", "precondition" | "postcondition" | "action_trigger")
        | ("output", "precondition" | "postcondition")
        | ("variable", "validation")
        | ("check", "assert")
        | ("terraform", "required_providers")
        | ("language", "compatible_with")
        | ("resource" | "provisioner" | "removed", "connection")
        | ("dynamic", "content") => Some(0),
        ("resource" | "removed", "provisioner")
        | ("resource" | "data" | "ephemeral" | "provider" | "provisioner" | "content", "dynamic") => Some(1),
        ("check", "data") => Some(2),
        _ => None,
    }
}

fn strings_of(parent: &str, name: &str) -> Strings {
    match (parent, name) {
        ("locals", _) => Strings::Templates,
        (_, "depends_on")
        | ("lifecycle", "ignore_changes" | "replace_triggered_by")
        | ("resource" | "data" | "ephemeral" | "import", "provider")
        | ("module", "providers")
        | ("moved" | "removed" | "import", "from" | "to")
        | ("action_trigger", "events" | "actions" | "on_failure")
        | ("provisioner", "when" | "on_failure")
        | ("dynamic", "iterator")
        | ("variable" | "output", "type") => Strings::Expressions,
        ("lifecycle", "create_before_destroy" | "prevent_destroy" | "destroy")
        | ("variable", "default" | "description")
        | ("output", "description")
        | ("terraform" | "required_providers" | "compatible_with", _) => Strings::Literals,
        _ => Strings::Templates,
    }
}

struct Reader<'t> {
    text: &'t str,
    language: Language,
    faults: Vec<Fault>,
}

impl Reader<'_> {
    fn file(&mut self, root: &Json) -> Scan<Vec<RawItem>> {
        if self.language == Language::Values && !matches!(root.kind, JsonKind::Object(_)) {
            return Err(Box::new(Fault { span: root.span, problem: Problem::Expected("a JSON object") }));
        }
        let properties = self.properties(root);
        Ok(self.body("", properties))
    }

    /// The properties of an object, or of each object in an array.
    fn properties<'a>(&mut self, json: &'a Json) -> Vec<&'a Property> {
        self.objects(json).into_iter().flat_map(|(_, properties)| properties).collect()
    }

    fn objects<'a>(&mut self, json: &'a Json) -> Vec<(Span, &'a [Property])> {
        match &json.kind {
            JsonKind::Object(properties) => vec![(json.span, properties)],
            JsonKind::Array(elements) => elements.iter().flat_map(|element| self.objects(element)).collect(),
            JsonKind::Null => Vec::new(),
            _ => {
                self.faults.push(Fault { span: json.span, problem: Problem::Expected("a JSON object for this block") });
                Vec::new()
            }
        }
    }

    /// Adds the blocks of type `block` that `json` holds under `missing` more labels.
    fn blocks<'a>(
        &mut self,
        block: &Property,
        labels: &mut Vec<&'a Property>,
        missing: usize,
        json: &'a Json,
        out: &mut Vec<RawItem>,
    ) {
        if missing > 0 {
            for label in self.properties(json) {
                labels.push(label);
                self.blocks(block, labels, missing - 1, &label.value, out);
                labels.pop();
            }
            return;
        }
        for (braces, mut properties) in self.objects(json) {
            let faults = self.faults.len();
            if braces.range().len() > MAX_BLOCK_BYTES {
                self.faults
                    .push(Fault { span: labels.last().unwrap_or(&block).key_span, problem: Problem::BlockTooLarge });
                properties = &[];
            }
            let items = boxed(self.body(&block.key, properties));
            let labels = labels.iter().copied().map(name).collect();
            let intact = self.faults.len() == faults;
            out.push(RawItem::Block(RawBlock::new(name(block), labels, braces, items, intact, intact)));
        }
    }

    fn body<'a>(&mut self, parent: &str, properties: impl IntoIterator<Item = &'a Property>) -> Vec<RawItem> {
        let mut items = Vec::new();
        for property in properties.into_iter().filter(|property| property.key != "//") {
            let (labels, strings) = match self.language {
                Language::Configuration => (nested_labels(parent, &property.key), strings_of(parent, &property.key)),
                Language::Terragrunt => (terragrunt_labels(parent, property), Strings::Templates),
                Language::Tests => in_tests(parent, &property.key),
                Language::Values => (None, Strings::Literals),
            };
            if let Some(labels) = labels {
                self.blocks(property, &mut Vec::new(), labels, &property.value, &mut items);
                continue;
            } else if parent.is_empty() && self.language == Language::Configuration {
                continue;
            }
            let mut reads = Reads::default();
            collect_reads(self.text, &property.value, strings, &mut reads);
            items.push(RawItem::Attr(RawAttr {
                name: name(property),
                value: property.value.span,
                form: Form::Json(strings),
                is_volatile: reads.is_volatile,
                references: reads.references.into(),
                expr: OnceLock::new(),
            }));
        }
        // Elsewhere a repeated property may be one of a provider's blocks.
        if matches!(parent, "lifecycle" | "precondition" | "postcondition" | "action_trigger") {
            self.faults.extend(repeats(items.iter().map(|item| (0, item))));
        }
        items
    }
}

fn name(property: &Property) -> Name {
    Name { text: property.key.as_str().into(), span: property.key_span }
}

/// What the strings of one value refer to and call.
#[derive(Default)]
struct Reads {
    references: Vec<RawReference>,
    is_volatile: bool,
}

fn collect_reads(text: &str, json: &Json, strings: Strings, out: &mut Reads) {
    let string = |content: &str, span: Span, out: &mut Reads| {
        let mut scanner = ValueScanner::new(Cursor::new(content, 0));
        out.is_volatile |= scanner.whole(strings) && scanner.is_volatile;
        if !scanner.references.is_empty() {
            let place = json::placer(text, span, content);
            out.references
                .extend(scanner.references.into_iter().map(|found| RawReference { span: place(found.span), ..found }));
        }
    };
    match &json.kind {
        JsonKind::String(content) => string(content, json.span, out),
        JsonKind::Array(elements) => elements.iter().for_each(|element| collect_reads(text, element, strings, out)),
        JsonKind::Object(properties) => {
            for property in properties {
                string(&property.key, property.key_span, out);
                collect_reads(text, &property.value, strings, out);
            }
        }
        JsonKind::Null | JsonKind::Bool(_) | JsonKind::Number => {}
    }
}
