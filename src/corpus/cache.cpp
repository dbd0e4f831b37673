#include "corpus/cache.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <chrono>
#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/locked_folder.h"
#include "base/log.h"
#include "base/sha256.h"

namespace tolk {
namespace {

// Raise it when an entry's layout, or what reading a corpus gives, changes.
constexpr int kCacheVersion = 4;
constexpr uintmax_t kBytesWorthKeeping = 8 << 20;
constexpr auto kKeptUnused = std::chrono::days(30);

std::string short_hash(std::string_view text) { return sha256(text).substr(0, 16); }

uint32_t crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// An entry ends with the checksum of the rest.
std::optional<MappedFile> sound_entry(const Path& file) {
  if (!fs::exists(file)) return std::nullopt;
  MappedFile entry(File(file, O_RDONLY));
  if (entry.bytes().size() < sizeof(uint32_t)) return std::nullopt;
  std::string_view end = entry.bytes().substr(entry.bytes().size() - sizeof(uint32_t));
  entry.drop_last(sizeof(uint32_t));
  return take_value<uint32_t>(end) == crc_of(entry.bytes()) ? std::optional(entry) : std::nullopt;
}

void mark_as_used(const Path& path) {
  std::error_code ignored;  // another user's entry
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

bool is_unused(const fs::directory_entry& entry) {
  std::error_code error;
  return entry.last_write_time(error) < fs::file_time_type::clock::now() - kKeptUnused && !error;
}

void remove_unused(const Path& root) {
  const std::regex ours("corpus-[0-9a-f]{16}");
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root, ignored)) {
    if (std::regex_match(entry.path().filename().string(), ours) && is_unused(entry)) {
      fs::remove_all(entry, ignored);
    }
  }
}

}  // namespace

CorpusCache::CorpusCache(const DataOptions& data) : folder_(temporary_folder()) {
  std::string names;
  uintmax_t bytes = 0;
  for (const Path& file : data.training_files()) {
    if (!fs::is_regular_file(file)) return;
    names += fs::canonical(file).string() + '\n';
    bytes += fs::file_size(file);
  }
  if (data.cache.empty() && bytes < kBytesWorthKeeping) return;

  const Path root = data.cache.empty() ? data_folder() / "encoded" : data.cache;
  const Path folder = root / ("corpus-" + short_hash(names));
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    if (!data.cache.empty()) refuse("{}: cannot write here; choose another data.cache", root);
    log::warn("cannot write to {}; data.cache can name a folder for the encoded corpus", root);
    return;
  }
  folder_ = folder;
  lock_.emplace(folder_ / kLockFile, O_RDWR | O_CREAT).lock();
  mark_as_used(folder_);
  remove_unused(root);
  remove_partial_files(folder_);

  std::string checksums;
  for (const Path& file : data.training_files()) checksums += sha256_of_file(file);
  contents_ = short_hash(fmt::format("{} {}", kCacheVersion, checksums));
  bool was_stale = false;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().filename() == kLockFile) continue;
    const bool is_stale = !entry.path().filename().string().starts_with(contents_);
    if (is_stale || is_unused(entry)) fs::remove(entry, error);
    was_stale |= is_stale;
  }
  if (was_stale) log::info("The corpus has changed since it was cached; rebuilding the cache");
}

MappedFile CorpusCache::get(std::string_view kind, std::string_view key,
                            const std::function<void(BufferedWriter&)>& make) const {
  if (contents_.empty()) return map_temporary(folder_, make);
  const Path name = folder_ / fmt::format("{}-{}.{}", contents_, short_hash(key), kind);
  mark_as_used(name);
  if (const auto entry = sound_entry(name)) return *entry;

  AtomicFile file(name);
  BufferedWriter writer(file.partial());
  make(writer);
  writer.flush();
  const MappedFile entry(file.partial());
  writer.write_value(crc_of(entry.bytes()));
  writer.flush();
  file.commit();
  return entry;
}

}  // namespace tolk
