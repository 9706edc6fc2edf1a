//! The tool loop in which a model chooses among candidates.
