//! Everything in the binary can be shipped under permissive terms.

use std::process::Command;

use spdx::{Expression, Licensee, ParseMode};

const ALLOWED: [&str; 11] = [
    "MIT",
    "MIT-0",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "ISC",
    "Zlib",
    "Unicode-3.0",
    "Unlicense",
    "CDLA-Permissive-2.0",
];

fn is_allowed(licence: &str) -> bool {
    let allowed = ALLOWED.map(|name| Licensee::parse(name).unwrap());
    // Older crates write MIT/Apache-2.0.
    Expression::parse_mode(licence, ParseMode::LAX)
        .is_ok_and(|terms| terms.evaluate(|demand| allowed.iter().any(|licensee| licensee.satisfies(demand))))
}

#[test]
fn every_dependency_has_an_allowed_licence() {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--offline", "--edges", "normal", "--prefix", "none", "--format", "{p}|{l}|"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let listing = String::from_utf8(tree.stdout).unwrap();
    assert!(listing.contains("\nsqlx v"), "{}", String::from_utf8_lossy(&tree.stderr));
    let refused: Vec<_> = listing.lines().filter(|line| !is_allowed(line.split('|').nth(1).unwrap())).collect();
    assert_eq!(refused, [""; 0]);
}

#[test]
fn copyleft_and_missing_licences_are_refused() {
    assert_eq!(
        ["MIT OR GPL-3.0-only", "MIT AND GPL-3.0-only", "MPL-2.0", ""].map(is_allowed),
        [true, false, false, false]
    );
}
