//! One file: its text and the summaries of its top-level blocks.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::fault::{Fault, Problem};
use super::split::{self, Placed, Previous};
use super::summary::{Chunk, repeats};
use super::view::{Block, Item};
use super::{Location, Span, json_blocks, tokens};

/// A larger file is reported and not read.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Whether Terraform or OpenTofu would load a file of this name.
pub fn is_config_file(name: &str) -> bool {
    let native = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.') && (native.ends_with(".tf") || native.ends_with(".tofu"))
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Text as it is analysed. Every span counts from after the byte order mark, which [`SourceFile::saved`] puts back.
pub fn without_mark(text: &str) -> &str {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// A scanned file. Clones share their content.
#[derive(Clone, Debug)]
pub struct SourceFile {
    content: Arc<Content>,
    linked: bool,
}

#[derive(Debug)]
struct Content {
    path: Arc<Path>,
    name: SmolStr,
    text: String,
    chunks: Vec<Placed>,
    /// The top-level arguments that are set again, which no one chunk can see.
    repeats: Vec<Fault>,
    has_mark: bool,
    /// The text is not what the file holds, byte for byte.
    lossy: bool,
    digests: OnceLock<Digests>,
}

/// Layout, comments and most values move neither.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digests {
    /// Of what the file declares and calls.
    pub outline: u64,
    /// Of that, and of all else that the graph depends on.
    pub facts: u64,
}

impl SourceFile {
    /// Scans `text`. The name selects the syntax, and for JSON which properties are blocks.
    pub fn new(path: &Path, text: String) -> Self {
        Self::from_content(Content::scan(path.into(), text, &Previous::default()))
    }

    /// Scans what a file holds. There is no need to read more than one byte past [`MAX_FILE_BYTES`].
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Self {
        Self::from_bytes_like(path, bytes, None)
    }

    /// The same. The blocks that it has in common with `like`, a file of the same name, are not scanned again.
    pub fn from_bytes_like(path: &Path, bytes: Vec<u8>, like: Option<&Self>) -> Self {
        Self::from_content(match bytes.len() > MAX_FILE_BYTES {
            true => Content::too_large(path.into()),
            false => match String::from_utf8(bytes) {
                Ok(text) => Content::scan(path.into(), text, &like.map(Self::as_previous).unwrap_or_default()),
                Err(error) => Content::not_utf8(path.into(), &error),
            },
        })
    }

    /// The same file with new text. Only the top-level blocks that differ are scanned again.
    pub fn edited(&self, text: String) -> Self {
        Self { content: Arc::new(Content::scan(self.path().clone(), text, &self.as_previous())), linked: self.linked }
    }

    fn as_previous(&self) -> Previous<'_> {
        Previous { text: self.text(), chunks: if self.content.lossy { &[] } else { &self.content.chunks } }
    }

    /// Marks the file as a symbolic link, which other modules may share.
    pub fn linked(self) -> Self {
        Self { linked: true, ..self }
    }

    pub fn path(&self) -> &Arc<Path> {
        &self.content.path
    }

    pub fn text(&self) -> &str {
        &self.content.text
    }

    /// What to write to disk for a new text of this file.
    pub fn saved(&self, text: &str) -> String {
        [if self.content.has_mark { BYTE_ORDER_MARK } else { "" }, text].concat()
    }

    fn from_content(content: Content) -> Self {
        Self { content: Arc::new(content), linked: false }
    }

    pub(crate) fn name(&self) -> &str {
        &self.content.name
    }

    pub(crate) fn is_json(&self) -> bool {
        is_json(self.path())
    }

    pub(crate) fn is_linked(&self) -> bool {
        self.linked
    }

    /// Whether offsets into the text are offsets into the file, so that an edit can be trusted.
    pub(crate) fn is_exact(&self) -> bool {
        !self.content.lossy
    }

    pub(crate) fn locate(&self, span: Span) -> Location {
        Location { path: self.path().clone(), span }
    }

    /// The top-level item at a position that [`Self::numbered_items`] gave.
    pub(crate) fn item(&self, number: usize) -> Option<Item<'_>> {
        let placed = &self.content.chunks[number];
        Some(Item::new(self, placed.start as u32, placed.chunk.item.as_ref()?))
    }

    pub(crate) fn numbered_items(&self) -> impl Iterator<Item = (usize, Item<'_>)> {
        (0..self.content.chunks.len()).filter_map(|number| Some((number, self.item(number)?)))
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.numbered_items().map(|(_, item)| item)
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.items().filter_map(Item::block)
    }

    /// The top-level block that a cursor at `offset` is in, or at the edge of.
    pub(crate) fn block_at(&self, offset: u32) -> Option<Block<'_>> {
        let holds = |block: &Block<'_>| block.span().touches(offset);
        if self.is_json() {
            let ends_before = |item: Item<'_>| item.span().end < offset;
            let before =
                |placed: &Placed| placed.chunk.item.as_ref().is_some_and(|raw| ends_before(Item::new(self, 0, raw)));
            let at = Some(self.content.chunks.partition_point(before)).filter(|&at| at < self.content.chunks.len());
            return self.item(at?)?.block().filter(holds);
        }
        let after = self.content.chunks.partition_point(|placed| placed.start <= offset as usize);
        self.item(after.checked_sub(1)?)?.block().filter(holds)
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = (Span, &Problem)> {
        let within = self.content.chunks.iter().flat_map(|placed| {
            placed.chunk.faults.iter().map(|fault| (fault.span.shifted(placed.start as u32), &fault.problem))
        });
        within.chain(self.content.repeats.iter().map(|fault| (fault.span, &fault.problem)))
    }

    /// The first thing that keeps the real tools from reading it, in words that quote nothing.
    pub(crate) fn first_fault(&self) -> Option<(Span, &'static str)> {
        let (span, problem) = self.problems().find(|(_, it)| **it != Problem::NotUtf8 { only_in_comments: true })?;
        Some((
            span,
            match problem {
                Problem::NotUtf8 { .. } => "is not UTF-8",
                _ if problem.is_limit() => "is past a limit of size or nesting",
                _ => "cannot be parsed",
            },
        ))
    }

    /// Whether everything that the file declares was seen.
    pub(crate) fn is_complete(&self) -> bool {
        let sound = |placed: &Placed| match placed.chunk.item {
            Some(_) => !placed.chunk.faults.iter().any(|fault| fault.problem.is_limit()),
            None => {
                placed.chunk.faults.iter().all(|fault| fault.problem == Problem::NotUtf8 { only_in_comments: true })
            }
        };
        self.content.chunks.iter().all(sound)
    }

    pub(crate) fn digests(&self) -> Digests {
        *self.content.digests.get_or_init(|| {
            let [mut outline, mut facts] = [(); 2].map(|()| rustc_hash::FxHasher::default());
            for (number, placed) in self.content.chunks.iter().enumerate() {
                if let Some(item) = &placed.chunk.item {
                    let text = &self.text()[placed.start..];
                    number.hash(&mut outline);
                    item.hash_outline(text, &mut outline);
                    item.hash_facts(text, false, &mut facts);
                }
            }
            outline.finish().hash(&mut facts);
            Digests { outline: outline.finish(), facts: facts.finish() }
        })
    }

    #[cfg(test)]
    pub(super) fn chunks(&self) -> &[Placed] {
        &self.content.chunks
    }
}

impl Content {
    fn with_chunks(path: Arc<Path>, text: String, chunks: Vec<Placed>, lossy: bool) -> Self {
        let repeats = repeats(chunks.iter().filter_map(|it| Some((it.start as u32, it.chunk.item.as_ref()?))));
        Self {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            has_mark: false,
            path,
            text,
            chunks,
            repeats,
            lossy,
            digests: OnceLock::new(),
        }
    }

    fn scan(path: Arc<Path>, mut text: String, previous: &Previous<'_>) -> Self {
        if text.len() > MAX_FILE_BYTES {
            return Self::too_large(path);
        }
        let has_mark = text.drain(..text.len() - without_mark(&text).len()).count() > 0;
        let chunks = match is_json(&path) {
            true => json_blocks::split(&path.to_string_lossy(), &text, has_mark),
            false => split::split(&text, previous),
        };
        Self { has_mark, ..Self::with_chunks(path, text, chunks, false) }
    }

    fn too_large(path: Arc<Path>) -> Self {
        let chunk = Arc::new(split::unread(Problem::FileTooLarge, 0));
        Self::with_chunks(path, String::new(), vec![Placed { start: 0, chunk }], true)
    }

    fn not_utf8(path: Arc<Path>, error: &std::string::FromUtf8Error) -> Self {
        let saved = String::from_utf8_lossy(error.as_bytes());
        let text = without_mark(&saved).to_owned();
        let count = |text: &str| text.matches(char::REPLACEMENT_CHARACTER).count();
        let only_in_comments = !is_json(&path)
            && tokens::comments(&text).map(|span| count(&text[span.range()])).sum::<usize>() == count(&text);
        let first = error.utf8_error().valid_up_to() - (saved.len() - text.len());
        let span = Span::new(first, first + char::REPLACEMENT_CHARACTER.len_utf8());
        let chunk = Chunk {
            faults: [Fault { span, problem: Problem::NotUtf8 { only_in_comments } }].into(),
            ..Chunk::default()
        };
        let mut chunks = vec![Placed { start: 0, chunk: Arc::new(chunk) }];
        if only_in_comments {
            chunks.extend(split::split(&text, &Previous::default()));
        }
        Self::with_chunks(path, text, chunks, true)
    }
}

fn is_json(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".json")
}
