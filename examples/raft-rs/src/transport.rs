//! Raft messages over TCP: a length, then the message. Raft repeats what matters, so any may be lost.

use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use protobuf::Message as _;
use raft::eraftpb::Message;

use crate::node::Input;
use crate::Fallible;

pub fn listen(listener: TcpListener, inputs: Sender<Input>) {
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let inputs = inputs.clone();
            thread::spawn(move || _ = receive(BufReader::new(connection), &inputs));
        }
    });
}

fn receive(mut connection: impl Read, inputs: &Sender<Input>) -> Fallible<()> {
    loop {
        let mut length = [0; 4];
        connection.read_exact(&mut length)?;
        let mut bytes = vec![0; u32::from_be_bytes(length) as usize];
        connection.read_exact(&mut bytes)?;
        inputs.send(Input::Peer(Box::new(Message::parse_from_bytes(&bytes)?)))?;
    }
}

/// A queue and a thread for each member, so that a slow one holds up no other.
pub struct Peers(Vec<SyncSender<Message>>);

impl Peers {
    pub fn new(members: &[SocketAddr], patience: Duration) -> Self {
        let start = |&address: &SocketAddr| {
            let (queue, queued) = mpsc::sync_channel(256);
            thread::spawn(move || {
                let mut connection = None;
                for message in &queued {
                    connection = write(connection, address, patience, &message).ok();
                    if connection.is_none() {
                        queued.try_iter().for_each(drop); // each would wait as long again
                    }
                }
            });
            queue
        };
        Self(members.iter().map(start).collect())
    }

    /// Returns whether there was room for the message.
    pub fn send(&self, message: Message) -> bool {
        self.0[message.to as usize - 1].try_send(message).is_ok()
    }
}

fn write(open: Option<TcpStream>, to: SocketAddr, patience: Duration, message: &Message) -> io::Result<TcpStream> {
    let mut connection = match open {
        Some(connection) => connection,
        None => {
            let connection = TcpStream::connect_timeout(&to, patience)?;
            connection.set_nodelay(true)?;
            connection.set_write_timeout(Some(patience))?;
            connection
        }
    };
    let mut frame = message.compute_size().to_be_bytes().to_vec();
    message.write_to_writer(&mut frame)?;
    connection.write_all(&frame)?;
    Ok(connection)
}
