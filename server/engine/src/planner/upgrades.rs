//! Providers that move to another major version or another source.

use std::collections::BTreeSet;

use crate::graph::Graph;
use crate::model::{Decl, Kind, Module, NotAnalysed};

/// One line for each provider that manages a resource. Its new release may plan changes that no edit asks for.
pub(super) fn provider_upgrades(old: &Graph, new: &Graph) -> Vec<NotAnalysed> {
    let moved: Vec<_> = new.providers().moved_from(old.providers()).collect();
    let resources = new.modules().filter(|_| !moved.is_empty()).flat_map(|module| module.decls_of(Kind::Resource));
    let used: BTreeSet<_> = resources.map(|decl| decl.module.provider_source(&decl.provider().type_name)).collect();
    let root = new.root().module;
    let line = |(source, from, to): (_, Option<u32>, Option<u32>)| {
        let [from, to] = [from, to].map(|major| major.map_or("the newest".to_owned(), |major| format!("{major}.x")));
        let reason = format!(
            "the provider `{source}` goes from {from} to {to}, which can change resources that were not edited"
        );
        let help = "read its upgrade guide, and a real plan, before you apply";
        let is_edited = |module: &&Module| {
            old.instances_of(&module.dir).all(|was| was.module.allowed(source) != module.allowed(source))
        };
        match new
            .modules()
            .filter(|module| !module.folder.downloaded)
            .filter(is_edited)
            .find_map(|module| module.requirement(source))
        {
            Some(location) => NotAnalysed::new(location, reason, help),
            None if root.folder.lock_file.is_some() => {
                NotAnalysed::file(&root.dir.join(".terraform.lock.hcl"), reason, help)
            }
            None => NotAnalysed::file(root.files.first().map_or(&root.dir, |file| file.path()), reason, help),
        }
    };
    let mut lines: Vec<_> = moved.into_iter().filter(|(source, ..)| used.contains(*source)).map(line).collect();
    lines.extend(other_sources(old, new));
    lines.sort();
    lines.dedup();
    lines
}

/// A line for each edited module in which a resource's provider has the same name and another source.
fn other_sources(old: &Graph, new: &Graph) -> impl Iterator<Item = NotAnalysed> {
    let pairs = new.modules().filter_map(|module| Some((old.instances_of(&module.dir).next()?.module, module)));
    pairs.filter(|(was, is)| !std::ptr::eq(*was, *is)).flat_map(|(was, is)| {
        let stays = |decl: &Decl<'_>| was.find(decl.address()).is_some_and(|old| old.provider() == decl.provider());
        is.decls_of(Kind::Resource).filter(stays).filter_map(move |decl| {
            let [from, to] = [was, is].map(|module| module.provider_source(&decl.provider().type_name));
            let reason = (from != to).then(|| format!("`{to}` takes over the resources of the provider `{from}`"))?;
            let help = "run `state replace-provider`, and read a real plan, before you apply";
            Some(NotAnalysed::new(is.requirement(&to).unwrap_or_else(|| decl.location()), reason, help))
        })
    })
}
