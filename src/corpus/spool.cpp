#include "corpus/spool.h"

#include "base/log.h"
#include "base/plural.h"
#include "text/trees.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr const char* kEmptySide = "with an empty side";

// Before each pair's text.
struct RecordHead {
  int64_t line;
  int64_t corpus;
  uint32_t source_bytes;
  uint32_t target_bytes;
};

void copy_corpus(const DataOptions& data, int index, const Spool::Add& add, Drops& drops) {
  const CorpusOptions corpus = data.training_corpora()[index];
  size_t read = 0;
  size_t broken = 0;
  RawPair first_broken;
  const Reading reading = Reading::of(data, index);
  const Invisibles invisibles = reading.is_first_version ? Invisibles::keep : Invisibles::drop;
  read_pairs(corpus, reading, [&](const RawPair& pair) {
    ++read;
    if (pair.is_broken() && broken++ == 0) first_broken = pair;
    if (const char* reason = reason_to_drop(pair, data)) {
      return drops.count(reason, {pair.source, pair.target, index, pair.line});
    }
    const std::string source = normalize(pair.source, invisibles);
    std::string target = normalize(pair.target, invisibles);
    if (source.empty() || target.empty())
      return drops.count(kEmptySide, {pair.source, pair.target, index, pair.line});
    if (data.trees) target = with_words_as_leaves(target, source, place_of_target(corpus, pair));
    add({source, target, index, pair.line});
  });
  if (100 * broken > read) refuse_broken(corpus, first_broken);
  if (broken > 0) {
    log::warn("{}: {}; dropping {}{}", place_of_broken(corpus, first_broken),
              reason_to_drop(first_broken, data), counted(broken, "such pair"),
              first_broken.flaw == Flaw::bad_bytes ? ". --encoding reads other encodings" : "");
  }
}

}  // namespace

const char* reason_to_drop(const RawPair& pair, const DataOptions& data) {
  constexpr size_t kMaxBytesPerPiece = 64;  // SentencePiece's 16 characters
  switch (pair.flaw) {
    case Flaw::bad_bytes:
      return "not valid UTF-8";
    case Flaw::bad_json:
      return "not valid JSON";
    case Flaw::incomplete:
      return "incomplete (a language is missing)";
    case Flaw::unconfirmed:
      return "with no confirmed translation";
    case Flaw::extra_cells:
      return "with more cells than the other rows";
    case Flaw::none:
      break;
  }
  if (is_blank(pair.source) || is_blank(pair.target)) return kEmptySide;
  const size_t bytes = std::max(pair.source.size(), pair.target.size());
  return bytes > kMaxBytesPerPiece * data.max_tokens ? kTooLong : nullptr;
}

Spool::Spool(const DataOptions& data, const Path& folder, Drops& drops)
    : Spool(folder, [&](const Add& add) {
        for (int i = 0; i < std::ssize(data.training_corpora()); ++i)
          copy_corpus(data, i, add, drops);
      }) {}

Spool::Spool(const Path& folder, const std::function<void(const Add&)>& fill) {
  records_ = map_temporary(folder, [&](BufferedWriter& records) {
    fill([&](const PairView& pair) {
      records.write_value(RecordHead{pair.line, pair.corpus,
                                     static_cast<uint32_t>(pair.source.size()),
                                     static_cast<uint32_t>(pair.target.size())});
      records.write(pair.source);
      records.write(pair.target);
      ++size_;
    });
  });
  removed_.resize(size_);
}

void Spool::walk(const auto& visit) const {
  std::string_view rest = records_.bytes();
  for (size_t index = 0; !rest.empty(); ++index) {
    const auto head = take_value<RecordHead>(rest);
    const PairView pair{rest.substr(0, head.source_bytes),
                        rest.substr(head.source_bytes, head.target_bytes),
                        static_cast<int>(head.corpus), head.line};
    rest.remove_prefix(head.source_bytes + head.target_bytes);
    if (!removed_[index]) visit(pair, index);
  }
}

void Spool::for_each(const std::function<void(const PairView&)>& visit) const {
  walk([&](const PairView& pair, size_t /*index*/) { visit(pair); });
}

void Spool::remove_if(const std::function<bool(const PairView&)>& goes) {
  walk([&](const PairView& pair, size_t index) {
    if (!goes(pair)) return;
    removed_[index] = true;
    --size_;
  });
}

}  // namespace tolk
