#include "train/parallel/nccl.h"

#include <c10/core/DeviceGuard.h>
#include <c10/core/Event.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <dlfcn.h>

#include <array>

#include "base/error.h"

namespace tolk {
namespace {

// From NCCL 2's C interface.
using UniqueId = std::array<char, 128>;
constexpr int kSum = 0;
int type_of(const Tensor& tensor) { return tensor.scalar_type() == at::kDouble ? 8 : 7; }

template <typename... Arguments>
void call_nccl(const char* name, Arguments... arguments) {
  const int status =
      reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
  if (status != 0) fail("{} failed with status {}; NCCL_DEBUG=WARN shows why", name, status);
}

size_t count_of(const Tensor& tensor) { return tensor.numel(); }

c10::impl::VirtualGuardImpl gpus() { return {at::kCUDA}; }

void make_wait(const at::Stream& later, const at::Stream& earlier) {
  c10::Event event(at::kCUDA);
  event.record(earlier);
  event.block(later);
}

}  // namespace

bool Nccl::is_available() { return dlsym(RTLD_DEFAULT, "ncclCommInitRank") != nullptr; }

std::string Nccl::new_id() {
  UniqueId id{};
  call_nccl("ncclGetUniqueId", &id);
  return {id.data(), id.size()};
}

Nccl::Nccl(const std::string& id, int rank, int count, at::Device device)
    : stream_(gpus().getStreamFromGlobalPool(device, /*isHighPriority=*/true)) {
  UniqueId bytes{};
  id.copy(bytes.data(), bytes.size());
  const c10::DeviceGuard on_own_gpu(stream_.device());
  call_nccl("ncclCommInitRank", &communicator_, count, bytes, rank);
}

// Not ncclCommDestroy, which would wait for a rank that has failed.
Nccl::~Nccl() {
  reinterpret_cast<int (*)(void*)>(dlsym(RTLD_DEFAULT, "ncclCommAbort"))(communicator_);
}

void Nccl::start(const auto& collective) {
  const c10::DeviceGuard on_own_gpu(stream_.device());
  make_wait(stream_, gpus().getStream(stream_.device()));
  collective(stream_.native_handle());
}

void Nccl::reduce(const Tensor& tensor, int root) {
  start([&, data = tensor.data_ptr()](void* stream) {
    call_nccl("ncclReduce", data, data, count_of(tensor), type_of(tensor), kSum, root,
              communicator_, stream);
  });
}

void Nccl::all_reduce(const Tensor& tensor) {
  start([&, data = tensor.data_ptr()](void* stream) {
    call_nccl("ncclAllReduce", data, data, count_of(tensor), type_of(tensor), kSum, communicator_,
              stream);
  });
}

void Nccl::broadcast(const Tensor& tensor, int root) {
  start([&, data = tensor.data_ptr()](void* stream) {
    call_nccl("ncclBroadcast", data, data, count_of(tensor), type_of(tensor), root, communicator_,
              stream);
  });
}

void Nccl::join() { make_wait(gpus().getStream(stream_.device()), stream_); }

}  // namespace tolk
