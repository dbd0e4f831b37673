#pragma once

#include "corpus/spool.h"

namespace tolk {

// Which sentences a model was trained on, as sorted 64-bit hashes of the sources.
class SourceIndex {
 public:
  static void write(const Spool& text, BufferedWriter& into);
  explicit SourceIndex(MappedFile hashes) : hashes_(std::move(hashes)) {}

  int64_t count_known(std::span<const std::string> sentences) const;
  std::string_view bytes() const { return hashes_.bytes(); }

 private:
  MappedFile hashes_;
};

}  // namespace tolk
