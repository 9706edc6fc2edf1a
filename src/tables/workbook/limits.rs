//! How far a workbook may expand.

use crate::messages::Message;
use crate::tables::cells::clean;
use crate::tables::error::Problem;

/// The most that any workbook may take unpacked, in memory, or as text.
pub const MAX_BYTES: u64 = 512 << 20;
/// What calamine holds for a cell or a small XML element, beside its text.
pub const ITEM_BYTES: u64 = 64;

pub struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, spent: 0 }
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit {
            Err(msg!("tables-too-large", megabytes = self.limit >> 20).into())
        } else {
            Ok(())
        }
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Problem {
    let cause = Message::of(cause).map_text(&|text| clean(text).chars().take(200).collect());
    msg!("tables-damaged-workbook", cause).into()
}
