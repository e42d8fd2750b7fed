//! Reads what forces replacement from a provider's Go source, where there is no binary to probe. It gives no schemas,
//! and so answers for top-level arguments only.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use crate::go::Token::{LineEnd, Mark, Text, Word};
use crate::go::{Declaration, Program};
use crate::stored::{Entry, Forcing, Kind, Method, Verdict};

const MAX_DEPTH: usize = 12;
/// The fields of a schema that name code which does not describe its present arguments.
const UNRELATED: [&str; 4] = ["StateUpgraders", "MigrateState", "Importer", "Identity"];

/// A token of a declaration.
type Place = (*const Declaration, usize);

pub fn scan(program: &Program, provider: &str) -> BTreeMap<(Kind, String), Entry> {
    let walk = |(name, root)| {
        let mut walk = Walk::new(program);
        walk.visit(root, &[]);
        (name, root, walk)
    };
    let walks: Vec<_> = roots(program, provider).into_iter().map(walk).collect();
    let seen: BTreeSet<_> = walks.iter().flat_map(|(.., walk)| &walk.seen).collect();
    // A mark that no walk reaches may belong to any type of its file.
    let has_stray = |it: &&Declaration| {
        let is_stray = |at: usize| mark(it, at).is_some() && !seen.contains(&(ptr::from_ref(*it), at));
        !is_earlier_schema(it) && (0..it.tokens.len()).any(is_stray)
    };
    let unclear: BTreeSet<_> = program.all().filter(has_stray).map(|it| &it.file).collect();
    let entry = |(name, root, walk): &(String, &Declaration, Walk)| {
        let is_clear = walk.is_clear && !walk.keys.is_empty() && !unclear.contains(&root.file);
        let row = |(path, &verdict): (&String, _)| {
            // The SDK's mark on a block is about adding and removing it.
            let is_block = walk.keys.get(path) == Some(&true) && root.receiver.is_none();
            Forcing {
                path: path.clone(),
                verdict: if is_block { Verdict::Conditional } else { verdict },
                method: Method::Source,
            }
        };
        let forcing =
            walk.forcing.iter().filter(|(path, _)| walk.keys.contains_key(*path) && *path != "id").map(row).collect();
        (
            (Kind::Resource, name.clone()),
            Entry { examined: is_clear.then_some(Method::Source), forcing, ..Entry::default() },
        )
    };
    walks.iter().map(entry).collect()
}

/// Such as `resourceThingV0`, which only reads old states.
fn is_earlier_schema(declaration: &Declaration) -> bool {
    let stem = declaration.name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.ends_with('V') && stem != declaration.name) || declaration.name == "UpgradeState"
}

/// Each resource type, with the function that gives its schema.
fn roots<'a>(program: &'a Program, provider: &str) -> BTreeMap<String, &'a Declaration> {
    let (prefix, mut roots) = (format!("{provider}_"), BTreeMap::new());
    for declaration in program.all() {
        let tokens = &declaration.tokens;
        // The framework: `resp.TypeName = req.ProviderTypeName + "_thing"`.
        if declaration.name == "Metadata" && declaration.mentions("resource") {
            let name = (0..tokens.len()).rev().find_map(|at| program.text(declaration, at));
            let name = name.map(|name| prefix.clone() + name.trim_start_matches('_').trim_start_matches(&prefix));
            roots.extend(name.zip(program.method(declaration, "Schema")));
        }
        // The SDK: `"acme_thing": resourceThing(),`.
        for at in (1..tokens.len()).filter(|&at| tokens[at] == Mark(':')) {
            let Some(name) = program.text(declaration, at - 1).filter(|name| name.starts_with(&prefix)) else {
                continue;
            };
            let called = (at..tokens.len())
                .take_while(|&at| tokens[at] != LineEnd)
                .filter_map(|at| program.resolve(declaration, at));
            let is_resource =
                |it: &&Declaration| it.mentions("Resource") && !it.name.to_lowercase().starts_with("data");
            roots.extend(called.last().filter(is_resource).map(|root| (name.to_owned(), root)));
        }
    }
    roots
}

/// What the word at a position says about replacement.
fn mark(declaration: &Declaration, at: usize) -> Option<Verdict> {
    match (declaration.tokens[at].word()?, &declaration.tokens[at + 1..]) {
        ("ForceNew", [Mark(':'), Word(value), ..]) if value == "false" => None,
        ("ForceNew", [Mark(':'), Word(value), ..]) if value == "true" => Some(Verdict::Always),
        ("RequiresReplace" | "RequiresReplaceIfConfigured", [Mark('('), ..]) => Some(Verdict::Always),
        (word, _) => (word.starts_with("ForceNew") || word.contains("RequiresReplace")).then_some(Verdict::Conditional),
    }
}

struct Walk<'a> {
    program: &'a Program,
    open: Vec<&'a Declaration>,
    /// The top-level arguments, and whether each has others inside it.
    keys: BTreeMap<String, bool>,
    forcing: BTreeMap<String, Verdict>,
    seen: Vec<Place>,
    /// Every mark belongs to an argument.
    is_clear: bool,
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program) -> Self {
        Self {
            program,
            open: Vec::new(),
            keys: BTreeMap::new(),
            forcing: BTreeMap::new(),
            seen: Vec::new(),
            is_clear: true,
        }
    }

    /// `outer` has the arguments in whose schema the declaration is named.
    fn visit(&mut self, declaration: &'a Declaration, outer: &[&'a str]) {
        if self.open.len() > MAX_DEPTH || self.open.iter().any(|it| ptr::eq(*it, declaration)) {
            return;
        }
        self.open.push(declaration);
        // Each open key has the depth of brackets at which it stands.
        let (tokens, mut depth, mut keys) = (&declaration.tokens, 0, Vec::<(&str, i32)>::new());
        for (at, token) in tokens.iter().enumerate() {
            match token {
                Mark('{' | '(') => depth += 1,
                Mark('}' | ')') => depth -= 1,
                _ => {}
            }
            keys.retain(|&(_, own)| own < depth || (own == depth && !matches!(token, Mark(',') | LineEnd)));
            let key = self.key(declaration, at);
            keys.extend(key.map(|key| (key, depth)));
            let path: Vec<_> = outer.iter().copied().chain(keys.iter().map(|(key, _)| *key)).collect();
            if path.iter().any(|key| UNRELATED.contains(key)) {
                self.seen.push((declaration, at));
            } else if key.is_some() {
                *self.keys.entry(path[0].to_owned()).or_default() |= path.len() > 1;
            } else if let Some(verdict) = mark(declaration, at) {
                self.add(declaration, at, &path, verdict);
            } else if let Some(named) = self.program.resolve(declaration, at).filter(|it| describes_schema(it)) {
                self.visit(named, &path);
            }
        }
        self.open.pop();
    }

    /// The argument that starts at a position, as in `"name": {` or `schema["name"] = `.
    fn key(&self, declaration: &'a Declaration, at: usize) -> Option<&'a str> {
        let (before, token, after) =
            (&declaration.tokens[..at], &declaration.tokens[at], &declaration.tokens[at + 1..]);
        let is_entry = matches!(after, [Mark(':'), next, ..] if !matches!(next, Mark('=') | Text(_) | LineEnd));
        let is_assigned =
            matches!((before, after), ([.., Mark('[')], [Mark(']'), Mark('='), next, ..]) if *next != Mark('='));
        match token.word().filter(|word| UNRELATED.contains(word)) {
            _ if !is_entry && !is_assigned => None,
            Some(field) => Some(field),
            None => self
                .program
                .text(declaration, at)
                .filter(|key| key.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'_'))),
        }
    }

    fn add(&mut self, declaration: &'a Declaration, at: usize, path: &[&str], verdict: Verdict) {
        self.seen.push((declaration, at));
        // As in `ForceNewIfChange("size", …)`.
        let is_call = declaration.tokens[at].word().is_some_and(|it| it.starts_with("ForceNew"))
            && declaration.tokens.get(at + 1) == Some(&Mark('('));
        let named = if is_call {
            self.program.text(declaration, at + 2).and_then(|it| it.split('.').next())
        } else {
            path.first().copied()
        };
        let Some(top) = named else {
            self.is_clear = false;
            return;
        };
        let verdict = if path.len() > 1 { Verdict::Conditional } else { verdict };
        let known = self.forcing.entry(top.to_owned()).or_insert(verdict);
        *known = if verdict == Verdict::Always { verdict } else { *known };
    }
}

/// Creating, reading, updating and deleting have no say in a plan.
fn describes_schema(declaration: &Declaration) -> bool {
    let mut header = declaration.tokens.iter().take_while(|token| **token != LineEnd);
    !header.any(|token| token.word() == Some("ResourceData"))
        && ["schema", "planmodifier", "customdiff"].iter().any(|package| declaration.mentions(package))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::pack::Provider;

    const SDK: &str = r#"
const zoneKey = "zone"

func Provider() *schema.Provider {
	return &schema.Provider{
		ResourcesMap: map[string]*schema.Resource{
			"acme_vm": resourceVM(),
		},
		DataSourcesMap: map[string]*schema.Resource{
			"acme_image": dataSourceImage(),
		},
	}
}

func dataSourceImage() *schema.Resource { return nil }

func resourceVM() *schema.Resource {
	return &schema.Resource{
		StateUpgraders: []schema.StateUpgrader{{Type: resourceVMV0()}},
		CustomizeDiff: customdiff.ForceNewIfChange("size", shrinks),
		Schema: map[string]*schema.Schema{
			zoneKey: {Description: "a \"}\" // b", ForceNew: true},
			"note": {ForceNew: false}, // ForceNew: true
			"size": {Type: schema.TypeInt},
			"disk": {Elem: disk()},
		},
	}
}

func disk() *schema.Resource {
	return &schema.Resource{Schema: map[string]*schema.Schema{"kind": {ForceNew: true}}}
}

func resourceVMV0() *schema.Resource {
	return &schema.Resource{Schema: map[string]*schema.Schema{"note": {ForceNew: true}}}
}
"#;
    const FRAMEWORK: &str = r#"
func (r *key) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_key"
}

func (r *key) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
		"bits": schema.Int64Attribute{PlanModifiers: []planmodifier.Int64{int64planmodifier.RequiresReplace()}},
		"name": schema.StringAttribute{},
	}}
}
"#;

    fn scanned(text: &str) -> String {
        let mut program = Program::default();
        program.add(Path::new("acme/a.go"), text);
        let provider = Provider { version: String::new(), entries: scan(&program, "acme") };
        crate::facts::print(&provider).replace("\tsource\n", ", ").replace('\t', " ")
    }

    #[test]
    fn marks_are_followed_through_functions_and_constants() {
        assert_eq!(
            scanned(SDK),
            "acme_vm * examined, acme_vm disk conditional, acme_vm size conditional, acme_vm zone always, "
        );
        assert_eq!(scanned(FRAMEWORK), "acme_key * examined, acme_key bits always, ");
    }

    #[test]
    fn a_mark_that_belongs_to_no_argument_leaves_the_others_unknown() {
        let hook = "func (r *key) ModifyPlan() {\n\tresp.RequiresReplace = paths\n}\n";
        assert_eq!(scanned(&format!("{FRAMEWORK}{hook}")), "acme_key bits always, ");
    }
}
