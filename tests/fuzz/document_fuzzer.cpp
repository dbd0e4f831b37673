// Any bytes as a document are refused, or written back as a document that can be read again. The
// first byte chooses the format.
#include "base/error.h"
#include "documents/document.h"
#include "documents/fragment.h"
#include "text/protected_text.h"
#include "text/unicode.h"

namespace {

void check_order_of_tags(const tolk::MarkedText& marked) {
  size_t done = 0;
  for (const tolk::Tag& tag : marked.tags) {
    if (tag.bytes.begin < done || tag.bytes.end > marked.text.size()) std::abort();
    done = tag.bytes.end;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tolk;
  if (size == 0) return 0;
  const auto format = static_cast<DocumentFormat>(data[0] % 5);
  const DocumentFile file{"input", {data + 1, data + size}};
  if (!is_valid_utf8(file.text)) return 0;
  check_order_of_tags(protect(read_fragment(file.text)));
  DocumentFile written{"output", ""};
  try {
    const Document document = read_document(file, format);
    std::vector<TargetSegment> copies;
    for (const MarkedText& segment : document.segments) {
      check_order_of_tags(protect(segment));
      copies.push_back({segment, {"a note"}});
    }
    written.text = document.write(copies, "de");
  } catch (const InputError&) {
    return 0;
  }
  if (format == DocumentFormat::xliff || format == DocumentFormat::po)
    read_document(written, format);
  return 0;
}
