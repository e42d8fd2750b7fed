//! Answers to questions about a file: each asks the engine and converts what it says.

use lifecycle_engine::ide::{Analysis, Completion, CompletionKind, Hint, Lens};
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::session::Session;
use super::text::Text;
use super::view::View;

/// Clients register it themselves, since only they can show a list of places.
const SHOW_LOCATIONS: &str = "lifecycle-ls.showLocations";

impl Session {
    /// Nothing for a file that is no part of a module.
    pub fn analyse<T>(
        &mut self,
        uri: &Url,
        ask: impl FnOnce(&Analysis<'_>, &Text, &View<'_>) -> Option<T>,
    ) -> Option<T> {
        let path = self.path(uri)?;
        let (_, view) = self.view(&path);
        ask(&view.workspace.analysis(&path)?, &view.text(&path), &view)
    }

    pub fn hover(&mut self, at: &TextDocumentPositionParams) -> Option<Hover> {
        self.analyse(&at.text_document.uri, |analysis, text, _| {
            let hover = analysis.hover(text.offset(at.position))?;
            Some(Hover {
                contents: HoverContents::Markup(markdown(hover.markdown)),
                range: Some(text.range(hover.span)),
            })
        })
    }

    pub fn inlay_hints(&mut self, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let (inherited, forcing) = (self.settings.inherited_hints, self.settings.forcing_hints);
        self.analyse(&params.text_document.uri, |analysis, text, _| {
            let span = text.whole_lines(params.range);
            let mut hints = Vec::new();
            hints.extend(inherited.then(|| analysis.inheritance_hints(span)).into_iter().flatten());
            hints.extend(forcing.then(|| analysis.forcing_hints(span)).into_iter().flatten());
            hints.retain(|hint| (span.start..=span.end).contains(&hint.offset));
            hints.sort_by_key(|hint| hint.offset);
            Some(hints.into_iter().map(|hint| inlay_hint(hint, text)).collect())
        })
    }

    pub fn code_lenses(&mut self, uri: &Url) -> Option<Vec<CodeLens>> {
        if !self.settings.code_lens {
            return Some(Vec::new());
        }
        self.analyse(uri, |analysis, text, view| {
            let convert = |lens: Lens| {
                let range = text.range(lens.span);
                let locations: Vec<_> = lens.locations.iter().map(|location| view.location(location)).collect();
                let arguments = vec![json!(uri), json!(range.start), json!(locations)];
                CodeLens {
                    range,
                    command: Some(Command::new(lens.title, SHOW_LOCATIONS.into(), Some(arguments))),
                    data: None,
                }
            };
            Some(analysis.lenses().into_iter().map(convert).collect())
        })
    }

    pub fn completions(&mut self, at: &TextDocumentPositionParams) -> Option<Vec<CompletionItem>> {
        let snippets = self.editor.supports.snippets;
        self.analyse(&at.text_document.uri, |analysis, text, _| {
            let ranked = analysis.completions(text.offset(at.position)).into_iter().enumerate();
            Some(ranked.map(|(rank, completion)| completion_item(completion, rank, snippets, text)).collect())
        })
    }

    pub fn definitions(&mut self, at: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        self.analyse(&at.text_document.uri, |analysis, text, view| {
            Some(analysis.definitions(text.offset(at.position)).iter().map(|found| view.location(found)).collect())
        })
    }

    pub fn references(&mut self, params: &ReferenceParams) -> Option<Vec<Location>> {
        let at = &params.text_document_position;
        self.analyse(&at.text_document.uri, |analysis, text, view| {
            let found = analysis.references(text.offset(at.position), params.context.include_declaration);
            Some(found.iter().map(|found| view.location(found)).collect())
        })
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn inlay_hint(hint: Hint, text: &Text) -> InlayHint {
    InlayHint {
        position: text.position(hint.offset),
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}

fn completion_item(completion: Completion, rank: usize, snippets: bool, text: &Text) -> CompletionItem {
    let snippet = completion.snippet.filter(|_| snippets);
    CompletionItem {
        label: completion.label,
        kind: Some(match completion.kind {
            CompletionKind::Key => CompletionItemKind::PROPERTY,
            CompletionKind::Value => CompletionItemKind::KEYWORD,
            CompletionKind::Attribute => CompletionItemKind::FIELD,
            CompletionKind::Resource => CompletionItemKind::REFERENCE,
        }),
        detail: completion.detail,
        documentation: completion.documentation.map(|page| Documentation::MarkupContent(markdown(page.into()))),
        sort_text: Some(format!("{rank:05}")),
        filter_text: Some(completion.text.clone()),
        insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(text.range(completion.span), snippet.unwrap_or(completion.text)).into()),
        ..Default::default()
    }
}
