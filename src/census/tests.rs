//! The planner against a source with a cap.
