#pragma once

#include <exception>
#include <string>
#include <vector>

#include "ops/tensor.h"

namespace tolk {

// Thrown on the other ranks when one has failed. That one says why.
struct OtherRankFailed : std::exception {};

// The processes that mpirun started, or this one alone. All must make the same calls.
class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  // If an exception is on its way out, ends the others' next call with OtherRankFailed.
  ~Ranks();

  int rank() const { return rank_; }
  int count() const { return count_; }
  int local_rank() const { return local_rank_; }
  int local_count() const { return local_count_; }
  // The local ranks that may run on the same cores as this one.
  int sharing_cores() const { return sharing_cores_; }

  // From rank 0 to all.
  void broadcast(std::vector<std::string>& texts);
  void broadcast(const std::vector<Tensor>& tensors);
  // Each contiguous tensor becomes its sum over the ranks.
  void all_reduce(const std::vector<Tensor>& tensors);

 private:
  // Tells all whether any rank has failed or had a signal. It waits without spinning on a core.
  void all_reduce_status(bool failing);
  void barrier();

  bool uses_mpi_ = false;
  bool has_failed_ = false;
  int rank_ = 0;
  int count_ = 1;
  int local_rank_ = 0;
  int local_count_ = 1;
  int sharing_cores_ = 1;
};

}  // namespace tolk
