//! Runs tasks through a bounded pool, commits what they finish in batches, and stops cleanly. It knows no kind of job.

mod ending;
mod interrupts;
mod pool;
mod progress;

pub use self::ending::{Condition, Ending, Exit, Overlap};
pub use self::interrupts::Interrupts;
pub use self::pool::{Done, GRACE, Phase, Pool, Task, Tasks, Writer, contain_panic};
pub use self::progress::{Progress, Screen};
