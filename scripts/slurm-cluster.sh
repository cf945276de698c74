#!/usr/bin/env bash
# One count on eight nodes: sbatch scripts/slurm-cluster.sh pipelines/recommended.toml crawl/ results
#SBATCH --nodes=8 --ntasks-per-node=1 --cpus-per-task=32 --mem=128G --time=12:00:00
set -euo pipefail
LINKFOLD_SECRET=$(od -An -N16 -tx1 /dev/urandom)
export LINKFOLD_SECRET
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    linkfold run "$1" "$2" -o "$3" --workers "$SLURM_CPUS_PER_TASK" --memory 100G --temp "${TMPDIR:-/tmp}"
