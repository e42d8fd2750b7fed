//! What stands in a `lifecycle` block and does not belong there.

use super::switch;
use crate::edit::Patch;
use crate::finding::Fix;
use crate::model::keys::{Host, Key, is_meta};
use crate::rules::fixes::remove_key;
use crate::rules::shared::context::Hosted;
use crate::rules::shared::words::{did_you_mean, listed, suggestion};
use crate::rules::{Context, Report};
use crate::syntax::Item;

const NO_EFFECT: &str = "what it was meant to do is then not done";

pub(crate) fn check<'a>(context: &Context<'a>, report: &mut Report<'_>) {
    for &hosted in context.lifecycles.iter().filter(|hosted| context.tool.may_have(hosted.host.since())) {
        for item in hosted.block.items() {
            match Key::named(item.name()) {
                Some(key) => known_key(context, report, hosted, item, key),
                None => other_name(context, report, hosted, item),
            }
        }
    }
}

fn known_key(context: &Context<'_>, report: &mut Report<'_>, hosted: Hosted<'_>, item: Item<'_>, key: &Key) {
    let name = key.name;
    let message = match key.since(hosted.host) {
        None => {
            let hosts: Vec<_> = key.hosts.iter().map(|(host, _)| host.noun()).collect();
            format!("`{name}` does not apply to {}, only to {}", hosted.host.noun(), hosts.join(" or "))
        }
        Some(since) if !context.tool.may_have(since) => {
            format!("`{name}` in {} {}", hosted.host.noun(), context.tool.explain_lack(since))
        }
        Some(_) if key.is_block == item.block().is_some() => return,
        Some(_) => {
            let (form, rest) = if key.is_block { ("a block", "{ … }") } else { ("an argument", "= …") };
            report.at(item.key(), format!("`{name}` is {form}")).help(format!("write `{name} {rest}`"));
            return;
        }
    };
    report.at(item.key(), message).fix(|| remove_key(item, NO_EFFECT));
}

fn other_name<'a>(context: &Context<'a>, report: &mut Report<'_>, hosted: Hosted<'a>, item: Item<'a>) {
    let (name, decl) = (item.effective_name(), context.module.declared_by(hosted.owner));
    let schema = decl.and_then(|decl| decl.facts().schema);
    let keys = || hosted.host.keys().filter(|&(_, since)| context.tool.may_have(since)).map(|(key, _)| key.name);
    let belongs_outside =
        is_meta(name) || schema.and_then(|schema| schema.get(name)).is_some_and(|own| own.is_settable());
    if name == "lifecycle" {
        report.at(item.key(), "a `lifecycle` block cannot hold another").help("put its keys directly in the outer one");
    } else if belongs_outside {
        let message =
            format!("`{name}` is no lifecycle key; it belongs directly in the `{}` block", hosted.owner.name());
        report.at(item.key(), message).fix(|| move_out(hosted, item, true)).fix(|| remove_key(item, NO_EFFECT));
    } else if item.name() == "dynamic" {
        report.at(
            item.key(),
            format!("a `lifecycle` block is read before any value is known, so `{name}` cannot be `dynamic`"),
        );
    } else if let Some((message, help)) = decl.filter(|_| schema.is_some()).and_then(|decl| switch::explain(decl, name))
    {
        report
            .at(item.key(), message)
            .help(help)
            .fix(|| switch::removal(Patch::default().remove_from_lifecycle(item), decl?, name));
    } else if let Some(meant) = suggestion(name, keys()) {
        let repeats = Key::named(meant).is_some_and(|key| !key.is_block) && hosted.block.attr(meant).is_some();
        report
            .at(item.key(), format!("`{name}` is no lifecycle key{}", did_you_mean(Some(meant))))
            .fix(|| Patch::default().rename(item, meant).safe(format!("Change to {meant}")).filter(|_| !repeats));
    } else {
        let help = format!("{} takes {}", hosted.host.noun(), listed(keys(), 9));
        let may_be_the_providers = schema.is_none() && hosted.host != Host::Removed;
        report
            .at(item.key(), format!("`{name}` is no lifecycle key"))
            .help(help)
            .fix(|| move_out(hosted, item, false).filter(|_| may_be_the_providers))
            .fix(|| remove_key(item, NO_EFFECT));
    }
}

fn move_out(hosted: Hosted<'_>, item: Item<'_>, sure: bool) -> Option<Fix> {
    if item.attr().is_some() && hosted.owner.attr(item.name()).is_some() {
        return None;
    }
    let mut patch = Patch::default();
    let code = patch.take_from_lifecycle(hosted.owner, hosted.block, item);
    match item {
        Item::Attr(_) => patch.add_argument(hosted.owner, &code),
        Item::Block(_) => patch.add_block(hosted.owner, &code),
    };
    let doubt = if sure { "" } else { " (right only if the provider or module takes it)" };
    patch.fix(sure, format!("Move {} out of lifecycle{doubt}", item.effective_name()))
}
