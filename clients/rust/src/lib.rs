//! The Conan Client for Rust: the calls that an instrumented node makes. They are safe from any thread,
//! inside an async runtime too, never panic, and do nothing when Conan is absent or dead.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod mapped;
mod rpc;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, thread};

use mapped::{Mapping, MESSAGE_TYPES};
use rpc::Connection;

/// Whether a trigger point comes before or after its message is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum When {
    Before,
    After,
}

/// A node's role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Follower,
    Leader,
    Candidate,
}

/// Which way a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Op {
    Send,
    Receive,
}

/// What the caller must do with a message. The default lets it pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Action {
    /// Lose the message.
    pub drop: bool,
    /// Add this to its term, wrapping.
    pub term_by: i64,
    /// Hold it this long, and let later ones pass.
    pub delay: Duration,
    /// Unless zero, deliver it again this long after the first time.
    pub duplicate: Duration,
}

#[derive(Clone, Copy)]
enum Event {
    Point,
    Role,
    Commit,
    Identity,
    Vote,
    Truncation,
    Restore,
}

struct Client {
    server: Connection,
    /// Without it, gRPC carries everything.
    shared: Option<Mapping>,
}

fn client() -> Option<&'static Client> {
    static CLIENT: OnceLock<Option<Client>> = OnceLock::new();
    let attach = || {
        let address = env::var("CONAN_ADDRESS").ok().filter(|a| !a.is_empty())?;
        let node = env::var("CONAN_NODE").ok()?.parse().ok()?;
        Some(Client {
            server: Connection::new(address, node),
            shared: env::var_os("CONAN_MAP").and_then(|path| Mapping::open(path.as_ref())),
        })
    };
    CLIENT.get_or_init(attach).as_ref()
}

fn duration(nanoseconds: u64) -> Duration {
    Duration::from_nanos((nanoseconds as i64).max(0) as u64)
}

/// Counts a state change point. It blocks while a stall lasts.
pub fn hit(point: usize) {
    let Some(Client { server, shared }) = client() else {
        return;
    };
    if shared.as_ref().is_none_or(|shared| shared.hit(point)) {
        let counted = shared.is_some().into();
        let reply = server.call("Report", &[Event::Point as u64, point as u64, 0, 0, counted]);
        thread::sleep(duration(reply[1]));
    }
}

/// Marks a trigger point, and returns what to do with the message. It blocks while a stall lasts.
/// `message` is the type's place in the hook rule's list. `peer` is the other node's id, as that node
/// gave it to [`identify`], or 0.
pub fn trigger(when: When, role: Role, op: Op, message: usize, peer: u64) -> Action {
    let Some(Client { server, shared }) = client().filter(|_| message < MESSAGE_TYPES) else {
        return Action::default();
    };
    let site = (when as usize * 3 + role as usize) * 2 + op as usize;
    if !shared.as_ref().is_none_or(|shared| shared.pass(site, message)) {
        return Action::default();
    }
    let counted = shared.is_some().into();
    let reply = server.call("Trigger", &[when as u64, role as u64, op as u64, message as u64, counted, peer]);
    thread::sleep(duration(reply[1]));
    Action { drop: reply[2] != 0, term_by: reply[3] as i64, delay: duration(reply[4]), duplicate: duration(reply[5]) }
}

/// Reports the consensus library's own id for this node. Repeating it costs nothing.
pub fn identify(id: u64) {
    static KNOWN: AtomicU64 = AtomicU64::new(0);
    if KNOWN.swap(id, Ordering::Relaxed) != id {
        report(Event::Identity, id, 0, 0);
    }
}

/// Reports the node's new role.
pub fn became(role: Role, term: u64) {
    report(Event::Role, role as u64, term, 0);
}

/// Reports a log entry that is committed and saved.
pub fn committed(index: u64, term: u64, checksum: u64) {
    report(Event::Commit, index, term, checksum);
}

/// Reports that another node has given this one its vote. A pre-vote is none.
pub fn granted(voter: u64, term: u64) {
    report(Event::Vote, voter, term, 0);
}

/// Reports that the log has become shorter, and now ends at that index.
pub fn truncated(last: u64) {
    report(Event::Truncation, last, 0, 0);
}

/// Reports, before the node handles any message, the term that it starts in and whether it has voted in it.
pub fn restored(term: u64, voted: bool) {
    report(Event::Restore, u64::from(voted), term, 0);
}

fn report(event: Event, subject: u64, term: u64, checksum: u64) {
    match client() {
        Some(Client { shared: Some(shared), .. }) => shared.log(event as u64, subject, term, checksum),
        Some(Client { server, .. }) => _ = server.call("Report", &[event as u64, subject, term, checksum]),
        None => {}
    }
}
