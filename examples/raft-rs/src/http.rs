//! The clients' API. Any node takes any request, and Raft passes it to the leader.
//!
//! ```text
//! GET  /get?key=K
//! POST /put?key=K&value=V
//! POST /delete?key=K
//! POST /cas?key=K&expect=OLD&value=NEW
//! GET  /status   this node's role and term
//! GET  /dump     this node's own copy of the data
//! ```

use std::sync::mpsc::Sender;
use std::time::Duration;
use std::{io, thread};

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::node::Input;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

pub fn listen(listener: std::net::TcpListener, inputs: Sender<Input>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let serve = async move {
        loop {
            if let Ok((connection, _)) = listener.accept().await {
                let inputs = inputs.clone();
                let service = service_fn(move |request| respond(request, inputs.clone()));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(connection), service));
            }
        }
    };
    thread::spawn(move || runtime.block_on(serve));
    Ok(())
}

async fn respond(request: Request<Incoming>, inputs: Sender<Input>) -> hyper::http::Result<Response<String>> {
    let reply = |status, body: &str| Response::builder().status(status).body(body.to_owned());
    let op = match (request.method().as_str(), request.uri().path()) {
        ("GET", op @ ("/get" | "/status" | "/dump")) | ("POST", op @ ("/put" | "/delete" | "/cas")) => &op[1..],
        _ => return reply(StatusCode::NOT_FOUND, "no such request"),
    };
    let mut command: Value = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()).collect();
    command["op"] = op.into();
    let (answer, answered) = oneshot::channel();
    _ = inputs.send(Input::Client(command, answer));
    // A client must be able to tell the last two apart: only after a 503 is it safe to try again.
    match tokio::time::timeout(REQUEST_TIMEOUT, answered).await {
        Ok(Ok(Ok(body))) => reply(StatusCode::OK, &body.to_string()),
        Ok(Ok(Err(refusal))) => reply(StatusCode::SERVICE_UNAVAILABLE, &refusal.to_string()),
        _ => reply(StatusCode::BAD_GATEWAY, "the outcome is not known"),
    }
}
