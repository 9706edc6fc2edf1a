//! One process's share of a job.

use std::fmt;
use std::str::FromStr;

use crate::messages::Message;

/// `I/N`: the lookups whose key, read as a number, is I modulo N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

/// The whole job.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl Shard {
    pub(crate) fn owns(self, lookup_id: &str) -> bool {
        let digits = lookup_id.chars().filter_map(|digit| digit.to_digit(16));
        digits.fold(0, |rest, digit| (rest * 16 + u64::from(digit)) % u64::from(self.count)) == u64::from(self.index)
    }

    /// Shards of different counts divide the keys differently, so they are taken to overlap.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self == other || self.count != other.count
    }

    /// This shard's part of a rate that all shards share.
    pub(crate) fn part_of(self, rate: f64) -> f64 {
        rate / f64::from(self.count)
    }
}

impl FromStr for Shard {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| {
                Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
            })
            .filter(|shard| shard.index < shard.count)
            .ok_or_else(|| msg!("value-shard"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_key_decides_the_shard() {
        // 2^252 leaves 1 when divided by 7.
        let key = format!("1{}", "0".repeat(63));
        let owners: Vec<u32> = (0..7).filter(|&index| Shard { index, count: 7 }.owns(&key)).collect();
        assert_eq!(owners, [1]);
    }

    #[test]
    fn an_index_outside_the_count_is_refused() {
        for text in ["4/4", "0/0", "1", "-1/2", "a/b"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
