//! Answers to questions about a file: each asks the engine and converts what it says.

use lifecycle_engine::Span;
use lifecycle_engine::ide::{Analysis, Completion, CompletionKind, Hint, Lens, plain_text};
use rustc_hash::FxHashSet;
use serde_json::json;
use tower_lsp::lsp_types::*;

use super::editor::Supports;
use super::marks::{Mark, marks};
use super::session::Session;
use super::settings::ImpactDisplay;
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
        let (is_rendered, deployment) = (self.editor.supports.markdown_hovers, self.settings.deployment.clone());
        let path = self.path(&at.text_document.uri)?;
        let (open, view) = self.view(&path);
        let text = view.text(&path);
        let mut here = marks(&open.comparison.predictions, &path, &text);
        here.retain(|mark| mark.is_at(at.position, &text));
        let chosen = deployment.and_then(|name| view.workspace.analysis_in(&path, &name));
        let general =
            chosen.or_else(|| view.workspace.analysis(&path)).and_then(|it| it.hover(text.offset(at.position)));
        let line = text.whole_lines(Range::new(at.position, at.position));
        let code = Span { start: text.nearest_code(Position::new(at.position.line, 0)), ..line };
        let span = general.as_ref().map_or(code, |hover| hover.span);
        let general = general.filter(|hover| !here.iter().any(|mark| mark.span == hover.span));
        let pages = here.iter().map(|mark| mark.markdown.to_owned()).chain(general.map(|hover| hover.markdown));
        let page = pages.reduce(|first, second| format!("{first}\n\n---\n\n{second}"))?;
        Some(Hover { contents: HoverContents::Markup(markup(page, is_rendered)), range: Some(text.range(span)) })
    }

    pub fn inlay_hints(&mut self, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let (settings, is_rendered) = (self.settings.clone(), self.editor.supports.markdown_hovers);
        let path = self.path(&params.text_document.uri)?;
        let (open, view) = self.view(&path);
        let text = view.text(&path);
        let span = text.whole_lines(params.range);
        let mut hints = Vec::new();
        if settings.impact_display == ImpactDisplay::Hints {
            let hint = |mark: Mark<'_>| InlayHint {
                tooltip: Some(markup(mark.markdown.to_owned(), is_rendered).into()),
                padding_right: Some(true),
                ..inlay_hint(mark.position, mark.label)
            };
            hints.extend(marks(&open.comparison.predictions, &path, &text).into_iter().map(hint));
        }
        if let Some(analysis) = view.workspace.analysis(&path) {
            let general = |hint: Hint| inlay_hint(text.position(hint.offset), hint.label);
            let edited: FxHashSet<_> = hints.iter().map(|hint| hint.position.line).collect();
            let forcing =
                settings.forcing_hints.then(|| analysis.forcing_hints(span)).into_iter().flatten().map(general);
            let inherited = settings.inherited_hints.then(|| analysis.inheritance_hints(span)).into_iter().flatten();
            hints.splice(
                ..0,
                inherited.map(general).chain(forcing.filter(|hint| !edited.contains(&hint.position.line))),
            );
        }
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

    pub fn completions(&mut self, params: &CompletionParams) -> Option<Vec<CompletionItem>> {
        let (at, supports) = (&params.text_document_position, self.editor.supports);
        let trigger = params.context.as_ref().map(|context| context.trigger_kind);
        let is_unasked = trigger == Some(CompletionTriggerKind::TRIGGER_CHARACTER);
        self.path(&at.text_document.uri).filter(|path| !self.documents.get(path).is_some_and(|it| it.is_in_doubt))?;
        self.analyse(&at.text_document.uri, |analysis, text, _| {
            let ranked = analysis.completions(text.offset(at.position), is_unasked).into_iter().enumerate();
            Some(ranked.map(|(rank, completion)| completion_item(completion, rank, supports, text)).collect())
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

fn markup(markdown: String, is_rendered: bool) -> MarkupContent {
    match is_rendered {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markdown },
        false => MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) },
    }
}

fn inlay_hint(position: Position, label: String) -> InlayHint {
    InlayHint {
        position,
        label: label.into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}

fn completion_item(completion: Completion, rank: usize, supports: Supports, text: &Text) -> CompletionItem {
    let snippet = completion.snippet.filter(|_| supports.snippets);
    let documentation = completion.documentation.map(|page| markup(page.into(), supports.markdown_completions));
    let comma = |at| vec![TextEdit::new(text.range(Span { start: at, end: at }), ",".into())];
    CompletionItem {
        label: completion.label,
        kind: Some(match completion.kind {
            CompletionKind::Key => CompletionItemKind::PROPERTY,
            CompletionKind::Value => CompletionItemKind::KEYWORD,
            CompletionKind::Attribute => CompletionItemKind::FIELD,
            CompletionKind::Resource => CompletionItemKind::REFERENCE,
        }),
        detail: completion.detail,
        documentation: documentation.map(Documentation::MarkupContent),
        sort_text: Some(format!("{rank:05}")),
        filter_text: Some(completion.filter),
        additional_text_edits: completion.comma_at.map(comma),
        insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(text.range(completion.span), snippet.unwrap_or(completion.text)).into()),
        ..Default::default()
    }
}
