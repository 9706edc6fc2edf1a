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

use self::handle::Backend;
use self::sql::Row;
#[allow(unused_imports)]
pub use self::{
    answers::*, backlog::*, browse::*, cache::*, census::*, changes::*, connect::*, counters::*, decisions::*,
    events::*, failures::*, following::*, handle::*, inputs::*, known::*, loading::*, locks::*, overview::*,
    questions::*, restaurants::*, results::*, reviews::*, runs::*, schema::*, upkeep::*, user_tables::*,
};
use crate::domain::failure::DatabaseError;

type Result<T> = std::result::Result<T, DatabaseError>;
