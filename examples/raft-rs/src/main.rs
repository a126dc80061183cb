//! A replicated key-value node on raft-rs. The library brings the algorithm alone, so the log, the
//! transport and the state machine are here. Nothing in this program knows of Conan.

mod http;
mod node;
mod storage;
mod store;
mod transport;

use std::error::Error;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process;
use std::sync::mpsc;
use std::time::Duration;

use slog::Drain;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Prints each record's level and text.
struct Stderr;

impl Drain for Stderr {
    type Ok = ();
    type Err = slog::Never;

    fn log(&self, record: &slog::Record, _: &slog::OwnedKVList) -> Result<(), slog::Never> {
        eprintln!("{} {}", record.level(), record.msg());
        Ok(())
    }
}

fn main() {
    if let Err(error) = run() {
        eprintln!("kv: {error}");
        process::exit(1);
    }
}

fn run() -> Fallible<()> {
    let mut flags = pico_args::Arguments::from_env();
    let id: u64 = flags.value_from_str("--id")?;
    let dir: PathBuf = flags.value_from_str("--dir")?;
    let raft_address: SocketAddr = flags.value_from_str("--raft")?;
    let http_address: SocketAddr = flags.value_from_str("--http")?;
    // The members' ids are their places in this list, from 1.
    let members: Vec<SocketAddr> =
        flags.value_from_fn("--members", |list| list.split(',').map(str::parse).collect())?;
    let election = Duration::from_millis(flags.opt_value_from_str("--election-ms")?.unwrap_or(1000));
    let snapshot_every = flags.opt_value_from_str("--snapshot-every")?.unwrap_or(10_000);
    let config = raft::Config {
        id,
        election_tick: 10,
        heartbeat_tick: 1,
        max_size_per_msg: flags.opt_value_from_str("--max-append-bytes")?.unwrap_or(1 << 20),
        pre_vote: flags.opt_value_from_str("--pre-vote")?.unwrap_or(true),
        check_quorum: true,
        ..Default::default()
    };
    if let Some(unknown) = flags.finish().first() {
        return Err(format!("unknown argument {unknown:?}").into());
    }

    let (inputs, inbox) = mpsc::channel();
    transport::listen(TcpListener::bind(raft_address)?, inputs.clone());
    http::listen(TcpListener::bind(http_address)?, inputs)?;
    let logger = slog::Logger::root(Stderr.filter_level(slog::Level::Info).ignore_res(), slog::o!());
    let storage = storage::Log::open(&dir, members.len() as u64)?;
    let peers = transport::Peers::new(&members, election);
    node::Node::new(config, storage, peers, snapshot_every, &logger)?.run(&inbox, election / 10)
}
