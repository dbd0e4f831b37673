#pragma once

#include <functional>
#include <vector>

#include "base/mapped_file.h"
#include "config/options.h"
#include "corpus/drops.h"
#include "corpus/readers/pairs.h"

namespace tolk {

// Null if a Spool of `data` would take the pair.
const char* reason_to_drop(const RawPair& pair, const DataOptions& data);

// The training text, read once and kept in a temporary file: it may come from a pipe, and may be
// larger than memory.
class Spool {
 public:
  // Leaves out pairs with a flaw, or with a side that is empty or too long for any tokenizer. If
  // more than one in a hundred of a corpus is broken, it has another encoding and is refused.
  Spool(const DataOptions& data, const Path& folder, Drops& drops);
  // Just what `fill` adds.
  using Add = std::function<void(const PairView&)>;
  Spool(const Path& folder, const std::function<void(const Add&)>& fill);

  size_t size() const { return size_; }
  void for_each(const std::function<void(const PairView&)>& visit) const;
  void remove_if(const std::function<bool(const PairView&)>& goes);

 private:
  // visit(pair, index), where indices count the removed pairs too.
  void walk(const auto& visit) const;

  MappedFile records_;
  std::vector<bool> removed_;
  size_t size_ = 0;
};

}  // namespace tolk
