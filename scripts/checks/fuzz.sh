#!/usr/bin/env bash
# Fuzzes each parser: fuzz.sh [SECONDS [TARGET...]]. Needs a C++ compiler. Finds are written to target/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-240}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(archives lists html json urls options)

# Only linkfold's own code is instrumented, so the stable compiler will do.
coverage=(-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares})
mkdir -p target/fuzz
printf '#!/bin/sh\nexec "$@" %s\n' "${coverage[*]}" > target/fuzz/rustc
chmod +x target/fuzz/rustc
RUSTC_WORKSPACE_WRAPPER=$PWD/target/fuzz/rustc cargo build --features fuzzing --example fuzz

for target in "${targets[@]}"; do
    corpus=target/fuzz/$target
    mkdir -p "$corpus"
    case $target in
        archives) cp fixtures/archives/* "$corpus" ;;
        lists) cp fixtures/lists/* "$corpus" ;;
        html | urls) split -C 1500 fixtures/wetlands.warc "$corpus/" ;;
        json) cp fixtures/lists/*.jsonl "$corpus" ;;
        options) cp pipelines/* "$corpus" ;;
    esac
    FUZZ_TARGET=$target target/debug/examples/fuzz "$corpus" -max_total_time="$seconds" -max_len=3000 -timeout=10 \
        -artifact_prefix="target/fuzz/$target-" -print_final_stats=1
done
