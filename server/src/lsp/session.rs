//! All that the server knows, and how the editor's notifications change it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tower_lsp::lsp_types::request::{RegisterCapability, WorkspaceConfiguration};
use tower_lsp::lsp_types::*;

use super::comparison::Comparison;
use super::documents::{Document, Documents, config_path_of, path_of};
use super::editor::{Editor, Supports};
use super::projects::{OpenProject, Projects};
use super::published::Published;
use super::schedule::Schedule;
use super::settings::{SECTION, Settings};
use super::text::Text;
use super::view::View;
use super::worker::Queue;
use crate::project::Overrides;
use crate::project::paths::folder_of;

pub(super) struct Session {
    pub editor: Editor,
    pub queue: Queue<Self>,
    pub settings: Settings,
    /// What the user was last told about the settings.
    complaints: Vec<String>,
    pub documents: Documents,
    pub projects: Projects,
    pub published: Published,
    pub schedule: Schedule,
}

impl Session {
    pub fn new(editor: Editor, queue: Queue<Self>) -> Self {
        Self {
            editor,
            queue,
            settings: Settings::default(),
            complaints: Vec::new(),
            documents: Documents::new(),
            projects: Projects::default(),
            published: Published::default(),
            schedule: Schedule::new(),
        }
    }

    pub fn initialize(&mut self, params: InitializeParams, supports: Supports) {
        self.editor.supports = supports;
        let folders = params.workspace_folders.unwrap_or_default().into_iter().map(|folder| folder.uri);
        self.projects.folders = folders.filter_map(|uri| path_of(&uri)).collect();
        if self.projects.folders.is_empty() {
            self.projects.folders.extend(params.root_uri.as_ref().and_then(path_of));
        }
        let options = params.initialization_options.unwrap_or_default();
        self.configure(options.get(SECTION).unwrap_or(&options));
    }

    pub fn initialized(&mut self) {
        self.pull_settings();
        if self.editor.supports.watching {
            let glob = "**/{*.tf,*.tf.json,*.tofu,*.tofu.json,.terraform.lock.hcl,modules.json,lifecycle-ls.toml}";
            let registration = Registration {
                id: "files".into(),
                method: "workspace/didChangeWatchedFiles".into(),
                register_options: Some(json!({ "watchers": [{ "globPattern": glob }] })),
            };
            self.editor.request::<RegisterCapability>(RegistrationParams { registrations: vec![registration] }, drop);
        }
    }

    pub fn change_settings(&mut self, settings: &Value) {
        match settings.get(SECTION) {
            Some(section) => self.configure(section),
            None => self.pull_settings(),
        }
    }

    fn pull_settings(&self) {
        if !self.editor.supports.configuration {
            return;
        }
        let items = vec![ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) }];
        let queue = self.queue.clone();
        self.editor.request::<WorkspaceConfiguration>(ConfigurationParams { items }, move |sections| {
            // An editor that has no such section leaves the initialization options in force.
            if let Some(section) = sections.into_iter().find(|section| !section.is_null()) {
                queue.tell(move |session| session.configure(&section));
            }
        });
    }

    fn configure(&mut self, section: &Value) {
        let (settings, complaints) = Settings::read(section);
        complaints.iter().filter(|new| !self.complaints.contains(new)).for_each(|new| self.editor.warn(new.clone()));
        self.complaints = complaints;
        if self.settings != settings {
            let (dialect, version) = (settings.dialect, settings.version);
            self.projects.set_overrides(Overrides { dialect, version, ..Overrides::default() });
            if self.settings.impact_base != settings.impact_base {
                self.projects.iter_mut().for_each(|open| open.comparison = Comparison::default());
            }
            self.settings = settings;
            self.schedule.everything();
        }
    }

    pub fn change_folders(&mut self, event: &WorkspaceFoldersChangeEvent) {
        for removed in event.removed.iter().filter_map(|folder| path_of(&folder.uri)) {
            self.projects.folders.remove(&removed);
        }
        self.projects.folders.extend(event.added.iter().filter_map(|folder| path_of(&folder.uri)));
        self.look_at_disk();
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let Some(path) = self.path(&item.uri) else { return };
        let text = Text::new(&item.text, self.editor.supports.encoding);
        self.documents.insert(path.clone(), Document { uri: item.uri, version: item.version, text });
        self.published.forget_version(&path);
        self.schedule.edited(path);
        self.files_changed();
    }

    pub fn change(&mut self, params: &DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = &params.text_document;
        let Some((path, document)) = find_open(&mut self.documents, uri) else { return };
        if *version < document.version {
            return tracing::warn!("{uri}: version {version} came after {} and is ignored", document.version);
        }
        params.content_changes.iter().for_each(|change| document.text.apply(change));
        document.version = *version;
        self.published.forget_version(path);
        self.schedule.edited(path.clone());
    }

    pub fn close(&mut self, uri: &Url) {
        let Some(path) = find_open(&mut self.documents, uri).map(|(path, _)| path.clone()) else { return };
        self.documents.remove(&path);
        self.projects.iter_mut().for_each(|open| open.project.clear_overlay(&path));
        self.schedule.everything();
    }

    /// Only a reason to look sooner: the disk is polled in any case.
    pub fn files_changed(&mut self) {
        self.projects.iter_mut().for_each(|open| open.callers.search_soon());
        self.schedule.poll_soon();
    }

    /// Tells whether anything had changed.
    pub fn look_at_disk(&mut self) -> bool {
        let changed = self.projects.refresh(&self.documents);
        if changed {
            self.schedule.everything();
        }
        changed
    }

    /// The path under which the engine knows a configuration file, open or not.
    pub fn path(&mut self, uri: &Url) -> Option<PathBuf> {
        if let Some((path, _)) = find_open(&mut self.documents, uri) {
            return Some(path.clone());
        }
        let path = config_path_of(uri)?;
        let dir = folder_of(&path);
        Some(self.projects.of(dir, &self.documents).project.real_folder(dir).join(path.file_name()?))
    }

    /// A file's project with every edit in it, ready for a question.
    pub fn view(&mut self, path: &Path) -> (&OpenProject, View<'_>) {
        self.catch_up();
        let open = &*self.projects.of(folder_of(path), &self.documents);
        (open, View::new(open.project.workspace(), &self.documents, self.editor.supports))
    }
}

fn find_open<'a>(documents: &'a mut Documents, uri: &Url) -> Option<(&'a PathBuf, &'a mut Document)> {
    let path = path_of(uri)?;
    let found = documents.iter().position(|(_, document)| document.uri == *uri);
    let found =
        found.or_else(|| documents.values().position(|document| path_of(&document.uri).as_ref() == Some(&path)));
    documents.iter_mut().nth(found?)
}
