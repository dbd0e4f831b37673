#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "text/text_stream.h"

namespace tolk {

constexpr size_t kMaxLineBytes = 1 << 20;

// The one reader of text. Lines end at LF or CRLF; a lone CR ends lines only in a file with no LF.
// Nothing else does, so that U+2028 or a form feed cannot put two files out of step.
class LineReader {
 public:
  explicit LineReader(const fs::path& path, const Encoding& encoding = {})
      : stream_(std::make_unique<TextStream>(path, encoding)) {}
  explicit LineReader(std::unique_ptr<TextStream> stream) : stream_(std::move(stream)) {}

  // Refuses a line that is not valid in the file's encoding.
  std::optional<std::string> next();
  // Hands such a line over as invalid UTF-8.
  std::optional<std::string> next_unchecked();
  // Whether next() would return at once, and not wait for a person or another program.
  bool ready();

  const fs::path& name() const { return stream_->name(); }
  int64_t lines_read() const { return lines_read_; }

 private:
  bool has_line();
  void read_more();

  std::unique_ptr<TextStream> stream_;
  std::string buffer_;
  size_t start_ = 0;  // of the next line
  size_t end_ = 0;    // no line end lies between start_ and here
  char line_end_ = '\n';
  bool ended_ = false;
  int64_t lines_read_ = 0;
};

[[noreturn]] void refuse_encoding(const fs::path& file, int64_t line);

// Steps through files whose lines belong together. Refuses files of different lengths, with both
// counts, except where the extra lines are all blank.
class AlignedReader {
 public:
  AlignedReader(const std::vector<InputFile>& files, const Encoding& encoding);

  // One line of each file, unchecked as by LineReader::next_unchecked.
  std::optional<std::vector<std::string>> next_unchecked();

  const LineReader& file(size_t index) const { return *readers_[index]; }

 private:
  std::vector<std::unique_ptr<LineReader>> readers_;
};

// The lines of each file, all equally many and valid.
std::vector<std::vector<std::string>> read_aligned(const std::vector<fs::path>& paths,
                                                   const std::string& encoding = "");

}  // namespace tolk
