#pragma once

#include <functional>
#include <optional>

#include "base/mapped_file.h"
#include "config/options.h"

namespace tolk {

// Keeps what was computed from a corpus, for as long as the corpus's bytes stay the same. While it
// lives, other processes that want the same corpus wait, and then find the work done.
class CorpusCache {
 public:
  // Nothing is kept for a pipe, or, unless data.cache names a folder, for a small corpus.
  explicit CorpusCache(const DataOptions& data);

  // What `make` writes. It is called only if there is no sound entry of this kind and key.
  MappedFile get(std::string_view kind, std::string_view key,
                 const std::function<void(BufferedWriter&)>& make) const;

  // Where there is room for temporary files of the corpus's size.
  const Path& folder() const { return folder_; }

 private:
  Path folder_;
  std::string contents_;  // a checksum of the corpus; empty if nothing is kept
  std::optional<File> lock_;
};

}  // namespace tolk
