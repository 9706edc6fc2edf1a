//! Replies with nothing in them. A source can answer so for a night, so one is neither cached nor acted on until the
//! source has shown that it is well. The source asks the control queries; this only keeps the books of one run.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::lock;

/// So many empty replies in a row may be a fault that has since ended, which later replies do not rule out.
const STRETCH: usize = 8;
/// While a phase is under way, one control query is paid for each time that so many replies have come.
const REPLIES_PER_CONTROL: u64 = 150;

/// A request without its key, so that it can be sent again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub path: String,
    pub params: Vec<(String, String)>,
}

type Put = dyn Fn(&[u8]) + Send + Sync;

/// A reply on its way to the cache.
pub(super) struct Unwritten {
    pub json: Vec<u8>,
    pub put: Box<Put>,
}

impl Unwritten {
    pub fn write(&self) {
        (self.put)(&self.json);
    }
}

impl fmt::Debug for Unwritten {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(&self.json).fmt(out)
    }
}

/// One empty reply.
#[derive(Debug, Default)]
pub struct Doubt {
    is_confirmed: OnceLock<()>,
    pub(super) reply: OnceLock<Unwritten>,
}

impl Doubt {
    pub fn is_confirmed(&self) -> bool {
        self.is_confirmed.get().is_some()
    }

    fn confirm(&self) {
        if let (Ok(()), Some(reply)) = (self.is_confirmed.set(()), self.reply.get()) {
            reply.write();
        }
    }
}

#[derive(Debug)]
struct Open {
    doubt: Arc<Doubt>,
    request: Request,
    came_at: Instant,
    is_in_stretch: bool,
}

/// The replies to one way of asking, such as the second page of a text search. A source can fail in one way alone.
#[derive(Debug, Default)]
struct Way {
    replies: u64,
    controls: u64,
    empty_in_a_row: usize,
    open: Vec<Open>,
    /// The latest request that found something, and when it was sent.
    answered: Option<(Request, Instant)>,
}

/// Empty replies that are being checked. If this is dropped, they are never believed.
pub struct Suspects(Vec<Open>);

impl Suspects {
    pub fn requests(&self) -> Vec<&Request> {
        self.0.iter().map(|open| &open.request).collect()
    }

    /// When the last of them came.
    pub fn came_at(&self) -> Option<Instant> {
        self.0.last().map(|open| open.came_at)
    }

    /// One request from the middle of the long stretches, if there are any.
    pub fn sample_of_stretch(&self) -> Option<&Request> {
        let stretch: Vec<_> = self.0.iter().filter(|open| open.is_in_stretch).collect();
        stretch.get(stretch.len() / 2).map(|open| &open.request)
    }

    pub fn confirm(self) {
        self.0.iter().for_each(|open| open.doubt.confirm());
    }
}

#[derive(Debug, Default)]
pub struct Doubts {
    ways: Mutex<HashMap<String, Way>>,
    /// Lets an equal request of the same run share a reply that is not yet in the cache.
    by_key: Mutex<HashMap<[u8; 32], Arc<Doubt>>>,
    is_void: OnceLock<()>,
    /// Held while control queries are asked, so that tasks which meet the same trouble share them.
    pub turn: tokio::sync::Mutex<()>,
    /// Set once searches have found what this key cannot read by id.
    pub cannot_read_by_id: OnceLock<()>,
}

impl Doubts {
    fn with<T>(&self, way: &str, look: impl FnOnce(&mut Way) -> T) -> T {
        look(lock(&self.ways).entry(way.into()).or_default())
    }

    /// A request that found something confirms the stray empty replies that came before it was sent.
    pub fn note_found(&self, way: &str, request: &Request, sent_at: Instant) {
        self.with(way, |way| {
            way.replies += 1;
            way.empty_in_a_row = 0;
            if way.answered.as_ref().is_none_or(|(_, at)| *at <= sent_at) {
                way.answered = Some((request.clone(), sent_at));
            }
            let is_void = self.is_void.get().is_some();
            let is_confirmed = |open: &mut Open| !is_void && !open.is_in_stretch && open.came_at <= sent_at;
            way.open.extract_if(.., is_confirmed).for_each(|open| open.doubt.confirm());
        });
    }

    /// Counts an empty reply that its caller checks at once.
    pub fn count_empty(&self, way: &str) {
        self.with(way, |way| {
            way.replies += 1;
            way.empty_in_a_row += 1;
        });
    }

    pub fn doubt(&self, way: &str, request: &Request) -> Arc<Doubt> {
        self.count_empty(way);
        let doubt = Arc::<Doubt>::default();
        self.with(way, |way| {
            let (doubt, request) = (doubt.clone(), request.clone());
            way.open.push(Open { doubt, request, came_at: Instant::now(), is_in_stretch: false });
            if way.empty_in_a_row >= STRETCH {
                way.open.iter_mut().rev().take(STRETCH).for_each(|open| open.is_in_stretch = true);
            }
        });
        doubt
    }

    pub fn count_control(&self, way: &str) {
        self.with(way, |way| way.controls += 1);
    }

    /// Whether there is a stretch to check, and the share of control queries allows it.
    pub fn is_check_due(&self, way: &str) -> bool {
        self.with(way, |way| way.may_control() && way.open.iter().any(|open| open.is_in_stretch))
    }

    /// Whether nothing has been found in this way, or not lately, and the share of control queries allows one.
    pub fn looks_broken(&self, way: &str) -> bool {
        self.with(way, |way| way.may_control() && (way.answered.is_none() || way.empty_in_a_row > 1))
    }

    /// The latest request that found something, and when it was sent.
    pub fn answered(&self, way: &str) -> Option<(Request, Instant)> {
        self.with(way, |way| way.answered.clone())
    }

    pub fn ways_in_doubt(&self) -> Vec<String> {
        lock(&self.ways).iter().filter(|(_, way)| !way.open.is_empty()).map(|(name, _)| name.clone()).collect()
    }

    /// The source has been caught out, so none of this run's open doubts is ever confirmed.
    pub fn void(&self) {
        self.is_void.get_or_init(|| ());
    }

    pub fn take(&self, way: &str) -> Suspects {
        let open = self.with(way, |way| std::mem::take(&mut way.open));
        Suspects(if self.is_void.get().is_some() { Vec::new() } else { open })
    }

    pub(super) fn hold(&self, key: [u8; 32], doubt: &Arc<Doubt>) {
        let mut by_key = lock(&self.by_key);
        by_key.retain(|_, held| !held.is_confirmed());
        by_key.insert(key, doubt.clone());
    }

    pub(super) fn held(&self, key: [u8; 32]) -> Option<Arc<Doubt>> {
        lock(&self.by_key).get(&key).filter(|held| !held.is_confirmed()).cloned()
    }
}

impl Way {
    fn may_control(&self) -> bool {
        self.controls * REPLIES_PER_CONTROL <= self.replies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_find_confirms_stray_empty_replies_of_its_way_and_no_stretch() {
        let (doubts, request) = (Doubts::default(), Request { path: "/text".into(), params: Vec::new() });
        let earlier = Instant::now() - std::time::Duration::from_millis(1);
        let stray = doubts.doubt("text", &request);
        doubts.note_found("text", &request, earlier);
        doubts.note_found("around", &request, Instant::now());
        assert!(!stray.is_confirmed());
        doubts.note_found("text", &request, Instant::now());
        assert!(stray.is_confirmed() && !doubts.is_check_due("text"));

        let stretch: Vec<_> = (0..STRETCH).map(|_| doubts.doubt("text", &request)).collect();
        doubts.note_found("text", &request, Instant::now());
        assert!(doubts.is_check_due("text") && !stretch.iter().any(|doubt| doubt.is_confirmed()));
        doubts.take("text").confirm();
        assert!(stretch.iter().all(|doubt| doubt.is_confirmed()));
    }
}
