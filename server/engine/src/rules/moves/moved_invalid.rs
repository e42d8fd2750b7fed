use std::collections::BTreeSet;

use crate::finding::Severity;
use crate::graph::Instance;
use crate::model::moves::{Conflict, conflicts, endpoint};
use crate::model::{Dialect, InstanceAddress, Key, Kind, Repetition, Segment, is_override};
use crate::rules::{Context, Report, Rule};
use crate::syntax::expr::ExprKind;
use crate::syntax::{Block, Location, SourceFile};
use crate::values::{Given, Size, Values};

pub(crate) const RULE: Rule = Rule::new("moved-invalid", Severity::Error, include_str!("moved_invalid.md"), check)
    .on_change(|plan, report| {
        let values = Values::default();
        for instance in plan.root.graph.instances().filter(|it| !plan.is_real && !it.module.folder.downloaded) {
            Statements { instance, values: &values }.check(&instance.module.files, report);
        }
    });

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    if context.blocks().any(is_statement) {
        for &instance in &context.instances {
            Statements { instance, values: context.values() }.check(context.files, report);
        }
    }
}

fn is_statement(block: Block<'_>) -> bool {
    matches!(block.name(), "moved" | "removed" | "import") && block.is_intact()
}

/// What is wrong with a block alone, and what to do about it.
fn malformed(block: Block<'_>) -> Option<(Location, &'static str, &'static str)> {
    let (from, to) = (endpoint(block, "from"), endpoint(block, "to"));
    let ends: &[_] = if block.name() == "moved" { &[("from", &from), ("to", &to)] } else { &[("from", &from)] };
    for (name, end) in ends {
        let Some(attr) = block.attr(name) else {
            return Some((block.key(), "an end of this statement is missing", "write the address"));
        };
        if attr.expr().kind != ExprKind::Unparsed && end.as_ref().is_none_or(InstanceAddress::has_unknown_key) {
            let help = "write it without quotes or attributes, and with literal keys only";
            return Some((attr.locate(attr.expr()), "this is not the address of a resource or a module call", help));
        }
    }
    let from = from?;
    let (message, help) = match block.name() {
        "removed" if from != from.without_keys() || from.0.last()?.address.kind == Kind::Data => {
            ("`removed` takes only a whole managed resource or module call", "name it without instance keys")
        }
        "removed" => return None,
        _ if is_override(block.file) => ("an override file cannot hold `moved`", "put it in an ordinary file"),
        _ if from.is_call() != to.as_ref()?.is_call() => {
            ("a resource cannot move to a module call, nor a call to a resource", "name the resource inside the module")
        }
        _ => return None,
    };
    Some((block.key(), message, help))
}

/// Those of one module, in one of its calls.
struct Statements<'v, 'a> {
    instance: Instance<'a>,
    values: &'v Values,
}

impl Statements<'_, '_> {
    fn check(&self, files: &[SourceFile], report: &mut Report<'_>) {
        for block in files.iter().flat_map(SourceFile::blocks).filter(|&block| is_statement(block)) {
            if block.name() == "import" {
                self.check_import(block, report);
            } else if let Some((location, message, help)) = malformed(block) {
                report.at(location, message).help(help);
            } else {
                self.check_source(block, report);
            }
        }
        self.check_conflicts(files, report);
    }

    /// A plan looks at moves only in a module that has an instance.
    fn severity(&self) -> Severity {
        let is_off = self.instance.caller().is_some_and(|it| self.values.exists(it, Given::Defaults) == Some(false));
        if is_off { Severity::Warning } else { Severity::Error }
    }

    /// Whether the configuration surely has each of these instances, from the module down.
    fn has(&self, instances: &[Segment], given: Given) -> bool {
        let address = InstanceAddress(instances.to_vec());
        let found = address.nodes(self.instance).zip(instances).take_while(|(node, segment)| {
            match (node.decl.repetition(), &segment.key, self.values.size(*node, given)) {
                (Repetition::Single, Key::None, Size::Count(count)) => count == 1,
                (Repetition::Count(_), Key::Index(index), Size::Count(count)) => (*index as usize) < count,
                (_, Key::Name(key), Size::Keys(keys)) => keys.contains(&key.text),
                _ => false,
            }
        });
        found.count() == instances.len()
    }

    fn check_source(&self, block: Block<'_>, report: &mut Report<'_>) -> Option<()> {
        let (attr, from, to) = (block.attr("from")?, endpoint(block, "from")?, endpoint(block, "to"));
        let location = attr.locate(attr.expr());
        if to.as_ref() == Some(&from) {
            let message = format!("the plan fails with \"Redundant move statement\": `{from}` moves to itself");
            report
                .graded(self.severity(), location, message)
                .help("write its old address in `from`, or delete the block");
            return None;
        }
        let node = from.node(self.instance)?;
        let is_whole = [Some(&from), to.as_ref()].into_iter().flatten().all(|end| *end.last_key() == Key::None);
        let instances = if is_whole { from.module() } else { &from.0 };
        let (severity, when) = match block.name() {
            "removed" => (Severity::Error, ""),
            _ if self.has(instances, Given::Callers) => (self.severity(), ""),
            _ => {
                self.has(instances, Given::Defaults).then_some((Severity::Warning, "with the variables' defaults, "))?
            }
        };
        let what = if to.is_some() { "Moved object" } else { "Removed resource" };
        report
            .graded(
                severity,
                location,
                format!("{when}the plan fails with \"{what} still exists\": `{from}` is declared"),
            )
            .related(node.decl.location(), "it is declared here")
            .help(match to {
                Some(_) => "`from` is the old address: swap the ends, or delete the block once every state has seen it",
                None => "delete the declaration, or this block",
            });
        None
    }

    fn check_import(&self, block: Block<'_>, report: &mut Report<'_>) -> Option<()> {
        if self.instance.caller().is_some() {
            self.instance.graph.root().module.tool().dialect.filter(|dialect| *dialect == Dialect::OpenTofu)?;
            report.at(block.key(), "OpenTofu refuses `import` in a called module").help("move it to the root module");
            return None;
        }
        let (attr, to) = (block.attr("to")?, endpoint(block, "to")?);
        let holder = to.nodes(self.instance).last().map_or(Some(self.instance), |node| node.callee())?;
        if holder.module.is_complete() && !to.is_call() {
            let message = format!("the plan fails on this import, because `{}` is not declared", to.without_keys());
            report
                .graded(Severity::Warning, attr.locate(attr.expr()), message)
                .help("write the resource's present address, or have `plan -generate-config-out` declare it");
        }
        None
    }

    fn check_conflicts(&self, files: &[SourceFile], report: &mut Report<'_>) {
        let (mut blocks, mut moves): (Vec<_>, Vec<_>) = self.instance.module.moves().unzip();
        let own = moves.len();
        let ends = moves.iter().flat_map(|it| [&it.from, &it.to]);
        let entered: BTreeSet<_> =
            ends.flat_map(|end| (1..end.0.len()).map(|length| end.0[..length].to_vec())).collect();
        for calls in entered.into_iter().filter(|calls| self.has(calls, Given::Callers)).map(InstanceAddress) {
            let callee = calls.node(self.instance).and_then(|call| call.callee());
            for (block, inner) in callee.into_iter().flat_map(|callee| callee.module.moves()) {
                blocks.push(block);
                moves.push(inner.inside(&calls.0));
            }
        }
        let is_shown = |at: usize| at < own && files.iter().any(|file| file.path() == blocks[at].file.path());
        for (at, conflict) in conflicts(&moves).into_iter().filter(|&(at, _)| is_shown(at)) {
            let (from, to) = (&moves[at].from, &moves[at].to);
            let (Conflict::SameSource(other) | Conflict::SameTarget(other) | Conflict::Cycle(other)) = conflict;
            let (error, why) = match conflict {
                Conflict::SameSource(_) => ("Ambiguous", format!("`{from}` moves to two addresses")),
                Conflict::SameTarget(_) => ("Ambiguous", format!("two objects move to `{to}`")),
                Conflict::Cycle(_) => ("Cyclic dependency in", format!("the move of `{from}` waits for itself")),
            };
            let severity = if conflict == Conflict::Cycle(other) { Severity::Error } else { self.severity() };
            report
                .graded(severity, blocks[at].key(), format!("the plan fails with \"{error} move statements\": {why}"))
                .related(blocks[other].key(), format!("this moves `{}` to `{}`", moves[other].from, moves[other].to))
                .help("make one chain, in which each old address leads to the next and the last to the present one");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    /// The findings for moves such as `t.a>t.b`. Those after a `|` are in the called module.
    fn findings(moves: &str) -> Vec<String> {
        let [outer, inner] = [0, 1].map(|part| {
            let ends = moves.split('|').nth(part).unwrap_or_default().split(' ').filter_map(|it| it.split_once('>'));
            ends.map(|(from, to)| format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")).collect::<String>()
        });
        let project = Project::new(&format!(
            "variable \"n\" {{ default = 1 }}\nresource \"t\" \"one\" {{}}\nresource \"t\" \"two\" {{ count = 2 }}\n\
             resource \"t\" \"some\" {{ count = var.n }}\nmodule \"m\" {{ source = \"./m\" }}\n{outer}\
             # file: m/main.tf\nresource \"t\" \"x\" {{}}\n{inner}"
        ));
        project.findings().iter().map(|it| format!("{} {}", it.severity.name(), it.message)).collect()
    }

    #[test]
    fn chains_pass() {
        for moves in [
            "t.a>t.b t.b>t.one t.b>t.one",
            "t.a>t.two t.two>t.two[0] t.two[2]>t.one t.a[0]>t.a[1]",
            "t.a>module.m.t.y module.k>module.m module.k.t.z>t.one | t.y>t.x",
        ] {
            assert_eq!(findings(moves), [""; 0], "{moves}");
        }
    }

    #[test]
    fn each_failure_is_named() {
        for (moves, count, severity, text) in [
            ("t.a>t.one t.b>t.one", 2, "error", "two objects move to `t.one`"),
            ("t.a>t.one t.a>t.b", 2, "error", "`t.a` moves to two addresses"),
            ("t.a>module.m.t.x | t.y>t.x", 1, "error", "Ambiguous"),
            ("t.a>t.b t.b>t.a", 2, "error", "Cyclic"),
            ("module.k>module.m module.k.t.y>module.m.t.x", 2, "error", "Cyclic"),
            ("t.a>t.a", 1, "error", "Redundant"),
            ("t.one>t.a", 1, "error", "still exists"),
            ("t.two[1]>t.a", 1, "error", "still exists"),
            ("module.m.t.x>t.a", 1, "error", "still exists"),
            ("t.some[0]>t.a", 1, "warning", "defaults"),
            ("t.a[var.n]>t.one", 1, "error", "not the address"),
            ("t.a>module.m", 1, "error", "cannot move to a module"),
        ] {
            let found = findings(moves);
            assert!(
                found.len() == count && found.iter().all(|it| it.starts_with(severity) && it.contains(text)),
                "{found:?}"
            );
        }
    }

    #[test]
    fn removed_and_import_are_held_to_the_declarations() {
        let marks =
            |block: &str| Project::new(&format!("resource \"t\" \"a\" {{}}\n{block}\n")).marks_of("moved-invalid");
        assert_eq!(marks("removed { from = t.a }"), ["error: t.a"]);
        assert_eq!(marks("removed { from = t.b[0] }"), ["error: removed"]);
        assert_eq!(marks("import { to = t.b }"), ["warning: t.b"]);
        assert_eq!(marks("import { to = t.a }\nremoved { from = t.b }"), [""; 0]);
    }
}
