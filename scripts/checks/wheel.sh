#!/usr/bin/env bash
# Builds the wheel, installs it in a fresh environment outside the checkout, and tests it there. Needs maturin.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$scratch/wheels" "$project"
cd "$scratch"
python3 -m venv venv
venv/bin/pip install --quiet wheels/*-abi3-*.whl -r "$project/python/tests/requirements.txt"
LINKFOLD=${LINKFOLD:-$project/target/release/linkfold} venv/bin/pytest --quiet -p no:cacheprovider "$project/python/tests"
venv/bin/stubtest linkfold
