#!/usr/bin/env bash
# Runs one count as several processes on this machine.
#
#     scripts/local-cluster.sh PROCESSES links crawl/ --to site --workers 1
#
# LINKFOLD names the program, and LINKFOLD_PORT the first port.
set -euo pipefail
processes=${1:?give the number of processes, then the arguments of linkfold}
shift
hosts=$(mktemp)
trap 'rm "$hosts"; jobs -p | xargs kill 2>/dev/null || true' EXIT
for ((process = 0; process < processes; process++)); do
    echo "127.0.0.1:$((${LINKFOLD_PORT:-21000} + process))"
done >"$hosts"
LINKFOLD_SECRET=$(od -An -N16 -tx1 /dev/urandom)
export LINKFOLD_SECRET
for ((process = 1; process < processes; process++)); do
    "${LINKFOLD:-linkfold}" "$@" --hosts "$hosts" --process "$process" &
done
"${LINKFOLD:-linkfold}" "$@" --hosts "$hosts" --process 0
wait
