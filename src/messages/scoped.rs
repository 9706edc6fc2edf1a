//! A thread's setting that holds for the length of one call.

use std::cell::Cell;
use std::thread::LocalKey;

/// Runs `work` with `setting` at `value`, and puts the earlier value back even after a panic.
pub(super) fn with<V: Copy, T>(setting: &'static LocalKey<Cell<V>>, value: V, work: impl FnOnce() -> T) -> T {
    struct Restore<V: Copy + 'static>(&'static LocalKey<Cell<V>>, V);
    impl<V: Copy> Drop for Restore<V> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let _restore = Restore(setting, setting.replace(value));
    work()
}
