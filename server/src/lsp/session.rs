//! All that the server knows, and how the editor's notifications change it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tower_lsp::lsp_types::request::{RegisterCapability, WorkspaceConfiguration};
use tower_lsp::lsp_types::*;

use super::comparison::Comparison;
use super::documents::{Document, Documents, path_of, served_path_of};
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
    /// The same for faults in the projects' settings.
    pub faults: Published,
    pub schedule: Schedule,
    pub is_downloading: bool,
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
            faults: Published::default(),
            schedule: Schedule::new(),
            is_downloading: false,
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
            let glob = "**/{*.tf,*.tf.json,*.tofu,*.tofu.json,*.tfvars,*.tfvars.json,*.hcl,*.hcl.json,modules.json,lifecycle-ls.toml}";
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
                self.projects.comparisons().for_each(|comparison| *comparison = Comparison::default());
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
        self.documents.insert(path.clone(), Document::new(item.uri, item.version, text));
        self.published.forget_version(&path);
        self.schedule.edited(path);
        self.files_changed();
    }

    pub fn change(&mut self, params: &DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = &params.text_document;
        let Some((path, document)) = find_open(&mut self.documents, uri) else { return };
        let was_in_doubt = document.is_in_doubt;
        if document.change(*version, &params.content_changes) {
            self.published.forget_version(path);
            self.schedule.edited(path.clone());
        } else if document.is_in_doubt && !was_in_doubt {
            let name = path.file_name().unwrap_or_default().display();
            self.editor.warn(format!("Save {name} to get fixes again: its changes arrived out of order."));
        } else {
            tracing::warn!("{uri}: version {version} is not above {} and is ignored", document.version);
        }
    }

    /// The saved text is the editor's, whatever became of the changes before.
    pub fn save(&mut self, params: &DidSaveTextDocumentParams) {
        let open = find_open(&mut self.documents, &params.text_document.uri).filter(|(_, it)| it.is_in_doubt);
        if let Some(((path, document), text)) = open.zip(params.text.as_ref()) {
            (document.text, document.is_in_doubt) = (Text::new(text, self.editor.supports.encoding), false);
            self.schedule.edited(path.clone());
        }
        self.files_changed();
    }

    pub fn close(&mut self, uri: &Url) {
        let Some(path) = find_open(&mut self.documents, uri).map(|(path, _)| path.clone()) else { return };
        self.documents.remove(&path);
        for open in self.projects.iter_mut() {
            open.project.clear_overlay(&path);
            open.comparisons().into_iter().for_each(Comparison::look_soon);
        }
        self.schedule.everything();
    }

    /// Only a reason to look sooner: the disk is polled in any case.
    pub fn files_changed(&mut self) {
        for open in self.projects.iter_mut() {
            open.callers.search_soon();
            open.comparisons().into_iter().for_each(Comparison::look_soon);
        }
        self.schedule.poll_soon();
    }

    /// Tells whether anything had changed.
    pub fn look_at_disk(&mut self) -> bool {
        let before = self.projects.iter_mut().count();
        let changed = self.projects.refresh(&self.documents);
        if changed {
            self.projects.comparisons().for_each(Comparison::look_soon);
            self.schedule.everything();
        }
        if self.projects.iter_mut().count() != before {
            self.outdate_changes();
        }
        changed
    }

    /// The path under which the engine knows a configuration file or an input file, open or not.
    pub fn path(&mut self, uri: &Url) -> Option<PathBuf> {
        if let Some((path, _)) = find_open(&mut self.documents, uri) {
            return Some(path.clone());
        }
        let path = served_path_of(uri)?;
        let dir = folder_of(&path);
        Some(self.projects.of(dir, &self.documents).project.real_folder(dir).join(path.file_name()?))
    }

    /// A file's project with every edit in it, ready for a question.
    pub fn view(&mut self, path: &Path) -> (&OpenProject, View<'_>) {
        self.catch_up();
        let open = &*self.projects.of(folder_of(path), &self.documents);
        (open, View::new(&open.project, &self.documents, self.editor.supports))
    }
}

fn find_open<'a>(documents: &'a mut Documents, uri: &Url) -> Option<(&'a PathBuf, &'a mut Document)> {
    let path = path_of(uri)?;
    let found = documents.iter().position(|(_, document)| document.uri == *uri);
    let found =
        found.or_else(|| documents.values().position(|document| path_of(&document.uri).as_ref() == Some(&path)));
    documents.iter_mut().nth(found?)
}
