#!/bin/sh
# KPROF_SIM_FAIL fails exactly the call that KPROF_SIM_LOG numbered. Takes `run`, three_inits and its name.
set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT

results=$(KPROF_SIM_LOG=$log KPROF_SIM_FAIL=cuInit:2 "$1" -- "$2")
test "$results" = "0 999 0"
test "$(cut -f 1-4,6 "$log" | tr '\t\n' ' ;')" = \
  "cuInit 1 direct $3 -;cuInit 2 direct $3 failed;cuInit 3 direct $3 -;"
