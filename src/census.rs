//! Covers an area or a chain within the source's cap.
