//! All SQL, for SQLite and Postgres.

mod answers;
mod backlog;
mod browse;
mod cache;
mod census;
mod changes;
mod connect;
mod counters;
mod decisions;
mod errors;
mod events;
mod facts;
mod failures;
mod following;
mod handle;
mod inputs;
mod known;
mod loading;
mod locks;
mod overview;
mod questions;
mod restaurants;
mod results;
mod reviews;
mod runs;
mod schema;
mod sql;
mod upkeep;
mod user_tables;

pub use self::answers::{Answer, StoredAnswer, Unanswered};
use self::answers::{Facts, read_message, reason_code, stored_message};
pub use self::backlog::{Among, Criteria, DUE_PAGE, DueLookup, DuePlace, Need, PlaceChore};
pub use self::browse::{BrowsedRow, Filter, RowQuery, Scope, Tallies, cuisine_of_category};
pub use self::cache::ReplyCache;
pub use self::census::{
    CellState, CensusChange, CensusMember, CensusPass, CensusPlace, CensusReport, CensusScope, CensusStep,
};
pub use self::changes::{Changes, Losses};
pub use self::connect::Location;
pub use self::events::{FactChange, History};
pub use self::failures::{FailureCount, LoggedFailure, Subject};
use self::handle::Backend;
pub use self::handle::Store;
pub use self::inputs::{Filled, Input, StatusCounts};
pub use self::known::{KnownPlace, KnownPlaceBuffer, PlaceFilter};
pub use self::loading::{LoadChange, NewRow};
pub use self::locks::Lock;
pub use self::overview::OpenFailure;
pub use self::questions::PlaceQuestion;
pub use self::restaurants::Restaurant;
pub use self::results::ResultRow;
pub use self::reviews::{ReviewUpdate, StoredReviews};
pub use self::runs::{Admission, Effort, Run};
pub use self::upkeep::latest_credible_time;
pub use self::user_tables::Selection;
use crate::domain::failure::DatabaseError;

type Result<T> = std::result::Result<T, DatabaseError>;
