# shellcheck shell=bash
# For tests that need namespaces of their own. Each takes the program's path as its first argument.
set -euo pipefail

tolk=$1
sample=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../data/sample" && pwd)

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  [ -z "${CI:-}" ] || fail "$*"
  echo "skipped: $*"
  exit 77
}

# Starts the test again in new user, mount and network namespaces, which end with it.
if [ -z "${TOLK_TEST_IN_NAMESPACE:-}" ]; then
  unshare --map-root-user --mount --net true || skip "this system allows no user namespaces"
  TOLK_TEST_IN_NAMESPACE=1 exec unshare --map-root-user --mount --net "$0" "$@"
fi

scratch=$(mktemp -d)
trap 'umount "$scratch/disk" 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"
head -200 "$sample/train.en" >train.en
head -200 "$sample/train.de" >train.de

# shellcheck disable=SC2034
train=("$tolk" train --src "$scratch/train.en" --tgt "$scratch/train.de" --threads 1
  model.encoder_layers=1 model.decoder_layers=1 model.d_model=32 model.d_ff=48
  tokenizer.vocab_size=500 decoding.max_extra_tokens=5 training.batch_tokens=256
  training.max_steps=40 training.checkpoint_steps=5 training.valid_steps=10)
