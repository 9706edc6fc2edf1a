//! Bytes to rows: encodings, separators, headers, workbooks.
