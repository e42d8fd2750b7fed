//! Keeps each object with the provider configuration that it has.

use std::collections::{BTreeMap, BTreeSet};

use super::Extraction;
use crate::finding::Refusal;
use crate::graph::passed_providers;
use crate::model::{Address, Kind, Module};
use crate::syntax::expr::Expr;
use crate::syntax::{Block, quote};

/// The configurations that the leaving blocks use, by local name and then by alias.
pub(super) struct Providers<'a> {
    module: &'a Module,
    used: BTreeMap<String, BTreeSet<String>>,
}

fn spelt(name: &str, alias: &str) -> String {
    if alias.is_empty() { name.to_owned() } else { format!("{name}.{alias}") }
}

impl<'a> Providers<'a> {
    pub fn of(extraction: &Extraction<'_, 'a>) -> Result<Self, Refusal> {
        let (module, mut used) = (extraction.scope.module, Vec::new());
        for decl in &extraction.decls {
            let written = decl.attr(if decl.kind() == Kind::Call { "providers" } else { "provider" });
            if let Some(keyed) = written.filter(|attr| attr.text().contains('[')) {
                return Err(Refusal::at(
                    keyed.key(),
                    "a module cannot be passed a provider configuration with `for_each`",
                ));
            }
            match written {
                _ if decl.kind() != Kind::Call => used.push(decl.provider()),
                Some(passed) => used.extend(passed_providers(passed.expr()).map(|(_, outer)| outer)),
                None => {}
            }
        }
        // Once a call lists providers, the documented rule is that it inherits no others.
        if used.iter().any(|it| !it.name.is_empty())
            && extraction.decls.iter().any(|it| it.kind() == Kind::Call && it.attr("providers").is_none())
        {
            used.extend(
                module.decls_of(Kind::Provider).map(|decl| decl.address().clone()).filter(|it| it.name.is_empty()),
            );
        }
        let mut providers = Self { module, used: BTreeMap::new() };
        for Address { type_name, name, .. } in
            used.into_iter().filter(|it| it.type_name != "terraform" || !it.name.is_empty())
        {
            providers.used.entry(type_name.into()).or_default().insert(name.into());
        }
        Ok(providers)
    }

    fn has_alias(&self) -> bool {
        self.used.values().flatten().any(|alias| !alias.is_empty())
    }

    /// The call's `providers`, if it needs that.
    pub fn argument(&self) -> String {
        let names = self.used.iter().flat_map(|(name, aliases)| aliases.iter().map(move |alias| spelt(name, alias)));
        let entries: String = names.map(|name| format!("\t\t{name} = {name}\n")).collect();
        if self.has_alias() { format!("\tproviders = {{\n{entries}\t}}") } else { String::new() }
    }

    /// The new module's `terraform` block, if it needs one.
    pub fn settings(&self) -> String {
        let entries: String = self.used.iter().filter_map(|(name, aliases)| self.requirement(name, aliases)).collect();
        if entries.is_empty() { entries } else { format!("terraform {{\n\trequired_providers {{\n{entries}\t}}\n}}") }
    }

    fn requirement(&self, name: &str, aliases: &BTreeSet<String>) -> Option<String> {
        let lists = self.module.settings().flat_map(|settings| settings.blocks("required_providers"));
        let written = lists.flat_map(Block::attrs).filter(|attr| attr.name() == name).last().map(|attr| attr.expr());
        written.is_some().then_some(()).or(self.has_alias().then_some(()))?;
        let entry = |key| written.and_then(|written| written.entry(key));
        let implied = format!("{}/{name}", if name == "terraform" { "terraform.io/builtin" } else { "hashicorp" });
        let aliases: Vec<_> =
            aliases.iter().filter(|alias| !alias.is_empty()).map(|alias| spelt(name, alias)).collect();
        let lines = [
            Some(format!(
                "source = {}",
                quote(entry("source").and_then(Expr::as_str).map_or(&implied, |it| it.as_str()))
            )),
            entry("version").or(written).and_then(Expr::as_str).map(|version| format!("version = {}", quote(version))),
            (!aliases.is_empty()).then(|| format!("configuration_aliases = [{}]", aliases.join(", "))),
        ];
        let lines: String = lines.into_iter().flatten().map(|line| format!("\t\t\t{line}\n")).collect();
        Some(format!("\t\t{name} = {{\n{lines}\t\t}}\n"))
    }
}
