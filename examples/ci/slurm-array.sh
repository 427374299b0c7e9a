#!/usr/bin/env bash
# Spreads a sweep over a Slurm array of 10 tasks with 100 seeds each, and merges it when all have succeeded:
#   job=$(sbatch --parsable examples/ci/slurm-array.sh examples/textbook-camera.toml)
#   sbatch --dependency="afterok:$job" --wrap "leadline simulate --merge part-$job-*.json --report report.html"
#SBATCH --array=0-9
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
set -euo pipefail

first=$((SLURM_ARRAY_TASK_ID * 100 + 1))
leadline simulate "$1" --seeds "$first-$((first + 99))" --threads "$SLURM_CPUS_PER_TASK" \
  --output "part-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.json"
