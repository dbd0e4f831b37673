#include "train/parallel/ranks.h"

#include "base/environment.h"
#include "base/error.h"

#ifdef TOLK_WITH_MPI
#include <mpi.h>
#include <sched.h>

#include <array>
#include <thread>

#include "base/clock.h"
#include "base/interrupt.h"
#endif

namespace tolk {
namespace {

// Starting MPI takes time and opens sockets, so a lone process does not.
bool was_launched_as_rank() {
  if (environment("PMI_SIZE") == "1" || environment("OMPI_COMM_WORLD_SIZE") == "1") return false;
  return !(environment("PMI_RANK") + environment("PMI_ID") + environment("PMIX_RANK")).empty();
}

}  // namespace

#ifdef TOLK_WITH_MPI

namespace {

// Calls exchange(floats, count) on each tensor, a bucket at a time. That bounds MPI's own buffers,
// and the copy that a GPU's tensor needs in the CPU's memory, which any MPI can reach.
void in_buckets(const std::vector<Tensor>& tensors, const auto& exchange) {
  constexpr int64_t kBucketFloats = 1 << 20;
  for (const Tensor& tensor : tensors) {
    for (const Tensor& bucket : tensor.view({-1}).split(kBucketFloats)) {
      const Tensor on_host = bucket.cpu();
      exchange(on_host.data_ptr<float>(), static_cast<int>(on_host.numel()));
      bucket.copy_(on_host);  // nothing, if they are the same
    }
  }
}

}  // namespace

Ranks::Ranks() : uses_mpi_(was_launched_as_rank()) {
  if (!uses_mpi_) return;
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
  if (count_ == 1 && !environment("OMPI_COMM_WORLD_SIZE").empty()) {
    refuse("this mpirun is of another MPI than tolk was built with; use .deps/tolk/bin/mpirun");
  }

  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &local_rank_);
  MPI_Comm_size(host, &local_count_);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof(own), &own);
  std::vector<cpu_set_t> masks(local_count_);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, masks.data(), sizeof(own), MPI_BYTE, host);
  sharing_cores_ = static_cast<int>(
      std::ranges::count_if(masks, [&](const cpu_set_t& mask) { return CPU_EQUAL(&mask, &own); }));
  MPI_Comm_free(&host);
}

Ranks::~Ranks() {
  if (!uses_mpi_) return;
  if (std::uncaught_exceptions() > 0 && !has_failed_) all_reduce_status(/*failing=*/true);
  MPI_Finalize();
}

void Ranks::all_reduce_status(bool failing) {
  constexpr double kSecondsToSpin = 0.002;
  std::array<int, 2> status{failing ? 1 : 0, InterruptGuard::interrupted() ? 1 : 0};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, status.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  const Stopwatch clock;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (clock.seconds() > kSecondsToSpin)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (status[1] != 0) InterruptGuard::interrupt();
  has_failed_ = status[0] != 0;
}

void Ranks::barrier() {
  all_reduce_status(/*failing=*/false);
  if (has_failed_) throw OtherRankFailed();
}

void Ranks::broadcast(std::vector<std::string>& texts) {
  if (count_ == 1) return;
  barrier();
  const auto agree_on_size = [](auto& container) {
    uint64_t size = container.size();
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    container.resize(size);
  };
  agree_on_size(texts);
  for (std::string& text : texts) {
    agree_on_size(text);
    MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_BYTE, 0, MPI_COMM_WORLD);
  }
}

void Ranks::broadcast(const std::vector<Tensor>& tensors) {
  if (count_ == 1) return;
  barrier();
  in_buckets(tensors, [](float* floats, int count) {
    MPI_Bcast(floats, count, MPI_FLOAT, 0, MPI_COMM_WORLD);
  });
}

void Ranks::all_reduce(const std::vector<Tensor>& tensors) {
  if (count_ == 1) return;
  barrier();
  in_buckets(tensors, [](float* floats, int count) {
    MPI_Allreduce(MPI_IN_PLACE, floats, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  });
}

#else

Ranks::Ranks() {
  if (was_launched_as_rank()) refuse("this tolk was built without MPI; start it without mpirun");
}

// One process has nobody to tell.
Ranks::~Ranks() = default;
void Ranks::broadcast(std::vector<std::string>& /*texts*/) {}
void Ranks::broadcast(const std::vector<Tensor>& /*tensors*/) {}
void Ranks::all_reduce(const std::vector<Tensor>& /*tensors*/) {}

#endif

}  // namespace tolk
