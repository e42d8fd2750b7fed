//! Rewrites what goes by position to go by key. No edit copies the text inside it, so they nest.

use super::list::{Counted, KeyedBy, Keys, length_of};
use crate::edit::code::{Piece, one_line, pieces};
use crate::edit::{Patch, iterators, unused_word};
use crate::finding::Refusal;
use crate::model::{Address, Key};
use crate::rules::fixes::scope::Pointer;
use crate::rules::fixes::uses::{Role, Use};
use crate::syntax::expr::{Access, Expr, ExprKind};
use crate::syntax::{SourceFile, Span, Step, is_identifier, quote};

pub(super) struct Rewriter<'k, 'a> {
    pub patch: Patch<'a>,
    address: &'k Address,
    keys: &'k Keys,
    /// Ready to be indexed.
    list: String,
    condition: Option<(String, bool)>,
    /// The names that the list and the condition start their references with.
    roots: Vec<&'a str>,
}

/// Whether an index after it applies to the whole of it.
fn takes_index(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Traversal(_, steps) => {
            !steps.iter().any(|it| matches!(it, Access::FullSplat | Access::AttributeSplat(_)))
        }
        kind => !matches!(kind, ExprKind::Conditional(_)),
    }
}

/// The outermost part of a use's argument of which `pick` makes something.
fn find<'a, T>(it: &Use<'a>, pick: impl Fn(&'a Expr) -> Option<T>) -> Result<Option<T>, Refusal> {
    let (mut found, mut is_unread) = (None, false);
    it.attr.expr().walk(&mut |part| {
        is_unread |= part.kind == ExprKind::Unparsed;
        found = found.take().or_else(|| pick(part));
    });
    if is_unread { Err(it.refuse("this expression is too intricate to rewrite")) } else { Ok(found) }
}

impl<'k, 'a> Rewriter<'k, 'a> {
    pub fn new(address: &'k Address, counted: Counted<'a>, keys: &'k Keys) -> Result<Self, Refusal> {
        let attr = counted.attr;
        let code = |part: &Expr| {
            let reason = "`count` holds a comment or a heredoc, which cannot be repeated; put the list in a local";
            one_line(attr.file, attr.locate(part).span).ok_or_else(|| Refusal::at(attr.locate(part), reason))
        };
        let list = if takes_index(counted.list) { code(counted.list)? } else { format!("({})", code(counted.list)?) };
        let condition = counted.condition.map(|(condition, when)| Ok((code(condition)?, when))).transpose()?;
        let roots = attr.references().map(|reference| reference.root.as_str()).collect();
        Ok(Self { patch: Patch::default(), address, keys, list, condition, roots })
    }

    /// What leads from an element to its key.
    fn key_step(&self) -> String {
        match &self.keys.by {
            KeyedBy::Attribute(name) if is_identifier(name) => format!(".{name}"),
            KeyedBy::Attribute(name) => format!("[{}]", quote(name)),
            _ => String::new(),
        }
    }

    /// The elements that have an instance. The list may be null while the condition fails.
    fn elements(&self) -> String {
        match (&self.condition, &self.list) {
            (None, list) => list.clone(),
            (Some((condition, true)), list) => format!("{condition} ? {list} : []"),
            (Some((condition, false)), list) => format!("{condition} ? [] : {list}"),
        }
    }

    /// The iterator of a `for` over those elements that none of `codes` uses, its start and its filter.
    fn each_element(&self, codes: &[&str]) -> (String, String, String) {
        let (elements, wanted) = (self.elements(), if self.keys.by == KeyedBy::Text { "key" } else { "item" });
        let item = unused_word(wanted, &[codes, &[elements.as_str()]].concat());
        // `fmt` takes a keyword before a parenthesis for a function.
        let after = |keyword, code: &str| format!(" {keyword}{}{code}", if code.starts_with('(') { "" } else { " " });
        let (over, filter) = match &self.condition {
            None => (elements, String::new()),
            Some(_) if self.keys.is_uniform => (format!("({elements})"), String::new()),
            Some((condition, true)) => (self.list.clone(), after("if", condition)),
            Some((condition, false)) => (self.list.clone(), after("if", &format!("!({condition})"))),
        };
        (item.clone(), format!("for {item}{} : ", after("in", &over)), filter)
    }

    /// The value of `for_each`.
    pub fn collection(&self) -> String {
        let (item, start, filter) = self.each_element(&[]);
        match self.keys.by {
            KeyedBy::Text => format!("toset({})", self.elements()),
            KeyedBy::Number => format!("{{ {start}tostring({item}) => {item}{filter} }}"),
            KeyedBy::Attribute(_) => format!("{{ {start}{item}{} => {item}{filter} }}", self.key_step()),
        }
    }

    fn make_way(&mut self, it: &Use<'a>) -> Result<(), Refusal> {
        self.roots.iter().try_for_each(|root| it.make_way(&mut self.patch, root))
    }

    /// For `count.index` in the block itself.
    pub fn position(&mut self, it: &Use<'a>) -> Result<(), Refusal> {
        let place = match it.role {
            Role::Value if !it.is_read_on_destroy() => None,
            Role::Value => Some("a destroy provisioner"),
            _ => Some("`replace_triggered_by`"),
        };
        if let Some(place) = place {
            let reason = format!("{} has `count.index` in {place}, where a position cannot be looked up", it.user());
            return Err(it.refuse(reason));
        }
        it.make_way(&mut self.patch, "each")?;
        if let Some(element) = self.element_at(it)? {
            self.patch.replace_code(it.attr.file, element, "each.value");
            return Ok(());
        }
        self.make_way(it)?;
        let code = match self.keys.by {
            KeyedBy::Attribute(_) => format!("index({}[*]{}, each.key)", self.list, self.key_step()),
            _ => format!("index({}, each.value)", self.list),
        };
        self.patch.replace_code(it.attr.file, it.reference.span, &code);
        Ok(())
    }

    /// `LIST[count.index]` or `element(LIST, count.index)` around a use of `count.index`.
    fn element_at(&self, it: &Use<'a>) -> Result<Option<Span>, Refusal> {
        let (attr, text) = (it.attr, it.attr.file.text());
        let mut bound = iterators(attr).into_iter().map(|(name, _)| name).chain(it.iterators());
        if bound.any(|name| self.roots.contains(&name)) {
            return Ok(None);
        }
        let span = |part: &Expr| attr.locate(part).span;
        let is_it = |part: &Expr| span(part) == it.reference.span;
        let is_list =
            |span| one_line(attr.file, span).is_some_and(|it| it == self.list || format!("({it})") == self.list);
        find(it, |part| match &part.kind {
            ExprKind::Call { name, arguments, .. } if **name == "element" => {
                matches!(&arguments[..], [list, index] if is_it(index) && is_list(span(list))).then(|| span(part))
            }
            ExprKind::Traversal(_, steps) if steps.iter().any(|it| matches!(it, Access::Index(key) if is_it(key))) => {
                let (start, index) = (span(part).start as usize, it.reference.span.range());
                let (open, close) = (text[..index.start].rfind('[')?, index.end + text[index.end..].find(']')?);
                let list = one_line(attr.file, Span::new(start, open.max(start)))?;
                (list == self.list).then(|| Span::new(start, close + 1))
            }
            _ => None,
        })
    }

    /// For a reference to the block.
    pub fn reader(&mut self, it: &Use<'a>) -> Result<(), Refusal> {
        let (file, name) = (it.attr.file, it.name()?);
        let missing =
            || it.refuse(format!("{} names an instance of `{}` that the list lacks", it.user(), self.address));
        let code = match (it.role, it.rest().first()) {
            (Role::Value, _) => return self.value(it),
            (Role::Wait, Some(step)) if self.literal(&Key::of_step(step)).is_none() => {
                self.patch.replace_code(file, Span { start: name.end, ..it.reference.span }, "");
                return Ok(());
            }
            (_, Some(step @ (Step::Index(_) | Step::Key(_)))) => {
                self.literal(&Key::of_step(step)).ok_or_else(missing)?
            }
            _ if file.text()[name.end as usize..].trim_start().starts_with('[') => {
                let (user, address, list) = (it.user(), self.address, it.attr.name());
                return Err(it.refuse(format!(
                    "{user} picks from `{address}` by position in `{list}`, where a key cannot be looked up"
                )));
            }
            _ => return Ok(()),
        };
        self.patch.replace_code(file, it.piece(it.length())?, &code);
        // An address in quotes cannot hold others.
        let quotes = [it.reference.span.start as usize - 1, it.reference.span.end as usize];
        for at in quotes.into_iter().filter(|&at| !file.is_json() && file.text()[at..].starts_with('"')) {
            self.patch.replace_code(file, Span::new(at, at + 1), "");
        }
        Ok(())
    }

    fn literal(&self, key: &Key) -> Option<String> {
        Some(format!("[{}]", quote(self.keys.names.get(key.to_value().to_index().ok()?)?)))
    }

    fn value(&mut self, it: &Use<'a>) -> Result<(), Refusal> {
        let (attr, file, start) = (it.attr, it.attr.file, it.reference.span.start);
        let is_it = |part: &Expr| attr.locate(part).span.start == start && part.traversal().is_some();
        let whole = find(it, |part| is_it(part).then(|| attr.locate(part).span))?.unwrap_or(it.reference.span);
        let pieces = pieces(file.text(), whole);
        let (name, steps) = (it.name()?, pieces.get(it.length()..).unwrap_or_default());
        let is_dotted = |piece: &&Piece| !file.text()[piece.span().range()].starts_with('[');
        // What becomes the key, and the end of what is then read of each instance.
        let (splat, end) = match steps {
            [] if find(it, |part| length_of(part).filter(|&list| is_it(list)))?.is_some() => return Ok(()),
            [Piece::Key(key), ..] => {
                self.look_up(file, *key);
                return self.make_way(it);
            }
            [first @ Piece::Splat(splat), rest @ ..] if is_dotted(&first) => {
                (*splat, rest.iter().take_while(is_dotted).last().map_or(splat.end, |last| last.span().end))
            }
            [Piece::Splat(splat), ..] => (*splat, whole.end),
            _ => (Span::at(name.end as usize), name.end),
        };
        let (item, head, filter) = self.each_element(&Vec::from_iter(it.iterators().chain([attr.text()])));
        let key = format!("[{item}{}]", self.key_step());
        // `fmt` takes a bracket after `if` for an index.
        let follows_if = [" if ", "{if "].iter().any(|keyword| file.text()[..start as usize].ends_with(keyword));
        self.patch.replace_code(file, Span { start: start - u32::from(follows_if), end: start }, &format!("[{head}"));
        self.patch.replace_code(file, splat, &key).replace_code(file, Span::at(end as usize), &format!("{filter}]"));
        self.make_way(it)
    }

    /// Turns `[POSITION]` or `.0` into the key of the element at that position.
    fn look_up(&mut self, file: &'a SourceFile, index: Span) {
        let (open, close) = (format!("[{}[", self.list), format!("]{}]", self.key_step()));
        let has_bracket = file.text()[index.range()].starts_with('[');
        self.patch.replace_code(file, Span { end: index.start + 1, ..index }, &open);
        self.patch.replace_code(file, Span { start: index.end - u32::from(has_bracket), ..index }, &close);
    }

    pub fn pointer(&mut self, pointer: &Pointer<'a>) -> Result<(), Refusal> {
        let Some(span) = pointer.key else { return Ok(()) };
        match (self.literal(&pointer.target[0].key), &pointer.target[0].key) {
            (Some(key), _) => drop(self.patch.replace_code(pointer.attr.file, span, &key)),
            (None, Key::Unknown) if pointer.is_local => self.look_up(pointer.attr.file, span),
            _ => {
                let (block, address) = (pointer.block.name(), self.address);
                let reason = format!("this `{block}` block names a position in `{address}` whose key is not known");
                return Err(Refusal::at(pointer.location(), reason));
            }
        }
        Ok(())
    }
}
