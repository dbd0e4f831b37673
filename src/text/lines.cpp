#include "text/lines.h"

#include <algorithm>

#include "base/error.h"
#include "base/plural.h"
#include "text/unicode.h"

namespace tolk {

std::optional<std::string> LineReader::next() {
  auto line = next_unchecked();
  if (line && !is_valid_utf8(*line)) refuse_encoding(name(), lines_read_);
  return line;
}

std::optional<std::string> LineReader::next_unchecked() {
  while (!has_line() && !ended_) read_more();
  if (start_ == buffer_.size()) return std::nullopt;
  std::string line = buffer_.substr(start_, end_ - start_);
  start_ = end_ = std::min(end_ + 1, buffer_.size());
  ++lines_read_;
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

bool LineReader::ready() {
  while (!has_line() && !ended_) {
    if (!stream_->can_read_without_waiting()) return false;
    read_more();
  }
  return true;
}

bool LineReader::has_line() {
  end_ = std::min(buffer_.find(line_end_, end_), buffer_.size());
  const bool too_long = end_ - start_ > kMaxLineBytes;
  const bool has_no_line_feed = lines_read_ == 0 && end_ == buffer_.size() && (ended_ || too_long);
  if (has_no_line_feed && line_end_ == '\n') {
    line_end_ = '\r';
    end_ = start_;
    return has_line();
  }
  if (too_long) {
    refuse("{}:{}: the line is longer than {} bytes; put one sentence on each line", name(),
           lines_read_ + 1, kMaxLineBytes);
  }
  return end_ < buffer_.size();
}

void LineReader::read_more() {
  buffer_.erase(0, start_);
  end_ -= std::exchange(start_, 0);
  ended_ = !stream_->read(buffer_);
}

void refuse_encoding(const fs::path& file, int64_t line) {
  refuse(
      "{}:{}: not valid UTF-8. Name the file's encoding, as in --encoding windows-1252 for western "
      "European text",
      file, line);
}

AlignedReader::AlignedReader(const std::vector<InputFile>& files, const Encoding& encoding) {
  if (std::ranges::count(files, "-", &InputFile::path) > 1)
    refuse("only one file can come from standard input");
  for (const InputFile& file : files) {
    readers_.push_back(std::make_unique<LineReader>(std::make_unique<TextStream>(file, encoding)));
  }
}

std::optional<std::vector<std::string>> AlignedReader::next_unchecked() {
  std::vector<std::string> lines;
  const LineReader* shorter = nullptr;
  for (const auto& reader : readers_) {
    auto line = reader->next_unchecked();
    if (!line) shorter = reader.get();
    lines.push_back(std::move(line).value_or(""));
  }
  if (shorter == nullptr) return lines;

  for (size_t i = 0; i < readers_.size(); ++i) {
    bool has_more_text = !is_blank(lines[i]);
    while (const auto line = readers_[i]->next_unchecked()) has_more_text |= !is_blank(*line);
    if (has_more_text) {
      refuse("{} has {} but {} has {}; line N of one must belong to line N of the other",
             readers_[i]->name(), counted(readers_[i]->lines_read(), "line"), shorter->name(),
             shorter->lines_read());
    }
  }
  return std::nullopt;
}

std::vector<std::vector<std::string>> read_aligned(const std::vector<fs::path>& paths,
                                                   const std::string& encoding) {
  AlignedReader reader(std::vector<InputFile>(paths.begin(), paths.end()), encoding);
  std::vector<std::vector<std::string>> files(paths.size());
  while (auto lines = reader.next_unchecked()) {
    for (size_t i = 0; i < files.size(); ++i) {
      const LineReader& file = reader.file(i);
      if (!is_valid_utf8((*lines)[i])) refuse_encoding(file.name(), file.lines_read());
      files[i].push_back(std::move((*lines)[i]));
    }
  }
  return files;
}

}  // namespace tolk
