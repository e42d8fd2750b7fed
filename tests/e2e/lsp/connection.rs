//! The real binary at the end of a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Connection {
    process: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// The lines of standard error that came before the last message received.
    pub log: Vec<String>,
}

impl Connection {
    pub fn start(disk: &Sandbox) -> Self {
        let mut process = disk
            .command(BINARY)
            .arg("serve")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, output) = mpsc::channel();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let stderr = BufReader::new(process.stderr.take().unwrap());
        let log = sender.clone();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|message| sender.send(message))
        });
        thread::spawn(move || stderr.lines().try_for_each(|line| log.send(json!({ "log": line.unwrap() }))));
        Self { input: process.stdin.take(), process, output, log: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn write_frame(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_frame(message.to_string().as_bytes());
    }

    /// The next message, unless the deadline comes first. A panic in the server fails the test.
    pub fn receive(&mut self, deadline: Instant) -> Option<Value> {
        loop {
            let message = self.output.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()?;
            match message["log"].as_str() {
                Some(line) => {
                    assert!(!line.contains("panicked"), "{line}\n{:?}", self.output.recv_timeout(PATIENCE));
                    self.log.push(line.to_owned());
                }
                None => return Some(message),
            }
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn exit_code(&mut self) -> i32 {
        let deadline = Instant::now() + PATIENCE;
        while self.process.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "the server is still running");
            thread::sleep(Duration::from_millis(5));
        }
        self.process.wait().unwrap().code().unwrap()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn read_message(stdout: &mut impl BufRead) -> Option<Value> {
    let header = stdout.by_ref().lines().next()?.unwrap();
    let length: usize = header.strip_prefix("Content-Length: ").expect("stdout holds only frames").parse().unwrap();
    let mut body = vec![0; "\r\n".len() + length];
    stdout.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
