//! Answers to the user's own questions.
