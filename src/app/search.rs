//! Finding restaurants by what they are like.
