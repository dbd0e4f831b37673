#include "translate/search_queue.h"

namespace tolk {

SearchQueue::SearchQueue(const TextTranslator& translator, int workers, size_t capacity)
    : translator_(translator), worker_count_(workers), capacity_(capacity) {
  for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { work(); });
}

SearchQueue::~SearchQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

std::optional<std::vector<SearchResult>> SearchQueue::search(
    std::span<const Query* const> queries) {
  size_t size = 0;
  for (const Query* query : queries) size += query->count;
  std::vector<std::future<SearchResult>> futures;
  {
    const std::scoped_lock lock(mutex_);
    if (reserved_ + size > capacity_) return std::nullopt;
    reserved_ += size;
    unfinished_ += queries.size();
    for (const Query* query : queries) {
      futures.push_back(waiting_.emplace_back(std::make_shared<Ticket>(query))->found.get_future());
    }
  }
  changed_.notify_all();
  // All of them, even after a failure, as the workers still read the queries.
  for (const auto& future : futures) future.wait();
  {
    const std::scoped_lock lock(mutex_);
    reserved_ -= size;
  }
  std::vector<SearchResult> found;
  found.reserve(futures.size());
  for (auto& future : futures) found.push_back(future.get());
  return found;
}

// A failure goes to those in the batch, and the worker starts a new one.
void SearchQueue::work() {
  while (true) {
    Tickets taken;
    try {
      return run_batches(taken);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      unfinished_ -= taken.size();
      for (const auto& ticket : taken) ticket->found.set_exception(std::current_exception());
    }
  }
}

void SearchQueue::run_batches(Tickets& taken) {
  EnsembleScorer scorer(translator_.ensemble());
  SearchBatch batch(scorer, translator_.config().decoding);
  for (size_t finished = 0;;) {
    {
      std::unique_lock lock(mutex_);
      unfinished_ -= finished;
      changed_.wait(lock, [&] { return batch.size() > 0 || !waiting_.empty() || is_closed_; });
      if (batch.size() == 0 && waiting_.empty()) return;
      // No more than its share, or the others would stand idle.
      while (!waiting_.empty() && batch.has_room() && batch.size() * worker_count_ < unfinished_) {
        const auto ticket = taken.emplace_back(std::move(waiting_.front()));
        waiting_.pop_front();
        batch.add(*ticket->query, [&taken, ticket](SearchResult found) {
          ticket->found.set_value(std::move(found));
          std::erase(taken, ticket);
        });
      }
    }
    const size_t before = batch.size();
    batch.step();
    finished = before - batch.size();
  }
}

}  // namespace tolk
