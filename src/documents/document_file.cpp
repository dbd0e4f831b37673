#include "documents/document_file.h"

#include <algorithm>

#include "base/error.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace tolk {

DocumentFile DocumentFile::read(TextStream& stream) {
  DocumentFile file{stream.name(), ""};
  while (stream.read(file.text)) {
    if (file.text.size() > kMaxDocumentBytes)
      refuse("{}: has over {} MiB of text; split it", file.name, kMaxDocumentBytes >> 20);
  }
  file.form = stream.unicode_form();
  if (is_valid_utf8(file.text)) return file;
  const std::vector<ByteRange> lines = file.lines();
  const auto broken = std::ranges::find_if(
      lines, [&](ByteRange line) { return !is_valid_utf8(line.of(file.text)); });
  refuse_encoding(file.name, broken - lines.begin() + 1);
}

std::vector<ByteRange> DocumentFile::lines() const {
  const char last = line_end().back();
  std::vector<ByteRange> all;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(last, begin), text.size());
    all.push_back({begin, end > begin && text[end - 1] == '\r' ? end - 1 : end});
  }
  return all;
}

std::string DocumentFile::line_end() const {
  const size_t feed = text.find('\n');
  if (feed == std::string::npos) return text.find('\r') == std::string::npos ? "\n" : "\r";
  return feed > 0 && text[feed - 1] == '\r' ? "\r\n" : "\n";
}

std::optional<std::string> DocumentFile::new_encoding(ByteRange bytes) const {
  std::string written = form.encoding.substr(0, form.encoding.find_first_of("LB"));
  if (fold_case(bytes.of(text)).starts_with(fold_case(written))) return std::nullopt;
  return written;
}

int64_t LineCounter::line_at(size_t offset) {
  for (; offset_ < offset; ++offset_) line_ += text_[offset_] == '\n' ? 1 : 0;
  while (offset_ > offset) line_ -= text_[--offset_] == '\n' ? 1 : 0;
  return line_;
}

}  // namespace tolk
