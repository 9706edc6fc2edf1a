//! Drives Chromium.
