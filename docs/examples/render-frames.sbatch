#!/bin/sh
# Renders a sequence as a Slurm job array; each task takes its own run of frames.
#
#     sbatch --array=0-9 render-frames.sbatch SCENE FRAMES OUTPUT_FOLDER [OPTIONS...]
#
# Number the tasks from 0. Submit it again to finish what failed: frames that exist are kept.
#SBATCH --job-name=ombra
#SBATCH --cpus-per-task=1
set -eu
scene=$1 frames=$2 folder=$3
shift 3

first=$((frames * SLURM_ARRAY_TASK_ID / SLURM_ARRAY_TASK_COUNT))
last=$((frames * (SLURM_ARRAY_TASK_ID + 1) / SLURM_ARRAY_TASK_COUNT - 1))
[ "$first" -le "$last" ] || exit 0

exec ombra render "$scene" --frames "$first..$last" -o "$folder/{frame}.png" \
    --skip-existing --threads "$SLURM_CPUS_PER_TASK" "$@"
