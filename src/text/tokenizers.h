#pragma once

#include <map>
#include <optional>

#include "text/tokenizer.h"

namespace tolk {

// A model's subwords: one tokenizer for both languages, or one for each.
class Tokenizers {
 public:
  using Files = std::map<std::string, std::string>;  // bytes by name

  explicit Tokenizers(Tokenizer target, std::optional<Tokenizer> source = {})
      : target_(std::move(target)), source_(std::move(source)) {}

  // Those of a model or run folder.
  static Files read_files(const Path& folder);
  static Tokenizers from_files(const Files& files, const Path& folder);
  static Tokenizers load(const Path& folder) { return from_files(read_files(folder), folder); }
  Files files() const;
  void save(const Path& folder) const;

  const Tokenizer& source() const { return source_ ? *source_ : target_; }
  const Tokenizer& target() const { return target_; }
  // Whether an id means the same on both sides.
  bool is_joint() const;
  VocabularySizes sizes() const { return {source().size(), target().size()}; }

 private:
  Tokenizer target_;
  std::optional<Tokenizer> source_;
};

std::string checksum(const Tokenizers::Files& files);

}  // namespace tolk
