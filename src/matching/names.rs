//! What text means: brands, branches, addresses, phones and sentences. The only place that compares names.

pub mod address;
mod aliases;
pub mod branch;
pub mod brand;
mod chain;
pub mod cut;
pub mod fit;
pub mod keyword;
pub mod landmark;
pub mod locality;
mod mention;
pub mod name;
mod numerals;
pub mod overlap;
pub mod phone;
pub mod sentence;
pub mod vocabulary;

pub use self::aliases::Aliases;
pub use self::chain::{Chain, brand_keys, index_keys, name_key, same_business, same_name};
pub use self::mention::{Mention, PlaceMentions};
pub use self::name::split_name;
