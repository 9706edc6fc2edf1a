//! Reading a list from the user's own table or query.
