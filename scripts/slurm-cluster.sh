#!/usr/bin/env bash
# One count on eight nodes: sbatch scripts/slurm-cluster.sh pipelines/recommended.toml crawl/ results
# A count that fails goes on from results.checkpoint: here, when Slurm requeues the job, or when you submit it again.
#SBATCH --nodes=8 --ntasks-per-node=1 --cpus-per-task=32 --mem=128G --time=12:00:00 --requeue --open-mode=append
set -euo pipefail
LINKFOLD_SECRET=$(od -An -N16 -tx1 /dev/urandom)
export LINKFOLD_SECRET
for attempt in 1 2 3 4 5; do
    status=0
    # A task that is frozen cannot end itself, so srun ends it when the others have failed.
    srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
        linkfold run "$1" "$2" -o "$3" --checkpoint "${3%/}.checkpoint" --workers "$SLURM_CPUS_PER_TASK" \
        --memory "$((SLURM_MEM_PER_NODE * 3 / 4))M" --temp "${TMPDIR:-/tmp}" || status=$?
    # These are success, wrong usage, and a result from damaged input. None would change.
    case $status in 0 | 2 | 3) break ;; esac
    echo "Attempt $attempt ended with status $status." >&2
done
exit "$status"
