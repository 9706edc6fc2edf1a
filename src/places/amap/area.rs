//! Amap's polygon search and district outlines.
