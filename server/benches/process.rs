//! What one run of a program costs.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Cost {
    pub milliseconds: f64,
    pub megabytes: f64,
}

impl Cost {
    /// The run must end with one of `codes`.
    pub fn of(command: &mut Command, codes: &[i32]) -> anyhow::Result<Self> {
        let started = Instant::now();
        let used = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
        anyhow::ensure!(used.status.code().is_some_and(|code| codes.contains(&code)), "{command:?}: {}", used.status);
        Ok(Self { milliseconds: since(started), megabytes: used.rusage.maxrss as f64 / 1e6 })
    }
}

/// In milliseconds.
pub fn since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1e3
}

pub fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * percent / 100]
}

pub fn median(samples: Vec<f64>) -> f64 {
    percentile(samples, 50)
}
