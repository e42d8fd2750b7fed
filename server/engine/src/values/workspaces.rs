//! Finds the maps that `terraform.workspace` indexes. Their keys are the names of workspaces.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::model::{Kind, Module};
use crate::syntax::expr::{Access, Expr, ExprKind};
use crate::syntax::{Attr, Item, Reference, SourceFile, Step};

/// Of local values that only pass the workspace on.
const MAX_ALIASES: usize = 4;

pub(crate) struct Indexed<'a> {
    pub attr: Attr<'a>,
    pub map: Expr,
    /// What a workspace gets that the map lacks.
    pub default: Option<&'a Expr>,
}

#[derive(Default)]
struct Names<'a>(FxHashSet<&'a str>);

impl Names<'_> {
    fn holds(&self, root: &str, steps: &[Step]) -> bool {
        let [Step::Attribute(name)] = steps else { return false };
        (matches!(root, "terraform" | "tofu") && name == "workspace") || (root == "local" && self.0.contains(&**name))
    }

    fn is(&self, expr: &Expr) -> bool {
        expr.unwrapped().path().is_some_and(|(root, steps)| self.holds(root, &steps))
    }

    /// The map, if the workspace is one of the indexes of a traversal.
    fn indexed(&self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Traversal(base, steps) = &expr.kind else { return None };
        let at = steps.iter().position(|step| matches!(step, Access::Index(key) if self.is(key)))?;
        Some(Expr { span: expr.span, kind: ExprKind::Traversal(base.clone(), steps[..at].into()) })
    }
}

fn names_workspace(file: &SourceFile) -> bool {
    file.text().as_bytes().contains_str(".workspace")
}

pub(crate) fn indexed_by_workspace(module: &Module) -> Vec<Indexed<'_>> {
    let (mut names, mut found) = (Names::default(), Vec::new());
    if !module.files.iter().any(names_workspace) {
        return found;
    }
    for _ in 0..MAX_ALIASES {
        let is_alias = |attr: Attr<'_>| {
            attr.sole_reference().is_some_and(|it| names.holds(it.root, it.steps)) && names.is(attr.expr())
        };
        let aliases: Vec<_> = module.decls_of(Kind::Local).filter(|it| it.value().is_some_and(is_alias)).collect();
        if aliases.len() == names.0.len() {
            break;
        }
        names.0.extend(aliases.iter().map(|alias| alias.address().name.as_str()));
    }
    // Searching is far cheaper than parsing.
    let is_argument = |it: Reference<'_>| {
        let before = it.file.text()[..it.span.start as usize]
            .trim_end_matches(|c: char| c.is_whitespace() || "\"${(".contains(c));
        before.ends_with(['[', ',']) && names.holds(it.root, it.steps)
    };
    let visit = |attr: Attr<'_>| attr.references().any(is_argument);
    let may_index =
        |file: &&SourceFile| names_workspace(file) || names.0.iter().any(|it| file.text().as_bytes().contains_str(it));
    for block in module.files.iter().filter(may_index).flat_map(SourceFile::blocks) {
        Item::Block(block).each_attr(&mut |attr| {
            let Some(expr) = visit(attr).then(|| attr.expr()) else { return };
            expr.walk(&mut |expr| {
                let (map, default) = match &expr.kind {
                    ExprKind::Call { name, arguments, .. } => match (name.as_str(), &arguments[..]) {
                        ("lookup", [map, key, default @ ..]) if names.is(key) => (Some(map.clone()), default.first()),
                        ("try", [first, .., default]) => (names.indexed(first), Some(default)),
                        _ => (None, None),
                    },
                    _ => (names.indexed(expr), None),
                };
                found.extend(map.map(|map| Indexed { attr, map, default }));
            });
        });
    }
    found
}
