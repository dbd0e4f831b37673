#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "model/parameters.h"
#include "train/parallel/nccl.h"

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

  // If each rank has a GPU of its own, tensors then go by NCCL, and not through the hosts' memory.
  void use_device(at::Device device);
  bool uses_nccl() const { return nccl_.has_value(); }

  void barrier();
  // From one rank to all.
  void broadcast(std::vector<std::string>& texts);
  void broadcast(const NamedTensors& tensors, int root = 0);
  // Each value becomes its sum over the ranks.
  void all_reduce(const Tensor& doubles);
  // Rank r has the right values from bounds[r] to bounds[r + 1]. Afterwards all have them all.
  void all_gather(const Tensor& flat, const std::vector<int64_t>& bounds);

  // Starts to sum `floats` over the ranks, into the root's. These two may come from any thread, one
  // at a time. The others must be sure to come too, so a barrier() goes before the first.
  void start_reduce(const Tensor& floats, int root);
  // MPI moves data only while it is called.
  void advance_reduces();
  void finish_reduces();

 private:
  struct Reduce;

  // Tells all whether any rank has failed or had a signal. A long wait does not spin on a core.
  void all_reduce_status(bool failing);

  std::optional<Nccl> nccl_;
  std::vector<Reduce> reduces_;  // under way
  size_t finished_reduces_ = 0;
  bool uses_mpi_ = false;
  bool has_failed_ = false;
  int rank_ = 0;
  int count_ = 1;
  int local_rank_ = 0;
  int local_count_ = 1;
  int sharing_cores_ = 1;
};

}  // namespace tolk
