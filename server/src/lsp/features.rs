//! Answers to questions about a file: each asks the engine and converts what it says.

use lifecycle_engine::Span;
use lifecycle_engine::ide::{Analysis, Completion, CompletionKind, Consequence, Hint, Lens};
use rustc_hash::FxHashSet;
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

    /// What an edit does is told anywhere on its line, in place of what any edit to that argument would do.
    pub fn hover(&mut self, at: &TextDocumentPositionParams) -> Option<Hover> {
        let path = self.path(&at.text_document.uri)?;
        let (open, view) = self.view(&path);
        let text = view.text(&path);
        let line = text.whole_lines(Range::new(at.position, at.position));
        let consequences = open.comparison.predictions.consequences(&path);
        let here = consequences.filter(|found| (line.start..=line.end).contains(&found.location.span.start));
        let here: Vec<_> = here.collect();
        let general = view.workspace.analysis(&path)?.hover(text.offset(at.position));
        let code = Span { start: text.nearest_code(Position::new(at.position.line, 0)), ..line };
        let span = general.as_ref().map_or(code, |hover| hover.span);
        let general = general.filter(|hover| !here.iter().any(|found| found.location.span == hover.span));
        let pages = here.iter().map(|found| found.markdown.clone()).chain(general.map(|hover| hover.markdown));
        let page = pages.reduce(|first, second| format!("{first}\n\n---\n\n{second}"))?;
        Some(Hover { contents: HoverContents::Markup(markdown(page)), range: Some(text.range(span)) })
    }

    pub fn inlay_hints(&mut self, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let (inherited, forcing) = (self.settings.inherited_hints, self.settings.forcing_hints);
        let path = self.path(&params.text_document.uri)?;
        let (open, view) = self.view(&path);
        let (analysis, text) = (view.workspace.analysis(&path)?, view.text(&path));
        let span = text.whole_lines(params.range);
        let general = |hint: Hint| inlay_hint(text.position(hint.offset), hint.label, None);
        let particular = |found: &Consequence| {
            let end = text.line_end(text.position(found.location.span.start).line);
            inlay_hint(end, found.label.clone(), Some(found.markdown.clone()))
        };
        let edits: Vec<_> = open.comparison.predictions.consequences(&path).map(particular).collect();
        let edited: FxHashSet<_> = edits.iter().map(|hint| hint.position.line).collect();
        let forcing = forcing.then(|| analysis.forcing_hints(span)).into_iter().flatten().map(general);
        let inherited = inherited.then(|| analysis.inheritance_hints(span)).into_iter().flatten().map(general);
        let mut hints: Vec<_> =
            inherited.chain(forcing.filter(|hint| !edited.contains(&hint.position.line))).chain(edits).collect();
        hints.retain(|hint| (span.start..=span.end).contains(&text.offset(hint.position)));
        hints.sort_by_key(|hint| hint.position);
        Some(hints)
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

fn inlay_hint(position: Position, label: String, tooltip: Option<String>) -> InlayHint {
    InlayHint {
        position,
        label: label.into(),
        kind: None,
        text_edits: None,
        tooltip: tooltip.map(|page| markdown(page).into()),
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
