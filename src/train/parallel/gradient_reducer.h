#pragma once

#include <condition_variable>

#include "model/parameters.h"
#include "train/parallel/ranks.h"

namespace tolk {

// Sums the gradients of the thread groups' replicas, and of the ranks, while the backward pass goes
// on. The flat buffers are cut into buckets, which become final from the last layer to the first.
// Each is summed by one group into the first replica's buffer, and then reduced to the rank that
// updates it. The order of the additions is fixed, so the sums do not depend on timing.
class GradientReducer {
 public:
  // Allocates the gradients of each group's replica. Rank r owns the trained parameters from
  // first_owned[r] up to first_owned[r + 1].
  GradientReducer(const std::vector<Parameters*>& replicas, const std::vector<size_t>& first_owned,
                  Ranks* ranks);
  GradientReducer(const GradientReducer&) = delete;
  GradientReducer& operator=(const GradientReducer&) = delete;
  ~GradientReducer();

  void begin_step();
  // Each group calls these three in a step. It must call the last even if it has failed, or the
  // others would wait for ever.
  void zero_gradients(int group) const { groups_[group].gradients.zero_(); }
  void begin_last_pass(int group);
  void finish(int group);
  // Lets a group begin again after a failure. False if some of its gradients may have been sent.
  bool restart(int group);
  // Waits for the ranks.
  void end_step();

 private:
  struct Bucket {
    int64_t begin;
    int64_t end;
    int owner;
    bool is_summed = false;
  };

  struct Group {
    Tensor gradients;
    std::vector<std::function<void()>> hook_removers;
    bool is_in_last_pass = false;
    std::vector<bool> is_final;  // of each trained parameter
    size_t final_from = 0;       // all from this one on are
    size_t next_bucket = 0;      // that this group sums
  };

  void watch(int group, size_t index, const Tensor& parameter);
  void mark_final(int group, size_t index);
  bool is_ready(const Bucket& bucket) const;
  void sum_buckets(int group, std::unique_lock<std::mutex>& lock, bool waits);

  std::vector<int64_t> offsets_;  // of the trained parameters in a flat buffer, and its size
  std::vector<Bucket> buckets_;   // from the buffer's end to its start
  std::vector<Group> groups_;
  Ranks* ranks_;
  std::mutex mutex_;
  std::condition_variable advanced_;
  size_t next_to_send_ = 0;
};

}  // namespace tolk
