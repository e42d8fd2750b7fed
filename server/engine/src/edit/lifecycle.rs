//! Edits to a declaration's `lifecycle` block, which is added or removed as needed.

use super::fresh;
use super::patch::Patch;
use super::text::{copied, copied_value, has_comment, nested};
use crate::model::{Address, Decl, Kind, Repetition};
use crate::syntax::expr::Expr;
use crate::syntax::{Attr, Block, Item, Span};

pub(crate) enum Side {
    Before,
    After,
}

impl<'a> Patch<'a> {
    /// Adds an argument, or with `is_block` a nested block, to the `lifecycle` block of `owner`.
    pub fn add_to_lifecycle(&mut self, owner: Block<'a>, code: &str, is_block: bool) -> &mut Self {
        match owner.blocks("lifecycle").next() {
            Some(lifecycle) if is_block => self.add_block(lifecycle, code),
            Some(lifecycle) => self.add_argument(lifecycle, code),
            None => self.add_block(owner, &format!("lifecycle {{\n{}\n}}", nested(code))),
        }
    }

    /// Makes a constant key `true` where it takes effect, which may be in an override file. Works in JSON too.
    pub fn switch_on(&mut self, decl: Decl<'a>, key: &'a str) -> &mut Self {
        match (decl.lifecycle().attr(key), decl.block()) {
            (Some(written), _) => self.push(written.file, written.value_span(), "true", true),
            (None, Some(owner)) if owner.file.is_json() => {
                let lifecycle = owner.blocks("lifecycle").next();
                let property = if lifecycle.is_some() {
                    format!("\"{key}\": true")
                } else {
                    format!("\"lifecycle\": {{ \"{key}\": true }}")
                };
                self.add_json_property(lifecycle.unwrap_or(owner), &property);
            }
            (None, Some(owner)) => drop(self.add_to_lifecycle(owner, &format!("{key} = true"), false)),
            (None, None) => self.spoilt = true,
        }
        self
    }

    /// Puts it first, after the same white space as the old first property.
    fn add_json_property(&mut self, object: Block<'a>, property: &str) {
        self.spoilt |= !object.is_closed();
        let at = object.braces().start as usize + 1;
        let rest = &object.file.text()[at..];
        let text = match rest.trim_start() {
            empty if empty.starts_with('}') => format!(" {property} "),
            first => format!("{}{property},", rest[..rest.len() - first.len()].replace('\r', "")),
        };
        self.push(object.file, Span::at(at), &text, false);
    }

    /// Adds a path to the `ignore_changes` list that is in force.
    pub fn ignore(&mut self, decl: Decl<'a>, path: &str) -> &mut Self {
        let lifecycle = decl.lifecycle();
        match (lifecycle.ignore_list().or_else(|| lifecycle.attr("ignore_changes")), decl.block()) {
            (Some(list), _) => self.append_entry(list, path),
            (None, Some(owner)) => self.add_to_lifecycle(owner, &format!("ignore_changes = [{path}]"), false),
            (None, None) => self,
        }
    }

    /// Removes a key, and the `lifecycle` block with it if that leaves nothing.
    pub fn remove_from_lifecycle(&mut self, key: Item<'a>) -> &mut Self {
        let text = key.file().text();
        let owner = key.file().block_at(key.span().start);
        let found = owner.and_then(|owner| {
            Some((owner, owner.blocks("lifecycle").find(|block| block.items().any(|item| item == key))?))
        });
        match found {
            Some((owner, block)) if block.items().count() == 1 && !has_comment(&text[block.span().range()]) => {
                self.remove(owner, Item::Block(block))
            }
            Some((_, block)) => self.remove(block, key),
            None => {
                self.spoilt = true;
                self
            }
        }
    }

    /// Like [`Self::take`], and removes the `lifecycle` block too if that leaves nothing.
    pub fn take_from_lifecycle(&mut self, owner: Block<'a>, block: Block<'a>, item: Item<'a>) -> String {
        if block.items().count() > 1 || has_comment(block.text()) {
            return self.take(block, item);
        }
        self.remove(owner, Item::Block(block));
        copied(block.file.text(), item.span(), 0)
    }

    /// Removes an entry of a lifecycle list, and the list with it if that leaves nothing.
    pub fn remove_lifecycle_entry(&mut self, list: Attr<'a>, entry: &Expr) -> &mut Self {
        let only = list.expr().elements().is_some_and(|entries| entries.len() == 1) && !has_comment(list.text());
        if only { self.remove_from_lifecycle(Item::Attr(list)) } else { self.remove_entry(list, entry) }
    }

    /// Puts a resource next to `decl` that is repeated as given.
    /// `body` is its other items, each line indented by one tab.
    pub fn add_resource(
        &mut self,
        side: Side,
        decl: Decl<'a>,
        address: &Address,
        repetition: Repetition<'a>,
        body: &str,
    ) -> &mut Self {
        self.spoilt |= repetition.attr().is_some_and(|attr| attr.file.is_json() || attr.is_broken());
        let (mut locals, mut repeat) = (String::new(), String::new());
        if let Some(attr) = repetition.attr() {
            let mut value = copied_value(attr, 1);
            // A literal gets one home, so that the next edit reaches both resources.
            if attr.references().next().is_none() {
                let wanted = Address::untyped(Kind::Local, &format!("{}_{}", decl.address().name, attr.name()));
                let local = fresh(decl.module, wanted);
                locals = format!("locals {{\n\t{} = {value}\n}}\n\n", local.name);
                value = local.to_string();
                self.replace(attr.file, attr.value_span(), &value).declares.push(local);
            }
            repeat = format!("\t{} = {value}\n\n", attr.name());
        }
        let code = format!("{locals}resource \"{}\" \"{}\" {{\n{repeat}{body}\n}}", address.type_name, address.name);
        match (side, decl.block()) {
            (Side::Before, Some(anchor)) => self.add_before(anchor, Some(address.clone()), &code),
            (Side::After, Some(anchor)) => self.add_after(anchor, Some(address.clone()), &code),
            (_, None) => self,
        }
    }
}
