#!/bin/bash
#SBATCH --job-name=kgate
#SBATCH --array=1-3
#SBATCH --gpus=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
# One night's shards as a Slurm array. From a checkout on a shared file system, with kgate on PATH:
#
#   job=$(sbatch --parsable examples/ci/measure.sbatch)
#   sbatch --wait --dependency="afterany:$job" --gpus=1 --exclusive \
#       examples/ci/judge-night.sh history.db "night-$job" "shards/$job"
#
# Give both jobs the --partition or --constraint that picks one kind of GPU.
set -euo pipefail
read -ra run_options <<< "${KGATE_RUN_OPTIONS:---device cuda --size full}"
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

# A store for each shard, since SQLite's locks are not dependable on network file systems.
mkdir -p "shards/$SLURM_ARRAY_JOB_ID"
kgate run "${run_options[@]}" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
    --group "night-$SLURM_ARRAY_JOB_ID" --branch "${KGATE_BRANCH:-main}" \
    --db "shards/$SLURM_ARRAY_JOB_ID/$shard.db"
