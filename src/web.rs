//! Web search clients.
