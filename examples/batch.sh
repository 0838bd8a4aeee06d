#!/bin/sh
# Runs each patient's folder in COHORT as a process of its own, JOBS at a time, all into one OUT.
# Options after JOBS go to `clinseq run`. If it is cut short, run it again: finished patients are skipped.
#
# `clinseq run COHORT -o OUT --jobs JOBS` gives the same files sooner, since it loads the models once a core.
# Start from this script when something else is to hand out the patients, such as a cluster's queue.
set -eu

if [ $# -lt 2 ] || [ ! -d "$1" ]; then
    echo "usage: $0 COHORT OUT [JOBS [OPTION...]]" >&2
    exit 2
fi
cohort=$1 out=$2 jobs=${3:-2}
shift $(($# < 3 ? 2 : 3))

status=0
for folder in "$cohort"/*/; do
    [ ! -d "$folder" ] || printf '%s\0' "$folder"
done | xargs -0 -n 1 -P "$jobs" clinseq run -o "$out" --no-report "$@" -- || status=1

# The index covers all of OUT, so the pages are made once, at the end.
clinseq report "$out" || status=1
exit $status
