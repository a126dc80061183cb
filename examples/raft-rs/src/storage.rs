//! The Raft log, in memory and in one file. The file is a series of batches, each the work of one Ready,
//! so that a kill loses a whole batch or none of it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use protobuf::{CodedInputStream, Message as _};
use raft::eraftpb::{ConfState, Entry, HardState, Snapshot};
use raft::{GetEntriesContext, RaftState, StorageError};

use crate::Fallible;

pub struct Log {
    path: PathBuf,
    file: File,
    hard_state: HardState,
    /// The entries follow it directly.
    pub snapshot: Snapshot,
    entries: Vec<Entry>,
}

struct Batch {
    hard_state: HardState,
    snapshot: Snapshot,
    entries: Vec<Entry>,
}

impl Batch {
    fn read(input: &mut CodedInputStream) -> protobuf::ProtobufResult<Self> {
        // The library would take a batch that is cut off between two fields, so read it whole first.
        let bytes = input.read_bytes()?;
        let mut input = CodedInputStream::from_bytes(&bytes);
        let mut batch = Self { hard_state: input.read_message()?, snapshot: input.read_message()?, entries: vec![] };
        while !input.eof()? {
            batch.entries.push(input.read_message()?);
        }
        Ok(batch)
    }
}

fn write_batch(file: &mut File, hard_state: &HardState, snapshot: &Snapshot, entries: &[Entry]) -> Fallible<()> {
    let mut batch = hard_state.write_length_delimited_to_bytes()?;
    snapshot.write_length_delimited_to_writer(&mut batch)?;
    for entry in entries {
        entry.write_length_delimited_to_writer(&mut batch)?;
    }
    let mut framed = vec![];
    let mut output = protobuf::CodedOutputStream::vec(&mut framed);
    output.write_bytes_no_tag(&batch)?;
    output.flush()?;
    drop(output);
    file.write_all(&framed)?;
    Ok(file.sync_data()?)
}

impl Log {
    pub fn open(dir: &Path, members: u64) -> Fallible<Self> {
        let path = dir.join("raft.log");
        let file = File::options().create(true).append(true).open(&path)?;
        let saved = fs::read(&path)?;
        let mut log = Self { path, file, hard_state: HardState::new(), snapshot: Snapshot::new(), entries: vec![] };
        log.snapshot.mut_metadata().set_conf_state(ConfState::from((1..=members, [])));
        let mut input = CodedInputStream::from_bytes(&saved);
        while let Ok(batch) = Batch::read(&mut input) {
            log.remember(batch);
        }
        log.rewrite()?; // drops a torn last batch
        Ok(log)
    }

    /// Saves what a Ready holds. An empty snapshot is none.
    pub fn save(&mut self, hard_state: Option<&HardState>, snapshot: &Snapshot, entries: &[Entry]) -> Fallible<()> {
        if hard_state.is_some() || !snapshot.is_empty() || !entries.is_empty() {
            let hard_state = hard_state.unwrap_or(&self.hard_state).clone();
            write_batch(&mut self.file, &hard_state, snapshot, entries)?;
            self.remember(Batch { hard_state, snapshot: snapshot.clone(), entries: entries.to_vec() });
        }
        Ok(())
    }

    pub fn save_commit(&mut self, commit: u64) -> Fallible<()> {
        self.save(Some(&HardState { commit, ..self.hard_state.clone() }), &Snapshot::new(), &[])
    }

    /// Replaces the entries up to `index` with the state that they led to.
    pub fn compact(&mut self, index: u64, data: Vec<u8>) -> Fallible<()> {
        let term = raft::Storage::term(self, index)?;
        self.entries.drain(..=self.offset(index));
        self.snapshot.data = data.into();
        (self.snapshot.mut_metadata().index, self.snapshot.mut_metadata().term) = (index, term);
        self.rewrite()
    }

    fn remember(&mut self, batch: Batch) {
        self.hard_state = batch.hard_state;
        if !batch.snapshot.is_empty() {
            self.snapshot = batch.snapshot;
            self.entries.clear();
        }
        if let Some(first) = batch.entries.first() {
            self.entries.truncate(self.offset(first.index));
        }
        self.entries.extend(batch.entries);
    }

    fn rewrite(&mut self) -> Fallible<()> {
        let fresh = self.path.with_extension("new");
        self.file = File::create(&fresh)?;
        write_batch(&mut self.file, &self.hard_state, &self.snapshot, &self.entries)?;
        Ok(fs::rename(fresh, &self.path)?)
    }

    pub fn compacted(&self) -> u64 {
        self.snapshot.get_metadata().index
    }

    fn offset(&self, index: u64) -> usize {
        (index - self.compacted() - 1) as usize
    }
}

impl raft::Storage for Log {
    fn initial_state(&self) -> raft::Result<RaftState> {
        Ok(RaftState::new(self.hard_state.clone(), self.snapshot.get_metadata().get_conf_state().clone()))
    }

    fn entries(
        &self,
        low: u64,
        high: u64,
        max: impl Into<Option<u64>>,
        _: GetEntriesContext,
    ) -> raft::Result<Vec<Entry>> {
        if low <= self.compacted() {
            return Err(StorageError::Compacted.into());
        }
        let mut entries = self.entries[self.offset(low)..self.offset(high)].to_vec();
        raft::util::limit_size(&mut entries, max.into());
        Ok(entries)
    }

    fn term(&self, index: u64) -> raft::Result<u64> {
        match index.checked_sub(self.compacted()) {
            None => Err(StorageError::Compacted.into()),
            Some(0) => Ok(self.snapshot.get_metadata().term),
            Some(_) => Ok(self.entries.get(self.offset(index)).ok_or(StorageError::Unavailable)?.term),
        }
    }

    fn first_index(&self) -> raft::Result<u64> {
        Ok(self.compacted() + 1)
    }

    fn last_index(&self) -> raft::Result<u64> {
        Ok(self.compacted() + self.entries.len() as u64)
    }

    fn snapshot(&self, at_least: u64, _to: u64) -> raft::Result<Snapshot> {
        if self.compacted() < at_least {
            return Err(StorageError::SnapshotTemporarilyUnavailable.into());
        }
        Ok(self.snapshot.clone())
    }
}
