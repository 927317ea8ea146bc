#!/usr/bin/env bash
# Spreads one Covary command over a Slurm job array, waits for it, and merges the results.
#   slurm.sh SHARDS discover|check|mutate [FLAG...]
# The flags are those of the command, and those of `covary report`.
# Run it in a project's folder. Every node must see that folder, and find `covary` on the same PATH.
# Slurm takes the partition, the account and the time limit from SBATCH_PARTITION and its other variables.
set -euo pipefail

if [ "${1:-}" = --task ]; then
  exec covary "$3" --shard "$SLURM_ARRAY_TASK_ID/$2" "${@:4}"
fi
shards=${1:?give the number of shards} command=${2:?give discover, check or mutate}
shift 2

refuse() {
  echo "error: $1" >&2
  exit 2
}

# A shard cannot judge the whole, so some flags go to the merge and some to its rendering.
work=() merging=() rendering=()
cpus=${CPUS_PER_SHARD:-1}
jobs=$cpus
while [ $# -gt 0 ] && [ "$1" != -- ]; do
  case $1 in
    --baseline=* | --fail-under=* | --project=* | --format=* | --out=* | --jobs=*)
      set -- "${1%%=*}" "${1#*=}" "${@:2}"
      ;;
    --baseline | --fail-under | --project | --format | --out | --jobs)
      [ $# -ge 2 ] || refuse "$1 needs a value"
      [ "$1" != --baseline ] || [ -r "$2" ] || refuse "cannot read the baseline $2"
      case $1 in
        --baseline | --fail-under | --project) merging+=("$1=$2") ;;&
        --project | --format | --out) rendering+=("$1=$2") ;;
        --jobs) jobs=$2 ;;
      esac
      shift 2
      ;;
    --json)
      rendering+=("$1")
      shift
      ;;
    *)
      work+=("$1")
      shift
      ;;
  esac
done

results=()
for index in $(seq "$shards"); do results+=(".covary/shards/$command-$index-of-$shards.json"); done
merged=.covary/shards/$command.json

# A task that fails must not be covered up by an earlier run's result.
rm -f "${results[@]}"
mkdir -p .covary/shards
# The merge gives the verdict, and it refuses if a task has left no result.
sbatch --wait --job-name "covary-$command" --array "1-$shards" --cpus-per-task "$cpus" \
  --output ".covary/shards/$command-%a.log" "$0" --task "$shards" "$command" --jobs "$jobs" "${work[@]}" "$@" || true

status=0
covary report "${merging[@]}" --json --format html --out .covary/report.html "${results[@]}" >"$merged" || status=$?
[ "$status" != 2 ] || exit 2
if [ "$command" = discover ]; then
  covary discover "${work[@]}" --from-shards "${results[@]}" >/dev/null || status=$?
fi
covary report "${rendering[@]}" "$merged"
exit "$status"
