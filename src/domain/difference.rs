//! A cell of the user's that is blank, or that disagrees with its row's place.

use serde::Serialize;

/// What a row can say of its shop that a place says too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::IntoStaticStr, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Name,
    Address,
    Phone,
    Coordinates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DifferenceKind {
    Blank,
    Differs,
}

/// Named like the columns of `differences`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub field: Field,
    pub kind: DifferenceKind,
    pub yours: Option<String>,
    /// `None` where a write-back filled the cell from another place, and the row's own has nothing to put there.
    pub found: Option<String>,
    /// Between the two positions.
    pub metres: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct DifferenceCounts {
    pub blank: u64,
    pub differs: u64,
}
