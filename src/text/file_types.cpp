#include "text/file_types.h"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "text/archive_reader.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  const char* format;
  const char* advice;
  size_t offset = 0;
};

constexpr const char* kSaveAsText = "save its text as plain text, or a table as CSV";
constexpr const char* kUnpack = "unpack it";

constexpr auto kSignatures = std::to_array<Signature>({
    {"PAR1\x15", "a Parquet file", "save it as CSV, or give its rows to tolk.train in Python"},
    {"ARROW1\0"sv, "an Arrow file", "save it as CSV, or give its rows to tolk.train in Python"},
    {"%PDF-", "a PDF file", kSaveAsText},
    {"{\\rtf1", "an RTF document", kSaveAsText},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "a doc or xls document", kSaveAsText},
    {"SQLite format 3\0"sv, "an SQLite database, as Trados's sdltm is", "export it as TMX or CSV"},
    {"version https://git-lfs.", "a Git LFS pointer", "get the file itself by `git lfs pull`"},
    {"PK\3\4", "a zip archive in a pipe or in another archive", kUnpack},
    {"7z\xBC\xAF\x27\x1C", "a 7z archive", kUnpack},
    {"Rar!\x1A\x07", "a RAR archive", kUnpack},
    {"ustar\0"sv, "a tar archive", kUnpack, 257},
    {"ustar  \0"sv, "a tar archive", kUnpack, 257},
});

constexpr std::array<std::pair<std::string_view, const char*>, 4> kOfficeMembers{{
    {"word/document.xml", "a Word document (docx)"},
    {"xl/workbook.xml", "an Excel spreadsheet (xlsx)"},
    {"ppt/presentation.xml", "a PowerPoint presentation (pptx)"},
    {"META-INF/manifest.xml", "an OpenDocument text or spreadsheet (odt, ods)"},
}};

// How many of the code units of this size are a space or a line feed.
size_t count_separators(std::string_view bytes, size_t unit, bool is_big_endian) {
  size_t count = 0;
  for (; bytes.size() >= unit; bytes.remove_prefix(unit)) {
    const char low = bytes[is_big_endian ? unit - 1 : 0];
    const auto zeros = static_cast<size_t>(std::ranges::count(bytes.substr(0, unit), '\0'));
    count += (low == ' ' || low == '\n') && zeros == unit - 1 ? 1 : 0;
  }
  return count;
}

}  // namespace

void check_signature(std::string_view start, const fs::path& file) {
  for (const auto& [bytes, format, advice, offset] : kSignatures) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) {
      refuse("{}: {}, and not text; {}", file, format, advice);
    }
  }
}

void check_is_narrow_text(std::string_view start, const fs::path& file) {
  const auto controls = static_cast<size_t>(std::ranges::count_if(
      start, [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; }));
  // UTF-16 in most alphabets is valid UTF-8, with a control character after each letter.
  if (controls <= start.size() / (is_valid_utf8(start) ? 4 : 50)) return;
  for (const size_t unit : {4, 2}) {
    const size_t little = count_separators(start, unit, false);
    const size_t big = count_separators(start, unit, true);
    const size_t most = std::max(little, big);
    if (most <= 4 * std::min(little, big) || most < start.size() / 1000) continue;
    refuse("{}:1: not UTF-8 text. If it is UTF-{}, pass --encoding utf-{}{}", file, 8 * unit,
           8 * unit, little > big ? "le" : "be");
  }
  refuse("{}: binary data, and not text", file);
}

bool is_zip(const fs::path& file) {
  if (file == "-" || !fs::is_regular_file(file)) return false;
  std::string start(4, ' ');
  File(file, O_RDONLY).read_some(start.data(), start.size());
  return start == "PK\3\4";
}

std::vector<std::string> zip_members(const fs::path& zip) {
  std::vector<std::string> names;
  for (ArchiveReader reader(zip); const auto name = reader.next_member();) {
    for (const auto& [member, format] : kOfficeMembers) {
      if (*name == member) refuse("{}: {}, and not text; {}", zip, format, kSaveAsText);
    }
    if (!fs::path(*name).filename().string().starts_with('.')) names.push_back(*name);
  }
  return names;
}

fs::path without_compression(const fs::path& file) {
  constexpr std::array<std::string_view, 6> kSuffixes{".gz",  ".xz",   ".bz2",
                                                      ".zst", ".zstd", ".zip"};
  return std::ranges::count(kSuffixes, fold_case(file.extension().string())) > 0 ? file.stem()
                                                                                 : file;
}

}  // namespace tolk
