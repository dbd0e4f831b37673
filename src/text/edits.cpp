#include "text/edits.h"

#include <algorithm>

namespace tolk {

std::string apply_edits(std::string_view text, std::vector<Edit> edits) {
  std::ranges::stable_sort(
      edits, {}, [](const Edit& edit) { return std::pair(edit.bytes.begin, edit.bytes.end); });
  std::string edited;
  size_t done = 0;
  for (const Edit& edit : edits) {
    edited.append(ByteRange{done, edit.bytes.begin}.of(text)).append(edit.text);
    done = edit.bytes.end;
  }
  return edited.append(text.substr(done));
}

NormalizedText apply_edits(const NormalizedText& whole, ByteRange part,
                           const std::vector<Edit>& edits) {
  NormalizedText edited;
  const auto keep_up_to = [&](size_t end) {
    for (; part.begin < end; ++part.begin) {
      edited.text += whole.text[part.begin];
      edited.origins.push_back(whole.origins[part.begin]);
    }
  };
  for (const Edit& edit : edits) {
    keep_up_to(edit.bytes.begin);
    edited.text += edit.text;
    edited.origins.resize(edited.text.size(), whole.origin(edit.bytes));
    part.begin = edit.bytes.end;
  }
  keep_up_to(part.end);
  return edited;
}

}  // namespace tolk
