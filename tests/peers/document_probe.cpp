// Writes a document with translation switched off: each segment is its own translation.
#include <fmt/format.h>

#include "documents/document.h"

int main(int argc, char** argv) try {
  using namespace tolk;
  if (argc != 2) return 2;
  const DocumentFormat format = format_by_extension(argv[1]);
  const DocumentFile file = read_document_file({argv[1]}, "", format);
  const Document document = read_document(file, format);
  std::vector<TargetSegment> copies;
  copies.reserve(document.segments.size());
  for (const MarkedText& segment : document.segments) copies.push_back({segment});
  fmt::print("{}", document.write(copies, ""));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
