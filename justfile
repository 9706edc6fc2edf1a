# List the recipes
default:
    @just --list

# Do the main job on the sample list, with no key
sample:
    cargo run -- --input fixtures/keywords.csv --places fixtures/places.csv

# Run the tests, or those whose names hold FILTER
test *FILTER:
    cargo test {{ FILTER }}

# Check formatting and lints
lint:
    npm ci && npm run check
    cargo fmt --check
    cargo clippy --all-targets -- -D warnings

# Check the licences of the dependencies
licences:
    cargo deny check licenses sources

# Measure the release binary. docs/performance.md lists the PARTS
bench *PARTS:
    cargo bench --bench job -- {{ PARTS }}

# Run all that CI runs
ci:
    .ci/run
