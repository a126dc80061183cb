//! The mapped file, in 64-bit words. docs/protocol.md has the layout.

use std::fs::OpenOptions;
use std::path::Path;
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::UNIX_EPOCH;

use memmap2::MmapRaw;

const MAGIC: u64 = 0x0031_764e_414e_4f43; // "CONANv1"
const SITES: usize = 12;
pub const MESSAGE_TYPES: usize = 64;
const EVENT_WORDS: usize = 5;

const POINT_COUNT_AT: usize = 1;
const CAPACITY_AT: usize = 2;
const HEAD_AT: usize = 3;
const ARMED_POINT_AT: usize = 4;
const ARMED_AT: usize = 16;
const TRAFFIC_AT: usize = 32;
const POINTS_AT: usize = TRAFFIC_AT + SITES * MESSAGE_TYPES;

pub struct Mapping {
    header: &'static [AtomicU64],
    points: &'static [AtomicU64],
    events: &'static [AtomicU64],
}

impl Mapping {
    /// Returns `None` unless `path` is a mapped file of this version.
    pub fn open(path: &Path) -> Option<Self> {
        let file = OpenOptions::new().read(true).write(true).open(path).ok()?;
        let memory = Box::leak(Box::new(MmapRaw::map_raw(&file).ok()?));
        // SAFETY: the memory starts on a page and is never unmapped, and it is used only through atomics.
        let words: &[AtomicU64] = unsafe { slice::from_raw_parts(memory.as_mut_ptr().cast(), memory.len() / 8) };
        let (header, rest) = words.split_at_checked(POINTS_AT)?;
        let (points, events) = rest.split_at_checked(header[POINT_COUNT_AT].load(SeqCst).try_into().ok()?)?;
        let event_words = header[CAPACITY_AT].load(SeqCst).checked_mul(EVENT_WORDS as u64)?;
        (header[0].load(SeqCst) == MAGIC && events.len() as u64 == event_words).then_some(Self {
            header,
            points,
            events,
        })
    }

    /// Counts a point, and returns whether it is the armed one.
    pub fn hit(&self, point: usize) -> bool {
        self.points.get(point).is_some_and(|count| {
            count.fetch_add(1, SeqCst);
            self.header[ARMED_POINT_AT].load(SeqCst) == point as u64 + 1
        })
    }

    /// Counts a message, and returns whether the armed trigger matches it.
    pub fn pass(&self, site: usize, message: usize) -> bool {
        self.header[TRAFFIC_AT + site * MESSAGE_TYPES + message].fetch_add(1, SeqCst);
        self.header[ARMED_AT + site].load(SeqCst) >> message & 1 != 0
    }

    pub fn log(&self, event: u64, subject: u64, term: u64, checksum: u64) {
        let slot = self.header[HEAD_AT].fetch_add(1, SeqCst) as usize;
        if let Some(record) = self.events.chunks_exact(EVENT_WORDS).nth(slot) {
            let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
            for (word, value) in record[1..].iter().zip([now, subject, term, checksum]) {
                word.store(value, SeqCst);
            }
            // Last, so that a kill leaves either a whole record or an empty one.
            record[0].store(event, SeqCst);
        }
    }
}
