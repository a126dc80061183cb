# raft-rs 0.7, the crate "raft", driven through RawNode. One Raft group in a process.
version: 1
name: raft-rs
# The types that are not listed never cross the network.
messages:
  - {name: MsgAppend, value: "MessageType::MsgAppend", duplicable: true, term: true}
  - {name: MsgAppendResponse, value: "MessageType::MsgAppendResponse", duplicable: true, term: true}
  - {name: MsgHeartbeat, value: "MessageType::MsgHeartbeat", duplicable: true, term: true}
  - {name: MsgHeartbeatResponse, value: "MessageType::MsgHeartbeatResponse", duplicable: true, term: true}
  - {name: MsgRequestVote, value: "MessageType::MsgRequestVote", duplicable: true, term: true}
  - {name: MsgRequestVoteResponse, value: "MessageType::MsgRequestVoteResponse", duplicable: true, term: true}
  - {name: MsgRequestPreVote, value: "MessageType::MsgRequestPreVote", duplicable: true, term: true}
  - {name: MsgRequestPreVoteResponse, value: "MessageType::MsgRequestPreVoteResponse", duplicable: true, term: true}
  - {name: MsgTimeoutNow, value: "MessageType::MsgTimeoutNow", duplicable: true, term: true}
  # A snapshot may come with a file, which the application uses once.
  - {name: MsgSnapshot, value: "MessageType::MsgSnapshot", term: true}
  # A leader appends each proposal that it gets, and takes each read's context to be unique.
  - {name: MsgPropose, value: "MessageType::MsgPropose"}
  - {name: MsgReadIndex, value: "MessageType::MsgReadIndex"}
  - {name: MsgReadIndexResp, value: "MessageType::MsgReadIndexResp", term: true}
  - {name: MsgTransferLeader, value: "MessageType::MsgTransferLeader", term: true}

send:
  # A held message leaves with a later Ready, which keeps a reply behind the write that it acknowledges.
  - file: src/raft.rs
    function: RaftCore.send
    statement: msgs.push(m)
    when: before
    type: m.get_msg_type()
    only: m.to != self.id
    leader: self.state == StateRole::Leader
    candidate: matches!(self.state, StateRole::Candidate | StateRole::PreCandidate)
    peer: m.to
    term: m.term = m.term.wrapping_add({{by}} as u64);
    later: crate::raw_node::conan_hold(m.clone(), {{nanos}} as u64, true);
    lost: crate::raw_node::conan_lost(&m);
    drop: return;
  - file: src/raw_node.rs
    function: conan_sent
    when: after
    type: _kind
    leader: _role == StateRole::Leader
    candidate: matches!(_role, StateRole::Candidate | StateRole::PreCandidate)
    peer: _to
receive:
  - file: src/raw_node.rs
    function: RawNode.step
    type: m.get_msg_type()
    only: m.from != self.raft.id
    leader: self.raft.state == StateRole::Leader
    candidate: matches!(self.raft.state, StateRole::Candidate | StateRole::PreCandidate)
    peer: m.from
    term: m.term = m.term.wrapping_add({{by}} as u64);
    later: conan_hold(m.clone(), {{nanos}} as u64, false);
    drop: return Ok(());

became:
  - {file: src/raft.rs, function: Raft.become_follower, leader: "false", candidate: "false", term: self.term}
  - {file: src/raft.rs, function: Raft.become_pre_candidate, leader: "false", candidate: "true", term: self.term}
  - {file: src/raft.rs, function: Raft.become_candidate, leader: "false", candidate: "true", term: self.term}
  - {file: src/raft.rs, function: Raft.become_leader, leader: "true", candidate: "false", term: self.term}
identity:
  - {file: src/raw_node.rs, function: RawNode.new, statement: rn.prev_ss = rn.raft.soft_state(), id: rn.raft.id}

hooks:
  - {file: src/raw_node.rs, function: RawNode.tick, before: conan_release(&mut self.raft);}
  - {file: src/raw_node.rs, function: RawNode.has_ready, before: "if conan_has_released() { return true; }"}
  - {file: src/raw_node.rs, function: RawNode.ready, before: conan_queue_released(&mut self.raft);}
  - file: src/raw_node.rs
    function: RawNode.gen_light_ready
    statement: raft.reduce_uncommitted_size(&rd.committed_entries)
    before: conan_hand_over(raft, &rd.committed_entries);
  - {file: src/raw_node.rs, function: RawNode.commit_ready, before: conan_advance();}

helpers:
  - file: src/raw_node.rs
    code: |
      // A held message lives in this process, so a kill loses it.
      struct ConanHeld { until: std::time::Instant, message: Message, outgoing: bool }
      static CONAN_HELD: std::sync::Mutex<Vec<ConanHeld>> = std::sync::Mutex::new(Vec::new());
      // Outgoing messages whose time has come. They stay out of the library's queue until it is handed over:
      // with batch_append, the library adds newer entries and a newer commit index to an append that it finds there.
      static CONAN_RELEASED: std::sync::Mutex<Vec<Message>> = std::sync::Mutex::new(Vec::new());
      // The messages that the application has been given to send.
      static CONAN_HANDED: std::sync::Mutex<Vec<(MessageType, u64, StateRole)>> = std::sync::Mutex::new(Vec::new());

      pub(crate) fn conan_hold(message: Message, nanos: u64, outgoing: bool) {
          let until = std::time::Instant::now() + std::time::Duration::from_nanos(nanos);
          CONAN_HELD.lock().unwrap().push(ConanHeld { until, message, outgoing });
      }

      // A transport would say that a snapshot failed, and until it does the leader sends that peer nothing.
      pub(crate) fn conan_lost(message: &Message) {
          if message.get_msg_type() == MessageType::MsgSnapshot {
              let mut failed = Message { from: message.to, reject: true, ..Default::default() };
              failed.set_msg_type(MessageType::MsgSnapStatus);
              conan_hold(failed, 0, false);
          }
      }

      fn conan_release<T: Storage>(raft: &mut Raft<T>) {
          let all = mem::take(&mut *CONAN_HELD.lock().unwrap());
          for held in all {
              if std::time::Instant::now() < held.until {
                  CONAN_HELD.lock().unwrap().push(held);
              } else if held.outgoing {
                  CONAN_RELEASED.lock().unwrap().push(held.message);
              } else if raft.prs().get(held.message.from).is_some() || !is_response_msg(held.message.get_msg_type()) {
                  let _ = raft.step(held.message);
              }
          }
      }

      fn conan_has_released() -> bool { !CONAN_RELEASED.lock().unwrap().is_empty() }

      fn conan_queue_released<T: Storage>(raft: &mut Raft<T>) { raft.msgs.append(&mut CONAN_RELEASED.lock().unwrap()); }

      // The library hands out a committed entry only once this node has saved it.
      fn conan_hand_over<T: Storage>(raft: &Raft<T>, committed: &[Entry]) {
          use std::hash::Hasher;
          for entry in committed {
              let mut checksum = std::collections::hash_map::DefaultHasher::new();
              checksum.write(entry.get_data());
              ::conan_client::committed(entry.index, entry.term, checksum.finish());
          }
          CONAN_HANDED.lock().unwrap().extend(raft.msgs.iter().map(|m| (m.get_msg_type(), m.to, raft.state)));
      }

      // The application has dealt with a Ready, so its messages have gone.
      fn conan_advance() {
          let handed = mem::take(&mut *CONAN_HANDED.lock().unwrap());
          for (kind, to, role) in handed {
              conan_sent(kind, to, role);
          }
      }

      fn conan_sent(_kind: MessageType, _to: u64, _role: StateRole) {}
