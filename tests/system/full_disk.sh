#!/usr/bin/env bash
# A disk that fills up, at one write after another, costs nothing but time.
# shellcheck source=tests/system/common.sh
source "$(dirname "$0")/common.sh"

train+=(training.average_checkpoints=4)
"${train[@]}" --out undisturbed 2>log
mkdir disk
mount -t tmpfs -o size=4k tmpfs disk

failures=0
for ((kilobytes = 4; ; kilobytes += 240)); do
  mount -o remount,size="${kilobytes}k" disk
  status=0
  "${train[@]}" --out disk/run 2>log || status=$?
  [ "$status" != 0 ] || break
  [[ $status == 1 && $(tail -1 log) == *"No space left"* ]] || fail "$(cat log)"
  [ ! -e disk/run/model/config.yaml ] || "$tolk" info disk/run >/dev/null
  failures=$((failures + 1))
done

((failures >= 6)) || fail "the disk was full only $failures times"
cmp disk/run/model/model.safetensors undisturbed/model/model.safetensors
echo "the disk was full $failures times"
