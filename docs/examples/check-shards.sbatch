#!/bin/sh
# Runs a golden test as a Slurm job array; each task takes one shard and writes its own reports.
#
#     sbatch --wait --array=1-8 check-shards.sbatch SCENES GOLDEN [OPTIONS...]
#
# Number the tasks from 1. With --wait, sbatch fails if any shard does.
#SBATCH --job-name=ombra-check
#SBATCH --cpus-per-task=1
set -eu
shard=$SLURM_ARRAY_TASK_ID

exec ombra check --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_PER_TASK" \
    --report "ombra-reports/$shard.html" --junit "ombra-reports/$shard.xml" "$@"
