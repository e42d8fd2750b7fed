//! Lifecycle keys, and near misses of `lifecycle` itself, outside a `lifecycle` block.

use super::switch;
use crate::edit::Patch;
use crate::finding::{Fix, Severity};
use crate::model::keys::{Host, KEYS, Key, is_meta};
use crate::model::{Address, Decl, Dialect, Fit, Kind, Module};
use crate::providers::Object;
use crate::rules::shared::words::{did_you_mean, suggestion};
use crate::rules::{Context, Report};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Block, Item, SourceFile, Span};

/// A top-level block, with how sure it is that a name which is not found does not exist.
#[derive(Clone, Copy)]
struct Owner<'a> {
    block: Block<'a>,
    host: Host,
    decl: Option<Decl<'a>>,
    has_schema: bool,
}

pub(crate) fn check<'a>(context: &Context<'a>, report: &mut Report<'_>) {
    for &(decl, facts) in &context.typed {
        for (block, host) in decl.blocks().filter_map(|block| Some((block, Host::of(block.name())?))) {
            let owner = Owner { block, host, decl: Some(decl), has_schema: facts.schema.is_some() };
            for item in block.items().filter(|&item| !is_meta(item.name()) || is_false_lifecycle(item)) {
                let member = facts.schema.and_then(|schema| schema.get(item.effective_name()));
                if member.is_none() {
                    unknown_name(context, report, owner, item);
                }
                if let Some(nested) = item.block().filter(|_| member.is_some() || !owner.has_schema) {
                    nested_block(context, report, owner, nested, member.and_then(|member| member.ty.object()));
                }
            }
        }
    }
    for block in context.blocks().filter(|block| matches!(block.name(), "module" | "removed")) {
        let host = if block.name() == "module" { Host::Module } else { Host::Removed };
        let owner = Owner { block, host, decl: context.module.declared_by(block), has_schema: true };
        let is_suspect = |item: &Item<'_>| match (host, item) {
            (_, Item::Block(nested)) => !is_meta(nested.name()),
            (Host::Module, Item::Attr(attr)) => {
                is_false_lifecycle(*item) || is_no_variable(context, owner, attr.name())
            }
            _ => true,
        };
        block.items().filter(is_suspect).for_each(|item| unknown_name(context, report, owner, item));
    }
}

fn is_false_lifecycle(item: Item<'_>) -> bool {
    item.attr().is_some_and(|attr| attr.name() == "lifecycle")
}

fn is_no_variable<'a>(context: &Context<'a>, call: Owner<'a>, name: &str) -> bool {
    let callee = || context.nodes(call.decl?).next()?.callee();
    let lacks =
        |module: &Module| module.is_complete() && module.find(&Address::untyped(Kind::Variable, name)).is_none();
    Key::named(name).is_some() && callee().is_some_and(|callee| lacks(callee.module))
}

impl<'a> Owner<'a> {
    fn severity(self, context: &Context<'a>) -> Severity {
        match self.decl.filter(|decl| decl.kind().has_type()) {
            Some(decl) if self.has_schema => context.schema_severity(decl),
            Some(_) => Severity::Warning,
            None => Severity::Error,
        }
    }

    /// Providers have many an `enabled` and `destroy` of their own.
    fn means_key(self, context: &Context<'a>, key: &Key) -> bool {
        match key.name {
            "enabled" => context.tool.dialect == Some(Dialect::OpenTofu) && self.severity(context) == Severity::Error,
            "destroy" => self.host == Host::Removed,
            _ => true,
        }
    }
}

fn unknown_name<'a>(context: &Context<'a>, report: &mut Report<'_>, owner: Owner<'a>, item: Item<'a>) {
    let name = item.effective_name();
    let severity = || owner.severity(context);
    let holds_keys = || match item {
        Item::Block(block) => block.items().any(|inner| Key::named(inner.name()).is_some()),
        Item::Attr(attr) => KEYS.iter().any(|key| attr.expr().entry(key.name).is_some()),
    };
    let is_block_like = item.block().is_some() || item.file().is_json();
    if name == "lifecycle" && item.block().is_some() {
        let message = "`lifecycle` is read before any value is known, so it cannot be `dynamic`";
        report.graded(severity(), item.key(), message).help("to choose, write two resources with opposite `count`");
    } else if name == "lifecycle" {
        if owner.has_schema || holds_keys() {
            report
                .graded(severity(), item.key(), "`lifecycle` is a block, and no argument")
                .help("write it without `=`")
                .fix(|| drop_equals(owner, item));
        }
    } else if let Some(key) = Key::named(name) {
        if owner.means_key(context, key) {
            misplaced_key(context, report, owner, (owner.block, item), key);
        }
    } else if is_block_like && suggestion(name, ["lifecycle"]).is_some() {
        if owner.has_schema || holds_keys() {
            let is_only = owner.block.blocks("lifecycle").next().is_none() && item.name() == name;
            let (severity, safe) = (severity(), severity() == Severity::Error);
            let title =
                format!("Change to lifecycle{}", if safe { "" } else { " (unless the provider has this block)" });
            report
                .graded(severity, item.key(), format!("there is no `{name}` block{}", did_you_mean(Some("lifecycle"))))
                .fix(|| Patch::default().rename(item, "lifecycle").fix(safe, title).filter(|_| is_only));
        }
    } else if let Some(decl) = owner.decl.filter(|_| owner.has_schema) {
        switch_or_misspelt_key(context, report, owner, decl, item);
    }
}

fn switch_or_misspelt_key<'a>(
    context: &Context<'a>,
    report: &mut Report<'_>,
    owner: Owner<'a>,
    decl: Decl<'a>,
    item: Item<'a>,
) {
    let name = item.effective_name();
    let long_keys = KEYS.iter().map(|key| key.name).filter(|key| key.contains('_'));
    if let Some((message, help)) = switch::explain(decl, name) {
        // Another release of the provider may have the switch, but none updates a type that cannot be updated.
        if context.fit(decl) == Fit::Exact || switch::is_pointless(decl, name) {
            report
                .graded(owner.severity(context), item.key(), message)
                .help(help)
                .fix(|| switch::removal(Patch::default().remove(owner.block, item), decl, name));
        }
    } else if let Some(key) = suggestion(name, long_keys).and_then(Key::named) {
        misplaced_key(context, report, owner, (owner.block, item), key);
    }
}

/// `item`, in `parent`, is `key` or a misspelling of it.
fn misplaced_key<'a>(
    context: &Context<'a>,
    report: &mut Report<'_>,
    owner: Owner<'a>,
    (parent, item): (Block<'a>, Item<'a>),
    key: &Key,
) {
    let (name, severity) = (item.effective_name(), owner.severity(context));
    let takes = key.since(owner.host).is_some_and(|since| context.tool.may_have(since));
    let is_direct = Item::Block(parent) == Item::Block(owner.block);
    let message = match (takes, name == key.name) {
        (true, true) if is_direct => format!("`{name}` belongs in a `lifecycle` block"),
        (true, true) => format!("`{name}` belongs in the `lifecycle` block of the whole {}", owner.block.name()),
        (true, false) => format!("there is no `{name}`; did you mean `{}`, in a `lifecycle` block?", key.name),
        (false, _) => format!("`{}` is a lifecycle key, which {} does not take here", key.name, owner.host.noun()),
    };
    let is_written = !key.is_block && owner.block.blocks("lifecycle").any(|block| block.attr(key.name).is_some());
    let can_move = takes && !is_written && item.name() == name && key.is_block == item.block().is_some();
    // The paths of a nested block's `ignore_changes` would need its own in front.
    let can_move = can_move && (is_direct || key.name != "ignore_changes");
    report.graded(severity, item.key(), message).fix(|| {
        let mut patch = Patch::default();
        let code = patch.take(parent, item).replacen(name, key.name, 1);
        let doubt = match () {
            _ if !is_direct => " (it then applies to the whole resource)",
            _ if severity != Severity::Error => " (unless the provider has such an argument)",
            _ => "",
        };
        patch.add_to_lifecycle(owner.block, &code, key.is_block);
        patch.fix(doubt.is_empty(), format!("Move {} into lifecycle{doubt}", key.name)).filter(|_| can_move)
    });
}

/// `schema` is that of `block`, if it is known.
fn nested_block<'a>(
    context: &Context<'a>,
    report: &mut Report<'_>,
    owner: Owner<'a>,
    block: Block<'a>,
    schema: Option<&Object>,
) {
    // A block that is never closed has taken in what follows it.
    let Some(content) = block.content().filter(|_| block.is_closed()) else { return };
    let in_lifecycle = Item::Block(block).effective_name() == "lifecycle";
    for item in content.items() {
        let name = item.effective_name();
        let key = Key::named(name).filter(|key| key.name.contains('_') && (schema.is_some() || in_lifecycle));
        if key.is_none() && item.block().is_none() {
            continue;
        }
        let member = schema.and_then(|schema| schema.get(name));
        match (key, item.block()) {
            (Some(key), _) if member.is_none() => misplaced_key(context, report, owner, (content, item), key),
            (_, Some(_)) if name == "lifecycle" && member.is_none() && schema.is_some() => {
                let message = format!("a nested `{}` block has no `lifecycle`", Item::Block(block).effective_name());
                let help =
                    format!("write one directly in the {}, with full paths in `ignore_changes`", owner.block.name());
                report.graded(owner.severity(context), item.key(), message).help(help);
            }
            (_, Some(inner)) => {
                nested_block(context, report, owner, inner, member.and_then(|member| member.ty.object()))
            }
            _ => {}
        }
    }
}

/// An object with one entry on each line is a block once the `=` is gone.
fn drop_equals(owner: Owner<'_>, item: Item<'_>) -> Option<Fix> {
    let attr = item.attr().filter(|_| owner.block.blocks("lifecycle").next().is_none())?;
    let ExprKind::Object(_) = attr.expr().kind else { return None };
    let as_block = SourceFile::new(attr.file.path(), format!("lifecycle {}\n", attr.text()));
    let between = Span { start: attr.key().span.end, end: attr.value_span().start };
    let is_plain = attr.file.text()[between.range()].trim() == "=" && as_block.problems().next().is_none();
    Patch::default().replace(attr.file, between, " ").safe("Make lifecycle a block").filter(|_| is_plain)
}
