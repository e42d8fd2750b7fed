//! `check --plan`: adds the hazards that applying a real plan will hit.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use lifecycle_engine::Finding;
use rustc_hash::FxHashSet;

use super::targets::locate;
use crate::project::Project;

pub(super) struct RealPlan {
    name: String,
    bytes: Vec<u8>,
    /// The module that was planned.
    root: PathBuf,
}

impl RealPlan {
    pub(super) fn read(path: &Path, targets: &[PathBuf]) -> anyhow::Result<Self> {
        let root = match targets {
            [target] if target.is_dir() => locate(target)?,
            _ => bail!("with --plan, give one path: the folder of the root module that was planned"),
        };
        let (mut bytes, is_piped) = (Vec::new(), path == Path::new("-"));
        let name = if is_piped { "standard input".to_owned() } else { path.display().to_string() };
        let read = match is_piped {
            true => io::stdin().read_to_end(&mut bytes),
            false => File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        read.with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, bytes, root })
    }

    /// A finding of the plan takes the place of the general one about the same block.
    pub(super) fn add_findings(&self, project: &Project, findings: &mut Vec<Finding>) -> anyhow::Result<()> {
        if !self.root.starts_with(project.root()) {
            return Ok(());
        }
        let found = project.workspace().check_plan(&self.root, &self.bytes);
        let mut found = found.map_err(|error| anyhow!("{} {error}", self.name))?;
        project.configure(&mut found);
        let subject = |it: &Finding| (it.rule, it.location.path.clone(), it.address.clone());
        let raised: FxHashSet<_> = found.iter().map(subject).collect();
        findings.retain(|finding| !raised.contains(&subject(finding)));
        findings.append(&mut found);
        Ok(())
    }
}
