//! Plain types that every other module shares.

pub mod answer;
pub mod coordinates;
pub mod decision;
pub mod difference;
pub mod event;
pub mod failure;
pub mod filter;
pub mod hours;
pub mod layout;
pub mod lookup;
pub mod period;
pub mod place;
pub mod privacy;
pub mod query;
pub mod region;
pub mod review;
pub mod row;
pub mod run;
pub mod shard;
pub mod terminal;
pub mod text;
pub mod trace;
pub mod typed;
pub mod verdict;
pub mod written;
