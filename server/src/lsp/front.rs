//! Feeds messages to tower-lsp in the order they arrive, and decides when the process ends.

use std::io;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use tokio::sync::mpsc;
use tower::Service;
use tower_lsp::ExitedError;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use super::backend::Backend;
use super::transport::{self, Incoming};

/// How long requests that are still running may take once the editor has gone.
const LAST_REPLIES: Duration = Duration::from_secs(1);

pub(super) async fn run() -> ExitCode {
    let (mut service, socket) = Backend::service();
    let (requests_to_editor, mut replies_from_editor) = socket.split();
    tokio::spawn(requests_to_editor.for_each(async |request| transport::send(&request)));
    let mut input = read_in_background();
    let mut running = FuturesUnordered::new();
    let mut shut_down = false;
    let status = loop {
        let incoming = tokio::select! {
            Some(reply) = running.next() => {
                send_reply(reply);
                continue;
            }
            incoming = input.recv() => incoming,
        };
        match incoming {
            None => break ExitCode::SUCCESS,
            Some(Incoming::Call(call)) if call.method() == "exit" => break ExitCode::from(u8::from(!shut_down)),
            // tower-lsp ignores every unknown `$/` method, which is right only for a notification.
            Some(Incoming::Call(call)) if call.method().starts_with("$/") && call.id().is_some() => {
                transport::send(&Response::from_error(
                    call.id().cloned().unwrap_or_default(),
                    Error::method_not_found(),
                ));
            }
            Some(Incoming::Call(call)) => {
                let is_shutdown = call.method() == "shutdown";
                // A handler queues its work before it first waits, so polling it here keeps edits in order.
                let mut handler = service.call(without_stray_params(call));
                match (&mut handler).now_or_never() {
                    Some(reply) => {
                        shut_down |= is_shutdown && matches!(&reply, Ok(Some(reply)) if reply.is_ok());
                        send_reply(reply);
                    }
                    None => running.push(handler),
                }
            }
            Some(Incoming::Reply(reply)) => replies_from_editor.send(reply).await.unwrap_or_default(),
            Some(Incoming::Malformed(error)) => {
                tracing::warn!("{}", error.message);
                transport::send(&Response::from_error(Id::Null, error));
            }
        }
    };
    tokio::time::timeout(LAST_REPLIES, running.for_each(async |reply| send_reply(reply))).await.unwrap_or_default();
    status
}

fn read_in_background() -> mpsc::UnboundedReceiver<Incoming> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let end = transport::read_all(io::stdin().lock(), |incoming| sender.send(incoming).unwrap_or_default());
        if let Some(error) = end.err().filter(|error| error.kind() != io::ErrorKind::UnexpectedEof) {
            tracing::error!("cannot read from the editor: {error}");
        }
    });
    receiver
}

/// Some clients send `null` or `{}` with `shutdown`, which tower-lsp refuses.
fn without_stray_params(call: Request) -> Request {
    match (call.method(), call.id()) {
        ("shutdown", Some(id)) => Request::build("shutdown").id(id.clone()).finish(),
        _ => call,
    }
}

fn send_reply(reply: Result<Option<Response>, ExitedError>) {
    if let Ok(Some(reply)) = reply {
        transport::send(&reply);
    }
}
