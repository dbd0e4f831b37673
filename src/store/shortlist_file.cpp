#include "store/shortlist_file.h"

#include <algorithm>

#include "base/error.h"
#include "store/safetensors_header.h"

namespace tolk {
namespace {

constexpr const char* kTokenizerKey = "tokenizer_sha256";

Path shortlist_file(const ModelFolder& folder) { return folder.path / "shortlist.safetensors"; }

std::string_view bytes_of(const Tokens& tokens) {
  return {reinterpret_cast<const char*>(tokens.data()), tokens.size() * sizeof(Token)};
}

}  // namespace

Shortlist read_shortlist(const ModelFolder& folder) {
  if (!fs::exists(shortlist_file(folder))) {
    refuse(
        "{} has no shortlist, as it was imported, fine-tuned or trained by an earlier tolk; "
        "translate with decoding.shortlist=false",
        folder.path);
  }
  SafetensorsFile file(shortlist_file(folder));
  file.verify();
  const auto check = [&](bool holds) {
    if (holds) return;
    refuse("{}: damaged, or from another model; restore it, or translate without it", file.path);
  };
  check(file.header.metadata[kTokenizerKey] == folder.config.tokenizer_sha256);
  const auto read = [&](const char* name) {
    const TensorEntry* entry = file.find(name);
    check(entry != nullptr && entry->type == "I32");
    Tokens tokens((entry->end - entry->begin) / sizeof(Token));
    file.map(*entry).bytes().copy(reinterpret_cast<char*>(tokens.data()), bytes_of(tokens).size());
    check(std::ranges::all_of(tokens, [&, size = folder.tokenizers.target().size()](Token token) {
      return token >= 0 && token < size;
    }));
    return tokens;
  };
  Shortlist shortlist{read("frequent"), 0, read("translations")};
  const std::vector<int64_t>& shape = file.find("translations")->shape;
  check(shape.size() == 2 && shape[0] == folder.tokenizers.source().size());
  shortlist.width = static_cast<int>(shape[1]);
  return shortlist;
}

void write_shortlist(const Shortlist& shortlist, const ModelFolder& folder) {
  const auto& [frequent, width, translations] = shortlist;
  const uint64_t middle = bytes_of(frequent).size();
  fs::create_directories(folder.path);
  const std::vector<int64_t> shape{std::ssize(translations) / width, width};
  SafetensorsWriter file(
      shortlist_file(folder),
      {{{"frequent", "I32", {std::ssize(frequent)}, 0, middle},
        {"translations", "I32", shape, middle, middle + bytes_of(translations).size()}},
       {{kTokenizerKey, folder.tokenizers.files().sha256()}}});
  file.write(bytes_of(frequent));
  file.write(bytes_of(translations));
  file.commit();
}

void copy_shortlist(const ModelFolder& from, const ModelFolder& to) {
  if (fs::exists(shortlist_file(from)))
    write_file(shortlist_file(to), read_file(shortlist_file(from)));
}

}  // namespace tolk
