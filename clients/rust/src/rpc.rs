//! Unary gRPC calls over h2. They run on a thread of our own, because the caller may be inside an async
//! runtime, where starting another would panic.

use std::error::Error;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{mpsc, OnceLock};
use std::time::Duration;
use std::{process, ptr, thread};

use bytes::Bytes;
use h2::client::SendRequest;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, UnixStream};
use tokio::runtime::{Builder, Handle};

/// Long enough for a node to be paused in the middle of a call.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

/// A compression flag and a length.
const FRAME_HEADER: usize = 5;

/// A reply of conan.proto, whose fields are all varints, by field number.
pub type Reply = [u64; 6];

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub struct Connection {
    address: String,
    node: u32,
    worker: OnceLock<Option<Worker>>,
    dead: AtomicBool,
}

struct Worker {
    process: u32,
    runtime: Handle,
    requests: SendRequest<Bytes>,
}

impl Connection {
    /// The first call connects.
    pub fn new(address: String, node: u32) -> Self {
        Self { address, node, worker: OnceLock::new(), dead: AtomicBool::new(false) }
    }

    /// Sends the node's number as field 1 and the rest from field 2 on. The reply is all zero if the call failed.
    #[cold]
    pub fn call(&self, method: &'static str, fields: &[u64]) -> Reply {
        if self.dead.load(Ordering::Relaxed) {
            return Reply::default();
        }
        self.try_call(method, fields).unwrap_or_else(|| {
            self.dead.store(true, Ordering::Relaxed);
            Reply::default()
        })
    }

    fn try_call(&self, method: &'static str, fields: &[u64]) -> Option<Reply> {
        let worker = self.worker.get_or_init(|| start(self.address.clone())).as_ref()?;
        // A fork leaves the thread behind, and nothing would answer.
        if worker.process != process::id() {
            return None;
        }
        let call = exchange(worker.requests.clone(), method, encode(self.node, fields));
        let (answer, answered) = mpsc::channel();
        worker.runtime.spawn(async move { answer.send(call.await) });
        answered.recv_timeout(CALL_TIMEOUT).ok()?.ok()
    }
}

fn start(address: String) -> Option<Worker> {
    let (ready, started) = mpsc::channel();
    let run = move || -> Fallible<()> {
        block_signals();
        Builder::new_current_thread().enable_io().build()?.block_on(async {
            if let Some(path) = address.strip_prefix("unix:") {
                return serve(UnixStream::connect(path).await?, ready).await;
            }
            let socket = TcpStream::connect(&address).await?;
            socket.set_nodelay(true)?;
            serve(socket, ready).await
        })
    };
    thread::Builder::new().name("conan".into()).spawn(run).ok()?;
    started.recv_timeout(CALL_TIMEOUT).ok()
}

/// Keeps the host's signals off this thread, and this thread's SIGPIPE from the host.
fn block_signals() {
    let mut all = MaybeUninit::uninit();
    // SAFETY: sigfillset initialises the set before pthread_sigmask reads it.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), ptr::null_mut());
    }
}

/// Runs until the connection ends. The runtime then ends too, which fails every call still waiting.
async fn serve(socket: impl AsyncRead + AsyncWrite + Unpin, ready: mpsc::Sender<Worker>) -> Fallible<()> {
    let (requests, connection) = h2::client::handshake(socket).await?;
    _ = ready.send(Worker { process: process::id(), runtime: Handle::current(), requests });
    Ok(connection.await?)
}

async fn exchange(requests: SendRequest<Bytes>, method: &str, frame: Bytes) -> Fallible<Reply> {
    let request = http::Request::post(format!("http://conan/conan.v1.Conan/{method}"))
        .header("content-type", "application/grpc")
        .header("te", "trailers")
        .body(())?;
    let (response, mut sending) = requests.ready().await?.send_request(request, false)?;
    sending.send_data(frame, true)?;
    let mut receiving = response.await?.into_body();
    let mut body = Vec::new();
    while let Some(chunk) = receiving.data().await.transpose()? {
        receiving.flow_control().release_capacity(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    let ok = receiving.trailers().await?.is_some_and(|trailers| trailers.get("grpc-status").is_some_and(|s| s == "0"));
    Ok(body.get(FRAME_HEADER..).filter(|_| ok).map(decode).unwrap_or_default())
}

fn encode(node: u32, fields: &[u64]) -> Bytes {
    let mut frame = vec![0; FRAME_HEADER];
    for (number, mut value) in (1u8..).zip([node.into()].into_iter().chain(fields.iter().copied())) {
        frame.push(number << 3);
        while value >= 0x80 {
            frame.push(value as u8 | 0x80);
            value >>= 7;
        }
        frame.push(value as u8);
    }
    frame[FRAME_HEADER - 1] = (frame.len() - FRAME_HEADER) as u8;
    frame.into()
}

fn decode(message: &[u8]) -> Reply {
    let mut varints = message
        .split_inclusive(|byte| *byte < 0x80)
        .map(|bytes| bytes.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)));
    let mut reply = Reply::default();
    while let (Some(tag), Some(value)) = (varints.next().filter(|tag| tag & 7 == 0), varints.next()) {
        if let Some(field) = reply.get_mut((tag >> 3) as usize) {
            *field = value;
        }
    }
    reply
}
