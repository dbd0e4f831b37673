#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "translate/text_translator.h"

namespace tolk {

// Searches for many callers at once. Each worker has a batch, which waiting sentences join between
// two steps, so that nobody waits for another's sentence to end.
class SearchQueue {
 public:
  // At most `capacity` translations are waiting or under way.
  SearchQueue(const TextTranslator& translator, int workers, size_t capacity);
  SearchQueue(const SearchQueue&) = delete;
  SearchQueue& operator=(const SearchQueue&) = delete;
  ~SearchQueue();

  // Waits for the results. Nothing, at once, if there is no room for them all.
  std::optional<std::vector<SearchResult>> search(std::span<const Query* const> queries);

 private:
  struct Ticket {
    const Query* query;
    std::promise<SearchResult> found;
  };
  using Tickets = std::vector<std::shared_ptr<Ticket>>;

  // Both return when the queue closes.
  void work();
  void run_batches(Tickets& taken);

  const TextTranslator& translator_;
  const size_t worker_count_;
  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Ticket>> waiting_;
  size_t reserved_ = 0;    // of the capacity
  size_t unfinished_ = 0;  // sentences
  bool is_closed_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace tolk
