//! The state machine: a map of strings, changed by commands that are JSON objects.

use std::collections::BTreeMap;

use serde_json::{json, Value};

#[derive(Default)]
pub struct Store {
    pub data: BTreeMap<String, String>,
    pub applied: u64,
}

impl Store {
    pub fn restore(snapshot: &raft::eraftpb::Snapshot) -> serde_json::Result<Self> {
        let data = if snapshot.data.is_empty() { BTreeMap::new() } else { serde_json::from_slice(&snapshot.data)? };
        Ok(Self { data, applied: snapshot.get_metadata().index })
    }

    /// Runs a command, and returns the client's answer. A missing key holds the empty string.
    pub fn execute(&mut self, command: &Value) -> Value {
        let text = |name: &str| command[name].as_str().unwrap_or_default().to_owned();
        let held = self.data.get(&text("key")).cloned().unwrap_or_default();
        match text("op").as_str() {
            "get" => return json!({ "value": held }),
            "cas" if held != text("expect") => return json!({ "swapped": false }),
            "delete" => self.data.remove(&text("key")),
            _ => self.data.insert(text("key"), text("value")),
        };
        json!({ "swapped": true })
    }
}
