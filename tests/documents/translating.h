#pragma once

#include <catch2/catch_test_macros.hpp>

#include "documents/document.h"
#include "support/refusal.h"

namespace tolk::test {

// The document "translated" into capitals, which leaves each tag in its place.
inline std::string shouted(const std::string& name, const std::string& bytes,
                           const std::string& language = "de",
                           const std::vector<std::string>& notes = {}) {
  InputFile input(name);
  input.contents = bytes;
  const DocumentFormat format = format_by_extension(name);
  const DocumentFile file = read_document_file(input, "", format);
  const Document document = read_document(file, format);
  std::vector<TargetSegment> targets;
  for (MarkedText segment : document.segments) {
    for (char& byte : segment.text)
      byte = byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 32) : byte;
    targets.push_back({segment, notes});
  }
  return file.form.encode(document.write(targets, language));
}

// The text of each segment, joined by |.
inline std::string segments(const std::string& name, const std::string& text) {
  const DocumentFile file{name, text};
  std::string all;
  for (const SourceSegment& one : read_document(file, format_by_extension(name)).segments)
    all += (all.empty() ? "" : "|") + one.text;
  return all;
}

}  // namespace tolk::test
