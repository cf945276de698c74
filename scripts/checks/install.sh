#!/usr/bin/env bash
# Installs the last commit with cargo and with pip, from git and from a package,
# and runs the main job with each binary in an empty folder. Needs maturin.
set -euo pipefail
cd "$(dirname "$0")/../.."
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The dependencies are built once for all four.
export CARGO_TARGET_DIR=$project/target

main_job() {
    local folder
    folder=$(mktemp -d -p "$scratch")
    (cd "$folder" && "$1" colinks - --top 1 --quiet) <fixtures/wetlands.warc | grep -P '^birdatlas.example\ttidetables.example\t4\t4$'
}

cargo install --quiet --locked --git "file://$project" --root "$scratch/git" linkfold
main_job "$scratch/git/bin/linkfold"

cargo package --quiet --locked --no-verify --allow-dirty
tar -xzf "$(ls -t target/package/linkfold-*.crate | head -1)" -C "$scratch"
cargo install --quiet --locked --path "$scratch"/linkfold-* --root "$scratch/package"
main_job "$scratch/package/bin/linkfold"

maturin sdist --out "$scratch/sdist"
for source in "git+file://$project" "$scratch"/sdist/*.tar.gz; do
    python3 -m venv --clear "$scratch/venv"
    "$scratch/venv/bin/pip" install --quiet "$source"
    main_job "$scratch/venv/bin/linkfold"
    "$scratch/venv/bin/python" -c 'import linkfold; assert len(linkfold.urls("fixtures/wetlands.warc"))'
done
