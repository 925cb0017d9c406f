#!/usr/bin/env bash
# From the repository's root, on a disk that all nodes share:
#   ./run --version        # builds, once
#   sbatch examples/learn_on_slurm.sh altitude runs/altitude
# If the job is cut short, submit it again: it carries on from what is finished.
#SBATCH --job-name=whimbrel
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail
skill=${1:?name a skill}
out=${2:?name a folder for the results}

srun --mpi=pmi2 --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  ./run exec build/bin/whimbrel learn "$skill" --out "$out" --threads "$SLURM_CPUS_PER_TASK" "${@:3}"
