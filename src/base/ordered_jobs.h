#pragma once

#include <deque>
#include <functional>
#include <future>

namespace tolk {

// Runs jobs on up to `threads` threads, and hands their results over in the order of adding. Each
// job has a new thread, and no two that run together have the same slot.
template <typename Result>
class OrderedJobs {
 public:
  OrderedJobs(int threads, std::function<void(Result)> take)
      : threads_(threads), take_(std::move(take)) {}

  void add(std::function<Result(int slot)> job) {
    if (std::ssize(running_) == threads_) take_oldest();
    running_.push_back(std::async(std::launch::async, std::move(job), added_++ % threads_));
  }

  void finish() {
    while (!running_.empty()) take_oldest();
  }

 private:
  void take_oldest() {
    take_(running_.front().get());
    running_.pop_front();
  }

  int threads_;
  int added_ = 0;
  std::function<void(Result)> take_;
  std::deque<std::future<Result>> running_;
};

}  // namespace tolk
