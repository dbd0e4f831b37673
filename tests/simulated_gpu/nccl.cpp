// NCCL's calls, by MPI on the simulated GPU's memory.
#include <mpi.h>

#include <array>
#include <cstddef>

namespace {

using UniqueId = std::array<char, 128>;

MPI_Comm ranks_of(void* communicator) { return *static_cast<MPI_Comm*>(communicator); }
MPI_Datatype type_of(int type) {
  return type == 7 ? MPI_FLOAT : type == 8 ? MPI_DOUBLE : MPI_DATATYPE_NULL;
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NCCL's names
#pragma GCC visibility push(default)
extern "C" {

int ncclGetUniqueId(UniqueId* id) {
  id->fill('x');
  return 0;
}

int ncclCommInitRank(void** communicator, int /*count*/, UniqueId id, int rank) {
  static MPI_Comm ranks = MPI_COMM_NULL;
  *communicator = &ranks;
  return id.back() == 'x' && rank == own_rank() ? MPI_Comm_dup(MPI_COMM_WORLD, &ranks) : 1;
}

int ncclCommAbort(void* communicator) {
  return MPI_Comm_free(static_cast<MPI_Comm*>(communicator));
}

int ncclReduce(const void* from, void* to, size_t count, int type, int /*sum*/, int root,
               void* communicator, void* /*stream*/) {
  return MPI_Reduce(root == own_rank() ? MPI_IN_PLACE : from, root == own_rank() ? to : nullptr,
                    static_cast<int>(count), type_of(type), MPI_SUM, root, ranks_of(communicator));
}

int ncclAllReduce(const void* /*same*/, void* to, size_t count, int type, int /*sum*/,
                  void* communicator, void* /*stream*/) {
  return MPI_Allreduce(MPI_IN_PLACE, to, static_cast<int>(count), type_of(type), MPI_SUM,
                       ranks_of(communicator));
}

int ncclBroadcast(const void* /*same*/, void* to, size_t count, int type, int root,
                  void* communicator, void* /*stream*/) {
  return MPI_Bcast(to, static_cast<int>(count), type_of(type), root, ranks_of(communicator));
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
