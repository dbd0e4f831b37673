#include "corpus/fetch.h"

#include <fcntl.h>

#include <algorithm>

#include "base/download.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/locked_folder.h"
#include "base/log.h"
#include "base/sha256.h"
#include "corpus/unpack.h"

namespace tolk {
namespace {

void check_sum(const Path& file, const std::string& checksum, const std::string& address) {
  constexpr size_t kMd5Digits = 32;
  if ((checksum.size() == kMd5Digits ? md5_of_file(file) : sha256_of_file(file)) == checksum)
    return;
  refuse("{}: wrong checksum; it is damaged, or not the file that tolk knows", address);
}

class Fetcher {
 public:
  explicit Fetcher(const Dataset& dataset) : dataset_(dataset), folder_(folder_of(dataset)) {
    if (!mirror_.empty()) mirror_ += "/" + dataset.folder + "/";
  }

  void get_file(const std::string& name, const std::string& checksum) {
    const auto is_sound = [&] {
      return fs::exists(folder_ / name) && sha256_of_file(folder_ / name) == checksum;
    };
    if (is_sound() || (begin() && is_sound())) return;
    const std::string address = (mirror_.empty() ? dataset_.home + "/" : mirror_) + name;
    AtomicFile file(folder_ / name);
    get(address, file.partial());
    check_sum(file.partial().path(), checksum, address);
    file.commit();
  }

  void get_from_archive(const std::string& home, Dataset::ByFile members) {
    const auto is_there = [&](const auto& file) { return fs::exists(folder_ / file.first); };
    if (std::ranges::all_of(members, is_there)) return;
    begin();
    std::map<std::string, Path> files_by_member;
    for (const auto& file : members) {
      if (is_there(file) || get_unpacked_copy(file.first)) continue;
      files_by_member[file.second] = folder_ / file.first;
    }
    if (files_by_member.empty()) return;
    const std::string name = Path(home).filename();
    const std::string address = mirror_.empty() ? home : mirror_ + name;
    log::info("Fetching {}", address);
    AtomicFile archive(folder_ / name);  // never committed
    get(address, archive.partial());
    if (const auto known = dataset_.archive_checksums.find(home);
        known != dataset_.archive_checksums.end()) {
      check_sum(archive.partial().path(), known->second, address);
    }
    unpack(archive.partial().path(), files_by_member, address);
  }

  bool has_begun() const { return lock_.has_value(); }

 private:
  // Waits for any other process that fetches this set. True the first time.
  bool begin() {
    if (lock_) return false;
    fs::create_directories(folder_);
    lock_.emplace(fs::path(folder_).concat(kLockFile), O_RDWR | O_CREAT).lock();
    remove_partial_files(folder_);
    return true;
  }

  // A mirror may hold a file itself, if it is gzip, whose own checksum then shows that it is whole.
  bool get_unpacked_copy(const std::string& name) const {
    if (mirror_.empty() || !name.ends_with(".gz")) return false;
    AtomicFile file(folder_ / name);
    if (!download(mirror_ + name, file.partial())) return false;
    check_gzip(file.partial().path(), mirror_ + name);
    file.commit();
    return true;
  }

  static void get(const std::string& address, File& into) {
    try {
      if (!download(address, into)) fail("cannot download {}: not found", address);
    } catch (const std::runtime_error& error) {
      fail("{}. TOLK_DATA_MIRROR can name a folder or address with a copy", error.what());
    }
  }

  const Dataset& dataset_;
  Path folder_;
  std::string mirror_ = environment("TOLK_DATA_MIRROR");
  std::optional<File> lock_;
};

}  // namespace

Path folder_of(const Dataset& dataset) { return data_folder() / dataset.folder; }

void fetch(const Dataset& dataset, const std::vector<std::string>& files) {
  const auto is_unwanted = [&](const auto& file) {
    return !files.empty() && std::ranges::count(files, file.first) == 0;
  };
  Fetcher fetcher(dataset);
  // Loose files are small, and the test sets among them are wanted after training.
  for (const auto& [name, checksum] : dataset.checksums) fetcher.get_file(name, checksum);
  for (auto [address, members] : dataset.archives) {
    std::erase_if(members, is_unwanted);
    fetcher.get_from_archive(address, members);
  }
  if (fetcher.has_begun()) log::info("Fetched {}", dataset.credit);
}

}  // namespace tolk
