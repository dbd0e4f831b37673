#include "ops/own_threads.h"

#include <ATen/Parallel.h>
#include <omp.h>

namespace tolk {

void set_own_threads(int count) {
  // A thread's first operation would reset the count. LibTorch and this program each note that
  // for themselves, hence both calls.
  at::internal::lazy_init_num_threads();
  if (at::get_num_threads() != count) omp_set_num_threads(count);
}

OwnThreads::OwnThreads(int count) : before_(at::get_num_threads()) { set_own_threads(count); }

}  // namespace tolk
