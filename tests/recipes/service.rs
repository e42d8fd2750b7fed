//! A stand-in on the loopback interface for the comment APIs of GitHub and GitLab, as their documentation gives them.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const TOKEN: &str = "t0ken";
/// The user whom the token stands for.
pub const BOT: u64 = 1;
/// A branch can have characters that act in a shell and in a query.
pub const BRANCH: &str = "fix/$(false)&a#b";

/// Pull request 7 of `acme/infra`, which is project 42, from a branch of the fork `guest/infra`.
#[derive(Default)]
pub struct State {
    pub head: String,
    /// The author and the text of each. Its position is its id.
    pub comments: Vec<(u64, String)>,
}

pub struct Service {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct Request {
    method: String,
    path: Vec<String>,
    query: BTreeMap<String, String>,
    headers: BTreeMap<String, String>,
    body: Value,
}

impl Service {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = service.state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (status, body) = state.lock().unwrap().answer(&Request::read(&stream));
                write!(stream, "HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        service
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn own_comments(&self) -> Vec<String> {
        self.state().comments.iter().filter(|(author, _)| *author == BOT).map(|(_, text)| text.clone()).collect()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let fields = head[1..].iter().filter_map(|line| line.split_once(": "));
        let headers: BTreeMap<_, _> = fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        let is_json = headers.get("content-type").is_some_and(|it| it == "application/json");
        let words: Vec<_> = head[0].split(' ').collect();
        let url = url::Url::parse(&format!("http://127.0.0.1{}", words[1])).unwrap();
        Self {
            method: words[0].to_owned(),
            path: url.path_segments().unwrap().map(str::to_owned).collect(),
            query: url.query_pairs().into_owned().collect(),
            headers,
            body: if is_json { serde_json::from_slice(&body).unwrap() } else { Value::Null },
        }
    }

    fn has(&self, header: &str, value: &str) -> bool {
        self.headers.get(header).is_some_and(|it| it == value)
    }

    fn page(&self, all: impl Iterator<Item = Value>, default_size: usize) -> Value {
        let number = |name: &str, default| self.query.get(name).map_or(default, |it| it.parse().unwrap());
        let size = number("per_page", default_size).min(100);
        all.skip((number("page", 1) - 1) * size).take(size).collect()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> (u16, Value) {
        match &Vec::from_iter(request.path.iter().map(String::as_str))[..] {
            ["repos", "acme", "infra", path @ ..] if request.has("authorization", &format!("Bearer {TOKEN}")) => {
                self.github(request, path)
            }
            ["api", "v4", path @ ..] if request.has("private-token", TOKEN) => self.gitlab(request, path),
            _ => (401, Value::Null),
        }
    }

    fn github(&mut self, request: &Request, path: &[&str]) -> (u16, Value) {
        match (request.method.as_str(), path) {
            ("GET", ["pulls"]) => {
                let is_wanted = request.query.get("head").is_none_or(|head| *head == format!("guest:{BRANCH}"));
                (200, is_wanted.then(|| json!({"number": 7, "head": {"sha": self.head}})).into_iter().collect())
            }
            ("GET", ["issues", "7", "comments"]) => {
                let comment = |(id, (author, body)): (usize, &(u64, String))| {
                    let login = if *author == BOT { "github-actions[bot]" } else { "guest" };
                    json!({"id": id, "body": body, "user": {"login": login}})
                };
                (200, request.page(self.comments.iter().enumerate().map(comment), 30))
            }
            ("POST", ["issues", "7", "comments"]) => self.write(request, None),
            ("PATCH", ["issues", "comments", id]) => self.write(request, Some(id)),
            _ => (404, Value::Null),
        }
    }

    fn gitlab(&mut self, request: &Request, path: &[&str]) -> (u16, Value) {
        match (request.method.as_str(), path) {
            ("GET", ["user"]) => (200, json!({"id": BOT})),
            ("GET", ["projects", "42", "merge_requests", "7"]) => (200, json!({"iid": 7, "sha": self.head})),
            ("GET", ["projects", "42", "merge_requests", "7", "notes"]) => {
                let note = |(id, (author, body))| json!({"id": id, "body": body, "author": {"id": author}});
                let mut notes: Vec<_> = self.comments.iter().cloned().enumerate().map(note).collect();
                if request.query.get("sort").is_none_or(|order| order != "asc") {
                    notes.reverse();
                }
                (200, request.page(notes.into_iter(), 20))
            }
            ("POST", ["projects", "42", "merge_requests", "7", "notes"]) => self.write(request, None),
            ("PUT", ["projects", "42", "merge_requests", "7", "notes", id]) => self.write(request, Some(id)),
            _ => (404, Value::Null),
        }
    }

    fn write(&mut self, request: &Request, id: Option<&str>) -> (u16, Value) {
        let Some(text) = request.body["body"].as_str().filter(|text| text.chars().count() <= 65_536) else {
            return (422, Value::Null);
        };
        match id.map(|id| &mut self.comments[id.parse::<usize>().unwrap()]) {
            None => self.comments.push((BOT, text.to_owned())),
            Some((BOT, old)) => *old = text.to_owned(),
            Some(_) => return (403, Value::Null),
        }
        (if id.is_some() { 200 } else { 201 }, json!({"body": text}))
    }
}
