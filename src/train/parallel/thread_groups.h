#pragma once

#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

namespace tolk {

// Divides the caller's intra-op threads into groups that work apart: an operation forks and joins
// only within its group.
class ThreadGroups {
 public:
  explicit ThreadGroups(int count);
  ThreadGroups(const ThreadGroups&) = delete;
  ThreadGroups& operator=(const ThreadGroups&) = delete;

  int count() const { return count_; }
  int threads() const { return threads_; }
  // A group has the threads from its first up to the next group's.
  int first_thread(int group) const { return group * threads_ / count_; }
  int threads_of(int group) const { return first_thread(group + 1) - first_thread(group); }

  // Calls work(group) in all groups at once and waits for them. Rethrows a failure.
  void run(const std::function<void(int)>& work);

 private:
  void lead(const std::stop_token& stop, int group);

  int threads_;
  int count_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  const std::function<void(int)>* work_ = nullptr;
  int64_t calls_ = 0;
  int running_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> leaders_;  // none if the caller is the one group's
};

// The CPUs for the threads from `begin` to `end` of `threads`, if those are spread evenly over the
// cache domains. Whole domains, so that the system can still make way for other work.
std::vector<int> cpus_for_threads(const std::vector<std::vector<int>>& domains, int begin, int end,
                                  int threads);

}  // namespace tolk
