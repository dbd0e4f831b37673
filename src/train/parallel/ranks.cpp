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
  // mpirun inside a step of one task sets a size of its own.
  const bool has_own_size =
      !(environment("PMI_SIZE") + environment("OMPI_COMM_WORLD_SIZE")).empty();
  if (!has_own_size && environment("SLURM_STEP_NUM_TASKS") == "1") return false;
  return !(environment("PMI_RANK") + environment("PMI_ID") + environment("PMIX_RANK")).empty();
}

// Otherwise each of srun's tasks would train alone, on all the data.
void check_is_only_task() {
  std::string tasks = environment("SLURM_STEP_NUM_TASKS");
  // A batch script has the job's count too, but is no step.
  if (tasks.empty() && !environment("SLURM_STEP_ID").empty()) tasks = environment("SLURM_NTASKS");
  const bool is_in_shell = !environment("SLURM_PTY_PORT").empty();
  if (tasks.empty() || tasks == "1" || is_in_shell) return;
  refuse(
      "srun started {} tasks, but MPI sees one; use srun --mpi=pmi2 and a tolk built with MPI.\n"
      "For tasks that each train a run of their own, set SLURM_STEP_NUM_TASKS=1 in them",
      tasks);
}

}  // namespace

#ifdef TOLK_WITH_MPI

namespace {

constexpr const char* kOtherMpi =
    "this mpirun is of another MPI than tolk was built with; use .deps/tolk/bin/mpirun";

// Open MPI's mpirun and srun --mpi=pmix speak only PMIx. An MPICH without it aborts as it starts.
bool lacks_launchers_pmix() {
  if (!(environment("PMI_RANK") + environment("PMI_ID")).empty()) return false;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int size = 0;
  MPI_Get_library_version(text.data(), &size);
  const std::string_view version = text.data();
  return version.starts_with("MPICH") && version.find("pmix") == std::string_view::npos;
}

}  // namespace

// Without NCCL, a GPU's tensors go through the CPU's memory, which any MPI can reach. On a CPU,
// cpu() and the copy back do nothing.
struct Ranks::Reduce {
  Tensor result;  // on the root
  Tensor on_host;
  MPI_Request request = MPI_REQUEST_NULL;
};

Ranks::Ranks() : uses_mpi_(was_launched_as_rank()) {
  if (!uses_mpi_) {
    check_is_only_task();
    return;
  }
  if (lacks_launchers_pmix()) {
    if (environment("OMPI_COMM_WORLD_SIZE").empty()) check_is_only_task();
    refuse(kOtherMpi);
  }
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  if (threading < MPI_THREAD_SERIALIZED) fail("this MPI cannot be called from several threads");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
  if (count_ == 1 && !environment("OMPI_COMM_WORLD_SIZE").empty()) refuse(kOtherMpi);
  if (count_ == 1) check_is_only_task();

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
  nccl_.reset();
  MPI_Finalize();
}

void Ranks::use_device(at::Device device) {
  if (count_ == 1) return;
  const bool has_own_gpu =
      device.is_cuda() &&
      (local_count_ == 1 ||
       (std::cmp_less_equal(local_count_, at::getNumGPUs()) && device.index() == local_rank_));
  int all_can = has_own_gpu && Nccl::is_available() ? 1 : 0;
  barrier();
  MPI_Allreduce(MPI_IN_PLACE, &all_can, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (all_can == 0) return;
  std::vector<std::string> id;
  if (rank_ == 0) id.push_back(Nccl::new_id());
  broadcast(id);
  nccl_.emplace(id.front(), rank_, count_, device);
}

void Ranks::all_reduce_status(bool failing) {
  // Longer than ranks differ within a step, as a core that has slept is slow to start again.
  constexpr double kSecondsToSpin = 0.05;
  std::array<int, 2> status{failing ? 1 : 0, InterruptGuard::interrupted() ? 1 : 0};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, status.data(), 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  const Stopwatch clock;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::yield();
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

void Ranks::broadcast(const NamedTensors& tensors, int root) {
  if (count_ == 1) return;
  barrier();
  if (nccl_) {
    for (const auto& [name, tensor] : tensors) nccl_->broadcast(tensor, root);
    return nccl_->join();
  }
  for (const auto& [name, tensor] : tensors) {
    const Tensor on_host = tensor.cpu();
    MPI_Bcast(on_host.data_ptr(), static_cast<int>(on_host.numel()), MPI_FLOAT, root,
              MPI_COMM_WORLD);
    tensor.copy_(on_host);
  }
}

void Ranks::all_reduce(const Tensor& doubles) {
  barrier();
  if (nccl_) {
    nccl_->all_reduce(doubles);
    return nccl_->join();
  }
  const Tensor on_host = doubles.cpu();
  MPI_Allreduce(MPI_IN_PLACE, on_host.data_ptr(), static_cast<int>(on_host.numel()), MPI_DOUBLE,
                MPI_SUM, MPI_COMM_WORLD);
  doubles.copy_(on_host);
}

void Ranks::all_gather(const Tensor& flat, const std::vector<int64_t>& bounds) {
  barrier();
  if (nccl_) {
    for (int rank = 0; rank < count_; ++rank) {
      nccl_->broadcast(flat.slice(0, bounds[rank], bounds[rank + 1]), rank);
    }
    return nccl_->join();
  }
  // In cache lines, at which all parameters start, so that an int can count any model.
  constexpr int kLineFloats = 16;
  std::vector<int> starts;
  std::vector<int> counts;
  for (int rank = 0; rank < count_; ++rank) {
    starts.push_back(static_cast<int>(bounds[rank] / kLineFloats));
    counts.push_back(static_cast<int>((bounds[rank + 1] - bounds[rank]) / kLineFloats));
  }
  const Tensor on_host = flat.cpu();
  MPI_Datatype line = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(kLineFloats, MPI_FLOAT, &line);
  MPI_Type_commit(&line);
  MPI_Allgatherv(MPI_IN_PLACE, 0, line, on_host.data_ptr(), counts.data(), starts.data(), line,
                 MPI_COMM_WORLD);
  MPI_Type_free(&line);
  flat.copy_(on_host);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow a request between calls
void Ranks::start_reduce(const Tensor& floats, int root) {
  if (nccl_) return nccl_->reduce(floats, root);
  Reduce& reduce = reduces_.emplace_back(root == rank_ ? floats : Tensor(), floats.cpu());
  void* const data = reduce.on_host.data_ptr();
  MPI_Ireduce(root == rank_ ? MPI_IN_PLACE : data, root == rank_ ? data : nullptr,
              static_cast<int>(floats.numel()), MPI_FLOAT, MPI_SUM, root, MPI_COMM_WORLD,
              &reduce.request);
}

void Ranks::advance_reduces() {
  for (int done = 1; done != 0 && finished_reduces_ < reduces_.size(); finished_reduces_ += done) {
    MPI_Test(&reduces_[finished_reduces_].request, &done, MPI_STATUS_IGNORE);
  }
}

void Ranks::finish_reduces() {
  barrier();  // MPI_Wait would spin until the slowest rank is there
  if (nccl_) nccl_->join();
  for (Reduce& reduce : reduces_) {
    MPI_Wait(&reduce.request, MPI_STATUS_IGNORE);
    if (reduce.result.defined()) reduce.result.copy_(reduce.on_host);
  }
  reduces_.clear();
  finished_reduces_ = 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

#else

struct Ranks::Reduce {};

Ranks::Ranks() {
  if (was_launched_as_rank()) refuse("this tolk was built without MPI; start it without mpirun");
  check_is_only_task();
}

// One process has nobody to tell.
Ranks::~Ranks() = default;
void Ranks::broadcast(std::vector<std::string>& /*texts*/) {}
void Ranks::broadcast(const NamedTensors& /*tensors*/, int /*root*/) {}
void Ranks::barrier() {}
void Ranks::use_device(at::Device /*device*/) {}
void Ranks::all_reduce(const Tensor& /*doubles*/) {}
void Ranks::all_gather(const Tensor& /*flat*/, const std::vector<int64_t>& /*bounds*/) {}
void Ranks::start_reduce(const Tensor& /*floats*/, int /*root*/) {}
void Ranks::advance_reduces() {}
void Ranks::finish_reduces() {}

#endif

}  // namespace tolk
