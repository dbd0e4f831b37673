#include <fcntl.h>

#include <catch2/generators/catch_generators.hpp>

#include "base/clock.h"
#include "base/locked_folder.h"
#include "base/machine.h"
#include "base/sha256.h"
#include "support/files.h"
#include "support/refusal.h"

namespace tolk::test {

TEST_CASE("durations are read and written") {
  CHECK(parse_duration("90s") == 90);
  CHECK(parse_duration("1h30m") == 5400);
  CHECK(parse_duration("0.5d") == 43'200);
  const std::string wrong = GENERATE("", "10", "m", "10x", "-5m", "0s", "infs", "5m 3s");
  CHECK_THAT(refusal([&] { parse_duration(wrong); }), has("like 90s"));
  CHECK(format_duration(59.6) == "1m00s");
  CHECK(format_duration(7500) == "2h05m");
}

TEST_CASE("a file that is not committed changes nothing") {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "old");
  AtomicFile(file).write("new");
  CHECK(read_file(file) == "old");
  CHECK(std::distance(fs::directory_iterator(scratch.path()), {}) == 1);
}

TEST_CASE("SHA-256 gives the standard's example") {
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("CPUs are in one cache domain unless their cache, node or socket differs") {
  const Scratch root;
  const std::vector<int> cpus = cache_domains(root.path()).at(0);
  if (cpus.size() < 2) SKIP("there is one CPU");
  const std::string first = fmt::format("sys/devices/system/cpu/cpu{}/", cpus.front());
  root.write(first + GENERATE("cache/index3/shared_cpu_list", "node1/meminfo",
                              "topology/physical_package_id"),
             "7-9\n");
  CHECK(cache_domains(root.path()) ==
        std::vector<std::vector<int>>{{cpus.begin() + 1, cpus.end()}, {cpus.front()}});
}

TEST_CASE("a container's limits bound the cores and the memory") {
  const Scratch root;
  const int all_cores = usable_cores(root.path());
  SECTION("cgroups v2, with the limit on a parent") {
    root.write("proc/self/cgroup", "0::/pod/job\n");
    root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/pod/job/memory.max", "max\n");
    CHECK(usable_cores(root.path()) == all_cores);
    root.write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    root.write("sys/fs/cgroup/pod/memory.max", "1000000\n");
  }
  SECTION("cgroups v1") {
    root.write("proc/self/cgroup", "5:memory:/\n4:cpu,cpuacct:/\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    CHECK(usable_cores(root.path()) == all_cores);
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
  }
  CHECK(usable_cores(root.path()) == 1);
  CHECK(usable_memory(root.path()) == 1e6);
}

TEST_CASE("a replaced file keeps its mode, and a live writer its partial file") {
  const Scratch scratch;
  const fs::path file = scratch.write("file", "old");
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, own);
  const fs::path abandoned = scratch.write("other.1.tolk-partial", "");
  AtomicFile writer(file);
  remove_partial_files(scratch.path());
  CHECK_FALSE(fs::exists(abandoned));
  writer.write("new");
  writer.commit();
  CHECK(read_file(file) == "new");
  CHECK(fs::status(file).permissions() == own);
}

TEST_CASE("a folder is held by a file that is open for writing, as NFS needs") {
  const Scratch scratch;
  const auto lock = [&] {
    return lock_folder(scratch / "run", scratch / "run/marker", {"trainer", "a run"});
  };
  const File held = lock();
  CHECK((fcntl(held.descriptor(), F_GETFL) & O_ACCMODE) == O_RDWR);
  CHECK_THAT(refusal(lock), has("another trainer"));
}

}  // namespace tolk::test
