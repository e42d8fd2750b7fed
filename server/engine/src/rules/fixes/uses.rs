//! The references in a block, each with what it is there for.

use crate::edit::Patch;
use crate::edit::code::{Piece, pieces};
use crate::finding::Refusal;
use crate::model::Address;
use crate::syntax::{Attr, Block, Item, Reference, Span, Step};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Any expression may stand in its place.
    Value,
    /// In `depends_on`.
    Wait,
    /// In `replace_triggered_by`.
    Trigger,
    /// In a test's `expect_failures`.
    Expectation,
}

#[derive(Clone)]
pub(crate) struct Use<'a> {
    /// The blocks around it, from the top level down.
    pub blocks: Vec<Block<'a>>,
    pub attr: Attr<'a>,
    pub reference: Reference<'a>,
    pub role: Role,
}

/// Visits those whose argument is `wanted`. The addresses in `moved`, `removed`, `import` and a test's targets are no
/// references, and nor are the names of provider configurations and of ignored attributes.
pub(crate) fn each_use<'a>(block: Block<'a>, wanted: &dyn Fn(Reference<'a>) -> bool, visit: &mut dyn FnMut(Use<'a>)) {
    if !matches!(block.name(), "moved" | "terraform") {
        walk(&mut vec![block], wanted, visit);
    }
}

fn walk<'a>(blocks: &mut Vec<Block<'a>>, wanted: &dyn Fn(Reference<'a>) -> bool, visit: &mut dyn FnMut(Use<'a>)) {
    for item in blocks[blocks.len() - 1].items() {
        match item {
            Item::Block(inner) => {
                blocks.push(inner);
                walk(blocks, wanted, visit);
                blocks.pop();
            }
            Item::Attr(attr) => {
                for reference in attr.references().filter(|&reference| wanted(reference)) {
                    let is_bound = bound(blocks, attr).any(|iterator| iterator == reference.root);
                    if let Some(role) = role(blocks, attr, reference).filter(|_| !is_bound) {
                        visit(Use { blocks: blocks.clone(), attr, reference, role });
                    }
                }
            }
        }
    }
}

/// The iterators of the `dynamic` blocks that an argument sees.
fn bound<'a>(blocks: &[Block<'a>], attr: Attr<'a>) -> impl Iterator<Item = &'a str> {
    blocks[..blocks.len() - usize::from(attr.name() == "for_each")].iter().filter_map(|block| block.iterator())
}

fn role(blocks: &[Block<'_>], attr: Attr<'_>, reference: Reference<'_>) -> Option<Role> {
    let names: Vec<_> = blocks.iter().map(|block| block.name()).collect();
    let is_a_key = || {
        let before = &attr.file.text()[attr.value_span().start as usize..reference.span.start as usize];
        (before.matches('[').count() > before.matches(']').count()).then_some(Role::Value)
    };
    match (&names[..], attr.name()) {
        (["locals"] | ["run", "assert"], _) => Some(Role::Value),
        (["run"], "expect_failures") => Some(Role::Expectation),
        (["run", ..], _) | ([_, "lifecycle"], "ignore_changes") | ([.., "dynamic"], "iterator") => None,
        ([_] | ["check", "data"], "depends_on") => Some(Role::Wait),
        ([_, "lifecycle"], "replace_triggered_by") => Some(Role::Trigger),
        (["import"], "to") | (["removed"], "from") | (["module"], "providers") => is_a_key(),
        (["resource" | "data" | "ephemeral" | "action" | "import"] | ["check", "data"], "provider") => is_a_key(),
        _ => Some(Role::Value),
    }
}

impl<'a> Use<'a> {
    pub fn owner(&self) -> Block<'a> {
        self.blocks[0]
    }

    /// What holds it, in backticks.
    pub fn user(&self) -> String {
        let owner = self.owner();
        match (Address::of_block(owner), owner.label(0)) {
            _ if owner.name() == "locals" => format!("`local.{}`", self.attr.name()),
            (Some(address), _) => format!("`{address}`"),
            (None, Some(label)) => format!("the `{}` block `{label}`", owner.name()),
            (None, None) => format!("this `{}` block", owner.name()),
        }
    }

    pub fn refuse(&self, reason: impl Into<String>) -> Refusal {
        Refusal::at(self.reference.location(), reason)
    }

    /// The steps that go on from the address.
    pub fn rest(&self) -> &'a [Step] {
        Address::of_path(self.reference.root, self.reference.steps).map_or(&[], |(_, rest)| rest)
    }

    /// The number of names in the address.
    pub fn length(&self) -> usize {
        1 + self.reference.steps.len() - self.rest().len()
    }

    /// Where the root, for 0, or a later step is written.
    pub fn piece(&self, number: usize) -> Result<Span, Refusal> {
        let pieces = pieces(self.reference.file.text(), self.reference.span);
        let is_plain = pieces.len() == 1 + self.reference.steps.len();
        let piece = pieces.get(number).copied().filter(|_| is_plain).map(Piece::span);
        piece.ok_or_else(|| self.refuse("this reference holds an escape; write it plainly"))
    }

    /// Where the last name of the address is written.
    pub fn name(&self) -> Result<Span, Refusal> {
        self.piece(self.length() - 1)
    }

    /// Whether it is read as the object is destroyed, when only the object itself and paths are in scope.
    pub fn is_read_on_destroy(&self) -> bool {
        let on_destroy = |block: Block<'_>| block.attr("when").is_some_and(|when| when.text().contains("destroy"));
        match self.blocks.get(1) {
            Some(&block) if block.name() == "provisioner" => on_destroy(block),
            Some(block) => block.name() == "connection" && self.owner().blocks("provisioner").any(on_destroy),
            None => false,
        }
    }

    /// The names that `dynamic` blocks bind here.
    pub fn iterators(&self) -> impl Iterator<Item = &'a str> {
        bound(&self.blocks, self.attr)
    }

    /// Makes sure that code which starts with `root` means here what it means elsewhere in the module.
    pub fn make_way(&self, patch: &mut Patch<'a>, root: &str) -> Result<(), Refusal> {
        if self.iterators().any(|iterator| iterator == root) {
            return Err(self.refuse(format!("a `dynamic` block hides `{root}` here; give it another `iterator`")));
        }
        patch.free_name(self.attr, root);
        Ok(())
    }
}
