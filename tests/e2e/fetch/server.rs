//! A web server on the loopback interface that gives prepared replies and records what it was asked.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::{resource, tar_gz};

pub struct Certificate {
    pub pem: String,
    config: Arc<ServerConfig>,
}

pub static CERTIFICATE: LazyLock<Certificate> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "the build has only one provider to choose")]
    let config = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key);
    Certificate { pem: made.cert.pem(), config: Arc::new(config.unwrap()) }
});

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    /// What `Content-Length` says.
    length: usize,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::ok("") }
    }

    pub fn ok(body: impl AsRef<[u8]>) -> Self {
        Self { status: 200, headers: String::new(), body: body.as_ref().to_vec(), length: body.as_ref().len() }
    }

    pub fn json(value: Value) -> Self {
        Self::ok(value.to_string())
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(302).with("Location", to)
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    /// The connection ends before the promised length.
    pub fn promising(self, length: usize) -> Self {
        Self { length, ..self }
    }
}

#[derive(Default)]
struct State {
    replies: BTreeMap<String, VecDeque<Reply>>,
    /// The target and the `Authorization` header of each.
    requests: Vec<(String, Option<String>)>,
}

pub struct Server {
    pub host: String,
    scheme: &'static str,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(scheme: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { host: listener.local_addr().unwrap().to_string(), scheme, state: Arc::default() };
        let state = server.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                stream.set_nodelay(true).unwrap();
                thread::spawn(move || match scheme {
                    "http" => answer(stream, &state),
                    _ => answer(
                        StreamOwned::new(ServerConnection::new(CERTIFICATE.config.clone()).unwrap(), stream),
                        &state,
                    ),
                });
            }
        });
        server
    }

    /// A registry in which each version of `acme/net/aws` has a resource named after it, such as `v1_2_0`.
    pub fn registry(scheme: &'static str, versions: &[&str]) -> Self {
        let server = Self::start(scheme);
        server.on("/.well-known/terraform.json", [Reply::json(json!({ "modules.v1": "/v1/" }))]);
        server.on("/v1/acme/net/aws/versions", [Reply::json(version_list(versions))]);
        for version in versions {
            server.publish(version, &[("main.tf", &resource(&format!("v{}", version.replace('.', "_"))))]);
        }
        server
    }

    pub fn publish(&self, version: &str, files: &[(&str, &str)]) {
        let archive = format!("/files/{version}.tar.gz");
        self.on(
            &format!("/v1/acme/net/aws/{version}/download"),
            [Reply::status(204).with("X-Terraform-Get", &archive)],
        );
        self.on(&archive, [Reply::ok(tar_gz(files))]);
    }

    /// The source of a registry's one module.
    pub fn module(&self) -> String {
        format!("{}/acme/net/aws", self.host)
    }

    pub fn url(&self, target: &str) -> String {
        format!("{}://{}{target}", self.scheme, self.host)
    }

    /// The replies are given in order, and the last is repeated.
    pub fn on(&self, target: &str, replies: impl IntoIterator<Item = Reply>) {
        self.state.lock().unwrap().replies.insert(target.to_owned(), replies.into_iter().collect());
    }

    /// The requests since this was last called.
    pub fn requests(&self) -> Vec<(String, Option<String>)> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

pub fn version_list(versions: &[&str]) -> Value {
    json!({ "modules": [{ "versions": Vec::from_iter(versions.iter().map(|it| json!({ "version": it }))) }] })
}

fn answer(mut stream: impl Read + Write, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let mut headers = head.iter().filter_map(|line| line.split_once(": "));
    let authorization = headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    let reply = {
        let mut state = state.lock().unwrap();
        state.requests.push((target.to_owned(), authorization.map(|(_, value)| value.to_owned())));
        state.replies.get_mut(target).and_then(|all| if all.len() > 1 { all.pop_front() } else { all.front().cloned() })
    };
    let Reply { status, headers, body, length } = reply.unwrap_or(Reply::status(404));
    let head = format!("HTTP/1.1 {status} Reply\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n");
    stream.write_all(&[head.as_bytes(), &body].concat())?;
    stream.flush()
}
