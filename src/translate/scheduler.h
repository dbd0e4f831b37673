#pragma once

#include <stdexcept>
#include <thread>

#include "search/ensemble.h"
#include "search/search_batch.h"

namespace tolk {

// Called on the caller's thread: between steps, or now and then if workers take those. What it
// throws ends the search.
using BetweenSteps = std::function<void()>;

// For callers that come and go, as a server's do.
struct WorkerOptions {
  int threads = 0;
  size_t capacity = SIZE_MAX;  // translations that are waiting or under way
};

// A call that would not fit in the capacity: now, or even if it were alone.
struct QueueFull : std::runtime_error {
  explicit QueueFull(bool even_alone)
      : std::runtime_error("the queue is full"), is_too_large(even_alone) {}
  bool is_too_large;
};

// Runs all searches, with continuous batching: each thread has a batch, which waiting sentences
// join between two decoder steps. Without worker threads, a caller's own threads do its work.
// With them, all callers share their queue, and so their batches, and take turns.
class Scheduler {
 public:
  Scheduler(Ensemble ensemble, DecodingOptions options, WorkerOptions workers = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  const Ensemble& ensemble() const { return ensemble_; }
  // Waits for the results. Several threads may call it at once.
  std::vector<SearchResult> search(std::span<const Query* const> queries,
                                   const BetweenSteps& between_steps = {});

 private:
  class Queue;

  // Each returns once the queue is closed and empty.
  void work_on_own_threads(Queue& queue, size_t sentences) const;
  void work(Queue& queue, size_t threads, bool is_first_worker = false) const;

  Ensemble ensemble_;
  DecodingOptions options_;
  std::unique_ptr<Queue> shared_queue_;
  std::vector<std::jthread> workers_;
};

// A CPU has a batch for each intra-op thread. A GPU works on one while the host searches in
// another.
int parallel_batches(at::Device device);

}  // namespace tolk
