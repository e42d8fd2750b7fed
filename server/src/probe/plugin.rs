//! One provider process, and the gRPC calls to it. The process is started again after each crash.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use h2::client::SendRequest;
use prost::Message;
use rmpv::Value;
use serde_json::Value as Json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;

use super::proxy;
use super::schema::Body;
use super::wire::{self, Diagnostic, Packed};

/// The same public constant for every provider. It only tells a plugin that it was not started by hand.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const START_LIMIT: Duration = Duration::from_secs(300);
const PLAN_LIMIT: Duration = Duration::from_secs(30);

pub(super) struct Schemas {
    provider: Body,
    pub resources: BTreeMap<String, Body>,
    pub data_sources: BTreeMap<String, Body>,
    pub ephemerals: BTreeMap<String, Body>,
}

pub(super) struct Plugin<'a> {
    binary: &'a Path,
    /// The arguments of its `provider` block, if it is to be configured.
    pub given: Option<&'a Json>,
    /// The value to configure each process with.
    settings: Option<Value>,
    running: Option<Process>,
    runtime: Runtime,
    interrupt: tokio::task::JoinHandle<std::io::Result<()>>,
    scratch: TempDir,
    proxy: String,
}

struct Process {
    _child: Child,
    sender: SendRequest<Bytes>,
    protocol: u8,
}

impl<'a> Plugin<'a> {
    pub(super) fn new(binary: &'a Path, given: Option<&'a Json>) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        // A plugin ignores Ctrl-C, so this process must live to stop it.
        let interrupt = runtime.spawn(tokio::signal::ctrl_c());
        let (scratch, proxy) = (TempDir::new()?, runtime.block_on(proxy::start())?);
        Ok(Self { binary, given, settings: None, running: None, runtime, interrupt, scratch, proxy })
    }

    pub(super) fn is_configured(&self) -> bool {
        self.settings.is_some()
    }

    /// Comes before any plan.
    pub(super) fn schemas(&mut self) -> Result<Schemas> {
        let process = self.start()?;
        let schemas = match process.protocol {
            5 => read_schemas::<wire::Attribute5>(self.wait(START_LIMIT, process.call("GetSchema", ()))??),
            _ => read_schemas::<wire::Attribute>(self.wait(START_LIMIT, process.call("GetProviderSchema", ()))??),
        }?;
        self.settings = self.given.map(|settings| schemas.provider.value_of(settings));
        self.running = Some(self.configure(process)?);
        Ok(schemas)
    }

    /// Nothing if the provider dies or hangs, as it does when a plan reads settings that it was never given.
    pub(super) fn plan(&mut self, type_name: &str, states: [&Value; 3]) -> Result<Option<wire::PlanResponse>> {
        let process = match self.running.take() {
            Some(process) => process,
            None => self.start().and_then(|process| self.configure(process))?,
        };
        let [prior, proposed, config] = states.map(pack);
        let request = wire::PlanRequest { type_name: type_name.to_owned(), prior, proposed, config };
        let response = self.wait(PLAN_LIMIT, process.call("PlanResourceChange", request))?.ok();
        self.running = response.is_some().then_some(process);
        Ok(response)
    }

    fn start(&mut self) -> Result<Process> {
        let (scratch, log) = (self.scratch.path().to_owned(), self.scratch.path().join("stderr"));
        let mut command = Command::new(self.binary);
        command.current_dir(&scratch).env_clear().kill_on_drop(true);
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(["HOME", "USERPROFILE", "TMPDIR", "TMP"].map(|name| (name, &scratch)));
        command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &self.proxy)));
        command.envs([
            ("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE),
            ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
            ("TF_LOG_SDK", "off"),
            ("TF_LOG_PROVIDER", "off"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("GOGC", "400"),
            ("GOMEMLIMIT", "3GiB"),
        ]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log)?);
        self.wait(START_LIMIT, Process::start(command))?.map_err(|error| {
            let said = std::fs::read_to_string(log).unwrap_or_default();
            let said: String = said.lines().next().unwrap_or_default().chars().take(200).collect();
            anyhow!("the provider did not start: {error:#}{}{said}", if said.is_empty() { "" } else { "; it said: " })
        })
    }

    fn configure(&mut self, process: Process) -> Result<Process> {
        if let Some(config) = self.settings.as_ref().map(pack) {
            let method = if process.protocol == 5 { "Configure" } else { "ConfigureProvider" };
            let response: wire::ConfigureResponse =
                self.wait(START_LIMIT, process.call(method, wire::ConfigureRequest { config }))??;
            refuse_errors(&response.diagnostics)?;
        }
        Ok(process)
    }

    /// The outer error is an interruption by the user.
    fn wait<T>(&mut self, limit: Duration, work: impl Future<Output = Result<T>>) -> Result<Result<T>> {
        self.runtime.block_on(async {
            tokio::select! {
                _ = &mut self.interrupt => bail!("interrupted"),
                done = tokio::time::timeout(limit, work) => Ok(done.context("it does not answer").flatten()),
            }
        })
    }
}

impl Process {
    async fn start(mut command: Command) -> Result<Self> {
        let mut child = command.spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().context("it has no output")?.take(4096)).read_line(&mut line).await?;
        let [_, protocol @ ("5" | "6"), network, address, ..] = line.split('|').collect::<Vec<_>>()[..] else {
            bail!("it does not speak version 5 or 6 of Terraform's plugin protocol");
        };
        let sender = match network {
            #[cfg(unix)]
            "unix" => connect(tokio::net::UnixStream::connect(address).await?).await?,
            _ => connect(tokio::net::TcpStream::connect(address).await?).await?,
        };
        Ok(Self { _child: child, sender, protocol: protocol.parse()? })
    }

    async fn call<T: Message + Default>(&self, method: &str, message: impl Message) -> Result<T> {
        // A gRPC message follows a byte that says "not compressed" and its length.
        let mut frame = vec![0];
        frame.extend(u32::try_from(message.encoded_len())?.to_be_bytes());
        message.encode(&mut frame)?;
        let request = http::Request::post(format!("http://plugin/tfplugin{}.Provider/{method}", self.protocol));
        let request = request.header("content-type", "application/grpc").header("te", "trailers").body(())?;
        let (response, mut stream) = self.sender.clone().ready().await?.send_request(request, false)?;
        stream.send_data(frame.into(), true)?;
        let (mut body, mut received) = (response.await?.into_body(), Vec::new());
        while let Some(chunk) = body.data().await.transpose()? {
            body.flow_control().release_capacity(chunk.len())?;
            received.extend_from_slice(&chunk);
        }
        Ok(T::decode(received.get(5..).with_context(|| format!("the provider gave no answer to {method}"))?)?)
    }
}

async fn connect(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) -> Result<SendRequest<Bytes>> {
    let (sender, connection) = h2::client::handshake(stream).await?;
    tokio::spawn(connection);
    Ok(sender)
}

fn read_schemas<A: wire::Item>(wire: wire::Schemas<A>) -> Result<Schemas> {
    refuse_errors(&wire.diagnostics)?;
    let read = |types: BTreeMap<String, wire::Schema<A>>| {
        types.into_iter().map(|(name, schema)| (name, Body::read(schema.block, ""))).collect()
    };
    Ok(Schemas {
        provider: Body::read(wire.provider.unwrap_or_default().block, ""),
        resources: read(wire.resources),
        data_sources: read(wire.data_sources),
        ephemerals: read(wire.ephemerals),
    })
}

fn refuse_errors(diagnostics: &[Diagnostic]) -> Result<()> {
    let errors: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(|it| it.summary.as_str()).collect();
    ensure!(errors.is_empty(), "the provider says: {}", errors.join("; "));
    Ok(())
}

fn pack(value: &Value) -> Packed {
    let mut msgpack = Vec::new();
    rmpv::encode::write_value(&mut msgpack, value).expect("a vector takes any number of bytes");
    Packed { msgpack }
}
