#!/usr/bin/env bash
# Each task turns its share of a Common Crawl list into captures: sbatch scripts/slurm-array.sh wat.paths.gz parts
# Count them afterwards, as in: linkfold links parts --to site
# A third argument is another prefix for the list, and a fourth the number of shards, to go with another --array.
#SBATCH --array=0-499%20 --cpus-per-task=4 --mem=4G --time=6:00:00
set -euo pipefail
# It does not follow from the array, so that a task which is submitted again takes the same share.
shards=${4:-500}
part="$2/part-$SLURM_ARRAY_TASK_ID.parquet"
mkdir -p "$2"
# A part appears only when it is whole.
[ -e "$part" ] || linkfold extract --captures --paths "$1" --prefix "${3:-https://data.commoncrawl.org}" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$part"
