//! The Rust client's driver for the conformance suite. It makes the worst host that it can: SIGPIPE
//! kills it, and it calls from inside an async runtime.

use std::{io, thread};

use conan_client::{self as conan, Op, Role, When};

const ROLES: [Role; 3] = [Role::Follower, Role::Leader, Role::Candidate];

fn main() -> io::Result<()> {
    // SAFETY: no other thread runs yet.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
        for line in io::stdin().lines() {
            println!("{}", answer(&line?));
        }
        Ok(())
    })
}

fn answer(line: &str) -> String {
    let (verb, rest) = line.split_once(' ').unwrap();
    let numbers: Vec<u64> = rest.split(' ').map(|word| word.parse::<i128>().unwrap() as u64).collect();
    let index = |at: usize| numbers[at] as usize;
    let trigger = || {
        let (when, op) = ([When::Before, When::After][index(0)], [Op::Send, Op::Receive][index(2)]);
        conan::trigger(when, ROLES[index(1)], op, index(3), numbers.get(4).copied().unwrap_or(0))
    };
    match verb {
        "hit" => conan::hit(index(0)),
        "storm" => thread::scope(|threads| {
            for _ in 0..8 {
                threads.spawn(|| (0..100).for_each(|_| conan::hit(index(0))));
            }
        }),
        "background" => {
            let point = index(0);
            thread::spawn(move || conan::hit(point));
        }
        "identify" => conan::identify(numbers[0]),
        "became" => conan::became(ROLES[index(0)], numbers[1]),
        "committed" => conan::committed(numbers[0], numbers[1], numbers[2]),
        "granted" => conan::granted(numbers[0], numbers[1]),
        "truncated" => conan::truncated(numbers[0]),
        "restored" => conan::restored(numbers[0], numbers[1] != 0),
        "trigger" => {
            let a = trigger();
            return format!("{} {} {} {}", a.drop, a.term_by, a.delay.as_nanos(), a.duplicate.as_nanos());
        }
        _ => return format!("no such verb: {verb}"),
    }
    "ok".into()
}
