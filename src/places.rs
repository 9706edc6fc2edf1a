//! Where places come from: Amap or a local file.
