//! A request from outside to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use super::Exit;

/// Raised at most once. Clones share it.
#[derive(Clone, Default)]
pub struct Interrupts {
    exit: Arc<OnceLock<Exit>>,
    raised: CancellationToken,
    heeded: Arc<AtomicBool>,
    cancelled: Arc<AtomicBool>,
}

impl Interrupts {
    pub fn raise(&self, exit: Exit) {
        self.exit.get_or_init(|| exit);
        self.raised.cancel();
    }

    /// Nobody wants the answer any more, so work in flight gets no time to finish, or to try again.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
        self.raise(Exit::Interrupted);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Whether a run has ever waited for it. If not, there is nothing to wind down.
    pub fn are_heeded(&self) -> bool {
        self.heeded.load(Ordering::Relaxed)
    }

    pub async fn raised(&self) -> Exit {
        self.heeded.store(true, Ordering::Relaxed);
        self.raised.cancelled().await;
        self.exit.get().copied().unwrap_or(Exit::Interrupted)
    }
}
