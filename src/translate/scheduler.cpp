#include "translate/scheduler.h"

#include <ATen/Parallel.h>

#include <condition_variable>
#include <future>
#include <list>

#include "base/error.h"
#include "base/machine.h"
#include "ops/own_threads.h"

namespace tolk {
namespace {

// For all of a search's batches. More would make none faster.
double memory_for_batches(at::Device device) {
  constexpr double kGibibyte = 1 << 30;
  static const double of_host = std::min(usable_memory() / 4, 4 * kGibibyte);
  return device.is_cpu() ? of_host : 8 * kGibibyte;
}

SearchResult result_of(std::future<SearchResult>& future) {
  constexpr const char* kOutOfMemory = "out of memory in the search; lower --batch-size or --beam";
  try {
    return future.get();
  } catch (const std::bad_alloc&) {
    fail(kOutOfMemory);
  } catch (const c10::OutOfMemoryError&) {
    fail(kOutOfMemory);
  } catch (const c10::Error& error) {
    // LibTorch has no type for this on a CPU.
    if (error.msg().find("can't allocate memory") != std::string::npos) fail(kOutOfMemory);
    throw;
  }
}

}  // namespace

class Scheduler::Queue {
 public:
  struct Call;
  struct Ticket {
    const Query* query;
    Call* call;
    std::promise<SearchResult> result{};
  };
  using Tickets = std::list<Ticket>;

  // One caller's sentences. It must live until they all have their results.
  struct Call {
    Tickets waiting;
    size_t running = 0;
    std::atomic<bool> is_cancelled = false;
  };

  explicit Queue(size_t capacity, BetweenSteps between_steps = {})
      : capacity_(capacity), between_steps_(std::move(between_steps)) {}

  void before_step() const {
    if (between_steps_ && std::this_thread::get_id() == owner_) between_steps_();
  }

  // Long sentences go first, so that the last batch ends soon.
  std::vector<std::future<SearchResult>> push(Call& call, std::span<const Query* const> queries) {
    Tickets& tickets = call.waiting;
    std::vector<std::future<SearchResult>> results;
    size_t size = 0;
    for (const Query* query : queries) {
      results.push_back(tickets.emplace_back(query, &call).result.get_future());
      size += query->count;
    }
    tickets.sort([](const Ticket& a, const Ticket& b) {
      return a.query->source.size() > b.query->source.size();
    });
    const std::scoped_lock lock(mutex_);
    if (size > capacity_ - reserved_) throw QueueFull(size > capacity_);
    reserved_ += size;
    unfinished_ += queries.size();
    if (!tickets.empty()) waiting_.push_back(&call);
    changed_.notify_all();
    return results;
  }

  // Reorders the sentences like cards dealt into `hands`, so that each hand is about as much work.
  void deal(size_t hands) {
    const std::scoped_lock lock(mutex_);
    Tickets& cards = waiting_.front()->waiting;
    std::vector<Tickets> dealt(hands);
    for (size_t i = 0; !cards.empty(); ++i) {
      dealt[i % hands].splice(dealt[i % hands].end(), cards, cards.begin());
    }
    for (Tickets& hand : dealt) cards.splice(cards.end(), hand);
  }

  // Its sentences get empty results: those that are running, after one more step.
  void cancel(Call& call) {
    call.is_cancelled = true;
    Tickets dropped;
    std::unique_lock lock(mutex_);
    take_waiting(call, dropped);
    lock.unlock();
    for (Ticket& ticket : dropped) release(ticket).set_value({});
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  // Moves sentences into one of `threads` batches, and into `running` until they finish. Waits if
  // the batch is empty, and returns false if it will stay so. A lone sentence is left to the first.
  bool fill(SearchBatch& batch, size_t threads, bool is_first, Tickets& running) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] {
      return batch.size() > 0 || (!waiting_.empty() && (is_first || unfinished_ > 1)) || is_closed_;
    });
    while (!waiting_.empty()) {
      const auto turn = std::ranges::min_element(waiting_, {}, &Call::running);
      Call& call = **turn;
      // No more than its share, or the other threads would stand idle.
      const bool is_due = batch.has_room() && batch.size() * threads < unfinished_;
      // A batch of another call's long sentences may have no room for hundreds of steps.
      const bool goes_ahead =
          !batch.has_room() && batch.has_spare_room() && call.running < kFewSentences &&
          std::ranges::any_of(
              running,
              [&](const Ticket& one) {
                return one.call != &call &&
                       one.call->running + one.call->waiting.size() > kFewSentences;
              });
      if (!is_due && !goes_ahead) break;
      const auto ticket = call.waiting.begin();
      running.splice(running.end(), call.waiting, ticket);
      ++call.running;
      if (call.waiting.empty()) waiting_.erase(turn);
      const auto done = [this, &running, ticket](SearchResult result) {
        release(*ticket).set_value(std::move(result));
        running.erase(ticket);
      };
      batch.add(*ticket->query, done, &call.is_cancelled);
    }
    return batch.size() > 0;
  }

  // Whether a batch of this size is all that there is to do.
  bool has_only(size_t sentences) {
    const std::scoped_lock lock(mutex_);
    return unfinished_ == sentences;
  }

  // Hands the present exception to the callers of `running`. A closed queue has one caller, who has
  // no use for the rest, so that fails too. Returns whether the queue is still open.
  bool fail(Tickets& running) {
    std::unique_lock lock(mutex_);
    const bool is_open = !is_closed_;
    if (!is_open && !waiting_.empty()) take_waiting(*waiting_.front(), running);
    lock.unlock();
    for (Ticket& ticket : running) release(ticket).set_exception(std::current_exception());
    return is_open;
  }

 private:
  static constexpr size_t kFewSentences = 8;

  // Under the lock.
  void take_waiting(Call& call, Tickets& running) {
    call.running += call.waiting.size();
    running.splice(running.end(), call.waiting);
    waiting_.remove(&call);
  }

  // Frees its room first, as its caller may come again as soon as the promise is kept.
  std::promise<SearchResult>& release(Ticket& ticket) {
    const std::scoped_lock lock(mutex_);
    reserved_ -= ticket.query->count;
    --unfinished_;
    --ticket.call->running;
    return ticket.result;
  }

  const size_t capacity_;
  const BetweenSteps between_steps_;
  const std::thread::id owner_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Call*> waiting_;  // with sentences that have not begun
  size_t reserved_ = 0;       // of the capacity
  size_t unfinished_ = 0;     // sentences
  bool is_closed_ = false;
};

Scheduler::Scheduler(Ensemble ensemble, DecodingOptions options, WorkerOptions workers)
    : ensemble_(std::move(ensemble)),
      options_(std::move(options)),
      shared_queue_(std::make_unique<Queue>(workers.capacity)) {
  for (int i = 0; i < workers.threads; ++i) {
    workers_.emplace_back([this, workers, i] {
      set_own_threads(1);
      work(*shared_queue_, workers.threads, /*is_first_worker=*/i == 0);
    });
  }
}

Scheduler::~Scheduler() { shared_queue_->close(); }

std::vector<SearchResult> Scheduler::search(std::span<const Query* const> queries,
                                            const BetweenSteps& between_steps) {
  Queue own_queue(SIZE_MAX, between_steps);
  Queue& queue = workers_.empty() ? own_queue : *shared_queue_;
  Queue::Call call;
  auto futures = queue.push(call, queries);
  const auto wait_for_all = [&] {
    for (const auto& future : futures) future.wait();
  };
  if (workers_.empty()) work_on_own_threads(own_queue, queries.size());
  try {
    constexpr std::chrono::milliseconds kBetweenChecks(50);
    auto next_check = std::chrono::steady_clock::now() + kBetweenChecks;
    for (const auto& future : futures) {
      for (; between_steps && future.wait_until(next_check) != std::future_status::ready;
           next_check += kBetweenChecks) {
        between_steps();
      }
    }
  } catch (...) {
    queue.cancel(call);
    wait_for_all();
    throw;
  }
  // All of them, even after a failure, as the workers still read the queries.
  wait_for_all();
  std::vector<SearchResult> results;
  results.reserve(futures.size());
  for (auto& future : futures) results.push_back(result_of(future));
  return results;
}

// With few sentences there is one batch, and the threads share each of its operations.
void Scheduler::work_on_own_threads(Queue& queue, size_t sentences) const {
  constexpr size_t kSentencesWorthAThread = 4;
  queue.close();
  const int threads = parallel_batches(ensemble_.device());
  if (threads == 1 || sentences < kSentencesWorthAThread * threads) return work(queue, 1);
  // If all start at once, no later sentences can even out the threads' work.
  if (std::cmp_less_equal(sentences, int64_t{threads} * options_.batch_size)) queue.deal(threads);
  at::parallel_for(0, threads, 1,
                   [&](int64_t /*begin*/, int64_t /*end*/) { work(queue, threads); });
}

// While the other workers are idle, the first divides its operations among their cores. After a
// failure, a worker goes on with a new batch.
void Scheduler::work(Queue& queue, size_t threads, bool is_first_worker) const {
  while (true) {
    Queue::Tickets running;
    try {
      EnsembleScorer scorer(ensemble_);
      SearchBatch batch(scorer, options_,
                        memory_for_batches(ensemble_.device()) / static_cast<double>(threads));
      while (queue.fill(batch, threads, is_first_worker, running)) {
        if (is_first_worker)
          set_own_threads(queue.has_only(batch.size()) ? static_cast<int>(threads) : 1);
        queue.before_step();
        batch.step();
      }
      return;
    } catch (...) {
      if (!queue.fail(running)) return;
    }
  }
}

int parallel_batches(at::Device device) {
  return device.is_cpu() ? at::get_num_threads() : std::min(at::get_num_threads(), 2);
}

}  // namespace tolk
