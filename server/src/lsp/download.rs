//! The command that downloads remote modules. It runs `lifecycle-ls fetch`, so the server itself uses no network.

use std::path::Path;
use std::process::{self, Stdio};
use std::{env, io};

use serde_json::json;
use tower_lsp::lsp_types::{Command, MessageType, Url};

use super::documents::path_of;
use super::session::Session;
use super::worker;
use crate::project::paths::folder_of;

/// Its argument is a file or a folder of the project.
pub(super) const COMMAND: &str = "lifecycle-ls.fetchModules";

pub(super) fn command(uri: &Url) -> Command {
    Command::new("Download the project's remote modules".into(), COMMAND.into(), Some(vec![json!(uri)]))
}

impl Session {
    pub fn download(&mut self, uri: &Url) {
        let Some(path) = path_of(uri) else { return };
        if std::mem::replace(&mut self.is_downloading, true) {
            return self.editor.tell(MessageType::INFO, "Remote modules are being downloaded already.".into());
        }
        let open = self.projects.of(if path.is_dir() { &path } else { folder_of(&path) }, &self.documents);
        let root = open.project.root().to_owned();
        let base = self.settings.impact_base.clone().filter(|base| open.project.base_at(base).is_ok());
        let (editor, queue) = (self.editor.clone(), self.queue.clone());
        editor.tell(MessageType::INFO, "Downloading remote modules…".into());
        worker::spawn("download", move || {
            match fetch(&root, base) {
                Ok((true, summary)) => editor.tell(MessageType::INFO, summary),
                Ok((false, summary)) => editor.warn(format!("{summary} (the log of lifecycle-ls has the details)")),
                Err(error) => editor.warn(format!("Cannot run `lifecycle-ls fetch`: {error}")),
            }
            queue.tell(|session| {
                session.is_downloading = false;
                session.files_changed();
            });
        });
    }
}

/// Whether every module is now on disk, and the command's last line.
fn fetch(root: &Path, base: Option<String>) -> io::Result<(bool, String)> {
    let mut command = process::Command::new(env::current_exe()?);
    command.arg("fetch").args(base.map(|base| format!("--base={base}"))).current_dir(root).stdin(Stdio::null());
    let output = command.env("NO_COLOR", "1").output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    log.lines().for_each(|line| tracing::info!("{line}"));
    Ok((output.status.success(), log.lines().last().unwrap_or_default().to_owned()))
}
