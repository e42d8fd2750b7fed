//! Shows how far the search for callers has come.

use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex};

use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::editor::Editor;

/// Less work than this is over before anyone could read about it.
const WORTH_SHOWING: usize = 100;

enum Stage {
    Unasked,
    /// The editor has yet to accept the token.
    Asked,
    Shown(u32),
    Finished,
}

#[derive(Clone)]
pub(super) struct Progress {
    editor: Editor,
    token: ProgressToken,
    title: String,
    stage: Arc<Mutex<Stage>>,
}

impl Progress {
    pub fn new(editor: Editor, root: &Path) -> Self {
        static NEXT_TOKEN: AtomicI32 = AtomicI32::new(1);
        Self {
            editor,
            token: ProgressToken::Number(NEXT_TOKEN.fetch_add(1, Ordering::Relaxed)),
            title: format!("Indexing {}", root.file_name().unwrap_or_default().display()),
            stage: Arc::new(Mutex::new(Stage::Unasked)),
        }
    }

    pub fn report(&self, done: usize, total: usize) {
        if !self.editor.supports.progress || total < WORTH_SHOWING {
            return;
        }
        let percentage = (done * 10 / total * 10) as u32;
        self.advance(|stage| match *stage {
            Stage::Unasked => {
                *stage = Stage::Asked;
                let (params, progress) = (WorkDoneProgressCreateParams { token: self.token.clone() }, self.clone());
                self.editor.request::<WorkDoneProgressCreate>(params, move |()| progress.begin());
            }
            Stage::Shown(shown) if shown < percentage => {
                *stage = Stage::Shown(percentage);
                let percentage = Some(percentage);
                self.send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() }));
            }
            _ => {}
        });
    }

    pub fn finish(&self) {
        self.advance(|stage| {
            if let Stage::Shown(_) = std::mem::replace(stage, Stage::Finished) {
                self.send(WorkDoneProgress::End(Default::default()));
            }
        });
    }

    /// A token that was accepted is always used and ended, or the editor would keep it.
    fn begin(&self) {
        self.advance(|stage| {
            let title = self.title.clone();
            self.send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
                title,
                percentage: Some(0),
                ..Default::default()
            }));
            match stage {
                Stage::Finished => self.send(WorkDoneProgress::End(Default::default())),
                _ => *stage = Stage::Shown(0),
            }
        });
    }

    fn advance(&self, change: impl FnOnce(&mut Stage)) {
        change(&mut self.stage.lock().expect("nothing panics while the stage is held"));
    }

    fn send(&self, value: WorkDoneProgress) {
        let (token, value) = (self.token.clone(), ProgressParamsValue::WorkDone(value));
        self.editor.notify::<notification::Progress>(&ProgressParams { token, value });
    }
}
