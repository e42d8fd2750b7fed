//! The projects of an `atlantis.yaml`.

use lifecycle_engine::{Location, NotAnalysed, SourceFile, Span};
use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use super::entry::{Argument, Entry};
use crate::project::paths::{folder_of, normalize};

/// With each alias written out.
const MAX_NODES: usize = 1_000_000;
const MAX_DEPTH: usize = 64;

/// A few lines of aliases can stand for more than fits in memory.
fn is_within_limits(text: &str) -> bool {
    let (mut parser, mut open, mut sizes, mut nodes) =
        (Parser::new_from_str(text), Vec::new(), FxHashMap::default(), 0);
    while nodes <= MAX_NODES && open.len() <= MAX_DEPTH {
        nodes += 1;
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) | Err(_) => return true,
            Ok((Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _), _)) => open.push((anchor, nodes)),
            Ok((Event::SequenceEnd | Event::MappingEnd, _)) => {
                sizes.extend(open.pop().map(|(anchor, from)| (anchor, nodes - from)))
            }
            Ok((Event::Scalar(text, _, anchor, _), _)) => drop(sizes.insert(anchor, text.len() / 64)),
            Ok((Event::Alias(anchor), _)) => nodes += sizes.get(&anchor).unwrap_or(&0),
            Ok(_) => {}
        }
    }
    false
}

/// Also from the mappings that `<<` merges in.
fn get<'a>(mapping: &'a Yaml, key: &str) -> &'a Yaml {
    match (&mapping[key], &mapping["<<"]) {
        (own @ Yaml::BadValue, Yaml::Array(merged)) => {
            merged.iter().map(|it| get(it, key)).find(|it| !it.is_badvalue()).unwrap_or(own)
        }
        (Yaml::BadValue, merged @ Yaml::Hash(_)) => get(merged, key),
        (own, _) => own,
    }
}

fn list(value: &Yaml) -> &[Yaml] {
    value.as_vec().map_or(&[], Vec::as_slice)
}

pub(super) fn entries(file: &SourceFile) -> Result<Vec<Entry>, NotAnalysed> {
    let fault = |why: &str| NotAnalysed::file(file.path(), format!("this file {why}"), "mend it");
    if !is_within_limits(file.text()) {
        return Err(fault("is past a limit of size or nesting"));
    }
    let documents = YamlLoader::load_from_str(file.text())
        .map_err(|it| fault(&format!("is not YAML at line {}", it.marker().line())))?;
    let projects = documents.iter().take(1).flat_map(|top| list(get(top, "projects")).iter().map(move |it| (top, it)));
    let all: Vec<_> = projects
        .filter_map(|(top, project)| Some((entry(file, top, project)?, get(project, "name").as_str())))
        .collect();
    let mut counts = FxHashMap::<_, usize>::default();
    all.iter().for_each(|(entry, _)| *counts.entry((entry.root.clone(), entry.name.clone())).or_default() += 1);
    let named = |(number, (mut entry, name)): (usize, (Entry, Option<&str>))| {
        if counts[&(entry.root.clone(), entry.name.clone())] > 1 {
            entry.name = Some(name.map_or_else(|| (number + 1).to_string(), str::to_owned));
        }
        entry
    };
    Ok(all.into_iter().enumerate().map(named).collect())
}

fn entry(file: &SourceFile, top: &Yaml, project: &Yaml) -> Option<Entry> {
    let root = normalize(&folder_of(file.path()).join(get(project, "dir").as_str()?));
    let workspace = get(project, "workspace").as_str().unwrap_or("default");
    let mut entry =
        Entry { workspace: Some(workspace.to_owned()), ..Entry::new(root, "an Atlantis project", file.path()) };
    let workflow = get(get(top, "workflows"), get(project, "workflow").as_str().unwrap_or("default"));
    let mut opaque = String::new();
    for step in list(get(get(workflow, "plan"), "steps")).iter().filter(|step| step.as_str().is_none()) {
        let extra = ["plan", "init"].iter().flat_map(|name| list(get(get(step, name), "extra_args")));
        let mut words = extra.filter_map(Yaml::as_str).flat_map(|word| match word.split_once(' ') {
            Some((flag, rest)) if flag.starts_with('-') && !flag.contains('=') => vec![flag, rest],
            _ => vec![word],
        });
        while let Some(word) = words.next() {
            let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let flag = flag.trim_start_matches('-');
            let value =
                matches!(flag, "var" | "var-file" | "backend-config").then(|| value.or_else(|| words.next())).flatten();
            let value = value.map(|it| {
                it.trim_matches(['"', '\'']).replace("${WORKSPACE}", workspace).replace("$WORKSPACE", workspace)
            });
            match (flag, value.as_deref().filter(|it| !it.contains('$')).map(|it| (it, it.split_once('=')))) {
                ("var-file", Some((path, _))) => {
                    entry.arguments.push(Argument::VarFile(normalize(&entry.root.join(path))))
                }
                ("backend-config", Some((path, None))) => entry.backend_files.push(normalize(&entry.root.join(path))),
                ("var", Some((whole, Some((name, text))))) => {
                    let at = file.text().find(whole).unwrap_or(0);
                    let place = Location { path: file.path().clone(), span: Span::new(at, at) };
                    entry.arguments.push(Argument::Var(name.to_owned(), text.to_owned(), place));
                }
                _ => opaque += &format!("{word} {value:?}\n"),
            }
        }
        if ["plan", "init"].iter().all(|name| get(step, name).is_badvalue()) {
            opaque += &format!("{step:?}\n");
        }
    }
    entry.name = entry.implied_name();
    entry.arguments.push(Argument::OptionalVarFile(entry.root.join("env").join(format!("{workspace}.tfvars"))));
    let reason = "a step or an argument of an Atlantis workflow changed, and its effect on the plan is not known";
    entry.opaque =
        Some((opaque, NotAnalysed::file(file.path(), reason, NotAnalysed::PLAN))).filter(|(text, _)| !text.is_empty());
    Some(entry)
}
