//! A leader with batch_append has one append held, and takes a proposal just after its release.
//! Prints whether the release alone made a Ready, and the entries of each append that then leaves.

use raft::{prelude::*, storage::MemStorage};

fn take_appends(node: &mut RawNode<MemStorage>) -> Vec<Message> {
    let mut ready = node.ready();
    node.store().wl().append(ready.entries()).unwrap();
    let mut messages = ready.take_messages();
    messages.append(&mut node.advance(ready).take_messages());
    messages.retain(|m| m.get_msg_type() == MessageType::MsgAppend);
    messages
}

fn main() {
    let config = Config { id: 1, batch_append: true, max_size_per_msg: 1 << 20, ..Default::default() };
    let storage = MemStorage::new_with_conf_state((vec![1, 2], vec![]));
    let mut node = RawNode::new(&config, storage, &slog::Logger::root(slog::Discard, slog::o!())).unwrap();
    node.raft.become_candidate();
    node.raft.become_leader();
    let follower = node.raft.mut_prs().get_mut(2).unwrap();
    follower.matched = 1;
    follower.become_replicate();

    node.propose(vec![], b"first".to_vec()).unwrap();
    let held = take_appends(&mut node).remove(0);
    raft::raw_node::conan_hold(held, 0, true);
    node.tick();
    println!("ready: {}", node.has_ready());

    node.propose(vec![], b"second".to_vec()).unwrap();
    let mut appends: Vec<Vec<u64>> =
        take_appends(&mut node).iter().map(|m| m.entries.iter().map(|e| e.index).collect()).collect();
    appends.sort();
    println!("appends: {appends:?}");
}
