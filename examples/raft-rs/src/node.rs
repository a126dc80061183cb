//! The loop that owns the Raft state machine. Writes go through the log, and reads through ReadIndex.

use std::collections::HashMap;
use std::mem;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, UNIX_EPOCH};

use raft::eraftpb::{Entry, Message, MessageType};
use raft::{RawNode, SnapshotStatus, INVALID_ID};
use serde_json::{json, Value};
use tokio::sync::oneshot;

use crate::storage::Log;
use crate::store::Store;
use crate::transport::Peers;
use crate::Fallible;

/// An error means that the request surely had no effect.
type Answer = oneshot::Sender<raft::Result<Value>>;

fn reply(answer: Answer, result: raft::Result<Value>) {
    _ = answer.send(result); // fails only if the client has gone
}

pub enum Input {
    Peer(Box<Message>),
    Client(Value, Answer),
}

struct Waiting {
    command: Value,
    answer: Answer,
    /// For a read, once the leader has confirmed it: the index that must be applied first.
    read_index: Option<u64>,
}

pub struct Node {
    raft: RawNode<Log>,
    store: Store,
    peers: Peers,
    snapshot_every: u64,
    /// By the request's context, which is unique across nodes and restarts.
    waiting: HashMap<Vec<u8>, Waiting>,
    next_request: u128,
}

impl Node {
    pub fn new(
        config: raft::Config,
        log: Log,
        peers: Peers,
        snapshot_every: u64,
        logger: &slog::Logger,
    ) -> Fallible<Self> {
        let store = Store::restore(&log.snapshot)?;
        let raft = RawNode::new(&raft::Config { applied: store.applied, ..config }, log, logger)?;
        let next_request = UNIX_EPOCH.elapsed()?.as_nanos();
        Ok(Self { raft, store, peers, snapshot_every, waiting: HashMap::new(), next_request })
    }

    pub fn run(&mut self, inbox: &Receiver<Input>, tick: Duration) -> Fallible<()> {
        let mut next_tick = Instant::now() + tick;
        loop {
            let first = inbox.recv_timeout(next_tick.saturating_duration_since(Instant::now()));
            for input in first.into_iter().chain(inbox.try_iter()).take(64) {
                match input {
                    Input::Peer(message) => _ = self.raft.step(*message), // refusing one is like losing it
                    Input::Client(command, answer) => self.begin(command, answer),
                }
            }
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + tick;
                self.raft.tick();
                self.waiting.retain(|_, waiting| !waiting.answer.is_closed());
            }
            while self.raft.has_ready() {
                self.handle_ready()?;
            }
        }
    }

    fn begin(&mut self, command: Value, answer: Answer) {
        let raft = &self.raft.raft;
        self.next_request += 1;
        let context = format!("{}-{}", raft.id, self.next_request).into_bytes();
        let begun = match command["op"].as_str() {
            Some("status") => {
                return reply(answer, Ok(json!({"role": format!("{:?}", raft.state), "term": raft.term})))
            }
            Some("dump") => return reply(answer, Ok(json!({"data": self.store.data, "index": self.store.applied}))),
            _ if raft.leader_id == INVALID_ID => Err(raft::Error::ProposalDropped),
            Some("get") => {
                self.raft.read_index(context.clone());
                Ok(())
            }
            _ => self.raft.propose(context.clone(), command.to_string().into_bytes()),
        };
        match begun {
            Ok(()) => _ = self.waiting.insert(context, Waiting { command, answer, read_index: None }),
            Err(refusal) => reply(answer, Err(refusal)),
        }
    }

    fn handle_ready(&mut self) -> Fallible<()> {
        let mut ready = self.raft.ready();
        // The library allows no call to it between ready and advance.
        let mut snapshots = self.send(ready.take_messages());
        self.raft.mut_store().save(ready.hs(), ready.snapshot(), ready.entries())?;
        snapshots.extend(self.send(ready.take_persisted_messages()));
        if !ready.snapshot().is_empty() {
            self.store = Store::restore(ready.snapshot())?;
        }
        self.apply(ready.take_committed_entries())?;
        for read in ready.take_read_states() {
            self.waiting.entry(read.request_ctx).and_modify(|waiting| waiting.read_index = Some(read.index));
        }

        let mut rest = self.raft.advance(ready);
        if let Some(commit) = rest.commit_index() {
            self.raft.mut_store().save_commit(commit)?;
        }
        snapshots.extend(self.send(rest.take_messages()));
        self.apply(rest.take_committed_entries())?;
        self.raft.advance_apply();
        for (peer, status) in snapshots {
            self.raft.report_snapshot(peer, status);
        }

        let applied = self.store.applied;
        for (context, waiting) in mem::take(&mut self.waiting) {
            if waiting.read_index.is_some_and(|index| index <= applied) {
                reply(waiting.answer, Ok(self.store.execute(&waiting.command)));
            } else {
                self.waiting.insert(context, waiting);
            }
        }
        if applied >= self.raft.store().compacted() + self.snapshot_every {
            self.raft.mut_store().compact(applied, serde_json::to_vec(&self.store.data)?)?;
        }
        Ok(())
    }

    /// Returns what became of the snapshots among the messages. If one is lost after all, the leader's next
    /// probe finds that out.
    fn send(&self, messages: Vec<Message>) -> Vec<(u64, SnapshotStatus)> {
        let send = |message: Message| {
            let (peer, is_snapshot) = (message.to, message.get_msg_type() == MessageType::MsgSnapshot);
            let status = if self.peers.send(message) { SnapshotStatus::Finish } else { SnapshotStatus::Failure };
            is_snapshot.then_some((peer, status))
        };
        messages.into_iter().filter_map(send).collect()
    }

    fn apply(&mut self, entries: Vec<Entry>) -> Fallible<()> {
        for entry in entries {
            self.store.applied = entry.index;
            if entry.data.is_empty() {
                continue; // a new leader's first entry
            }
            let result = self.store.execute(&serde_json::from_slice(&entry.data)?);
            if let Some(waiting) = self.waiting.remove(entry.get_context()) {
                reply(waiting.answer, Ok(result));
            }
        }
        Ok(())
    }
}
