#include "train/parallel/thread_groups.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <utility>

#include "base/machine.h"
#include "ops/own_threads.h"

namespace tolk {

ThreadGroups::ThreadGroups(int count)
    : threads_(at::get_num_threads()), count_(std::clamp(count, 1, threads_)) {
  if (count_ == 1) return;
  for (int group = 0; group < count_; ++group) {
    leaders_.emplace_back([this, group](const std::stop_token& stop) { lead(stop, group); });
  }
  const auto domains = cache_domains();
  std::mutex one_at_a_time;
  run([&](int group) {
    run_only_on(cpus_for_threads(domains, first_thread(group), first_thread(group + 1), threads_));
    const std::scoped_lock lock(one_at_a_time);
    set_own_threads(threads_of(group));
    at::set_num_threads(threads_of(group));  // for MKL
  });
  at::set_num_threads(threads_);  // which is also what later threads start with
}

void ThreadGroups::run(const std::function<void(int)>& work) {
  if (leaders_.empty()) return work(0);
  std::unique_lock lock(mutex_);
  work_ = &work;
  running_ = count_;
  ++calls_;
  started_.notify_all();
  finished_.wait(lock, [&] { return running_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadGroups::lead(const std::stop_token& stop, int group) {
  std::unique_lock lock(mutex_);
  for (int64_t done = 0; started_.wait(lock, stop, [&] { return calls_ > done; }); ++done) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      (*work_)(group);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failure_ = failure;
    if (--running_ == 0) finished_.notify_one();
  }
}

std::vector<int> cpus_for_threads(const std::vector<std::vector<int>>& domains, int begin, int end,
                                  int threads) {
  int64_t total = 0;
  for (const auto& domain : domains) total += std::ssize(domain);
  std::vector<int> cpus;
  int64_t first = 0;
  for (const auto& domain : domains) {
    const int64_t next = first + std::ssize(domain);
    if (first * threads < end * total && next * threads > begin * total) {
      cpus.insert(cpus.end(), domain.begin(), domain.end());
    }
    first = next;
  }
  return cpus;
}

}  // namespace tolk
