#include "text/text_stream.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <regex>
#include <utility>

#include "base/error.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using namespace std::string_view_literals;

constexpr char kNeverInUtf8 = '\xFF';

// UTF-32LE begins like UTF-16LE, so it comes first.
constexpr std::array<std::pair<std::string_view, const char*>, 5> kByteOrderMarks{{
    {"\xEF\xBB\xBF"sv, ""},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE"sv, "UTF-16LE"},
    {"\xFE\xFF"sv, "UTF-16BE"},
}};

bool may_become_mark(std::string_view bytes) {
  return std::ranges::any_of(kByteOrderMarks, [&](const auto& mark) {
    return mark.first.size() > bytes.size() && mark.first.starts_with(bytes);
  });
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

// A chunk may end in the middle of a character.
bool reads_as_utf8(std::string_view chunk) {
  for (int cut = 0; cut < 4 && !std::ranges::all_of(chunk, is_ascii); ++cut) {
    if (is_valid_utf8(chunk)) return true;
    chunk.remove_suffix(1);
  }
  return false;
}

}  // namespace

TextStream::TextStream(const fs::path& path, std::string encoding)
    : converter_(open_converter(std::move(encoding))), bytes_(path) {}

TextStream::Converter TextStream::open_converter(std::string encoding) {
  const auto close = [](void* handle) { iconv_close(static_cast<iconv_t>(handle)); };
  if (encoding.empty()) return {nullptr, close};
  const std::string as_given = encoding;
  const bool is_wide = fold_case(encoding).starts_with('u');  // UTF or UCS
  unit_bytes_ = 1;
  if (is_wide && encoding.find("16") != std::string::npos) unit_bytes_ = 2;
  if (is_wide && encoding.find("32") != std::string::npos) unit_bytes_ = 4;
  // Python's spellings, such as latin-1 and utf_16, differ from iconv's in their dashes.
  std::ranges::replace(encoding, '_', '-');
  std::string joined = encoding;
  std::erase(joined, '-');
  for (const std::string& name : {as_given, encoding, joined}) {
    iconv_t handle = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(handle) != -1) return {handle, close};
  }
  refuse("unknown encoding '{}'; use a name like latin-1, cp1252, utf-16le or gb18030", as_given);
}

bool TextStream::read(std::string& into) {
  if (peeked_.empty()) return decode(into);
  into += std::exchange(peeked_, {});
  return true;
}

std::string_view TextStream::peek() {
  constexpr size_t kEnough = 4096;
  while (peeked_.size() < kEnough && decode(peeked_)) {
  }
  return peeked_;
}

bool TextStream::decode(std::string& into) {
  if (!bytes_.read(pending_) && pending_.empty()) return false;
  if (!std::exchange(started_, true)) read_byte_order_mark();
  if (converter_ && !encoding_is_certain_ && !std::ranges::all_of(pending_, is_ascii)) {
    encoding_is_certain_ = true;
    if (reads_as_utf8(pending_)) converter_.reset();
  }
  if (converter_) {
    convert(into);
  } else {
    into += pending_;
    pending_.clear();
  }
  return true;
}

void TextStream::read_byte_order_mark() {
  while (may_become_mark(pending_) && bytes_.read(pending_)) {
  }
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (!pending_.starts_with(mark)) continue;
    pending_.erase(0, mark.size());
    converter_ = open_converter(encoding);
    encoding_is_certain_ = true;
    return;
  }
  if (!converter_) read_xml_declaration();
  // Without a mark, UTF-16 in the Latin script would pass as UTF-8 with a NUL after each letter.
  if (!converter_ && std::ranges::count(pending_, '\0') > std::ssize(pending_) / 4) {
    refuse("{}:1: not UTF-8 text. If it is UTF-16, pass --encoding utf-16le", name());
  }
}

void TextStream::read_xml_declaration() {
  if (pending_.starts_with("<\0?\0"sv) || pending_.starts_with("\0<\0?"sv)) {
    converter_ = open_converter(pending_.front() == '<' ? "UTF-16LE" : "UTF-16BE");
    encoding_is_certain_ = true;
  }
  if (!pending_.starts_with("<?xml ")) return;
  const std::string declaration =
      fold_case(pending_.substr(0, std::min(pending_.find('>'), 200UL)));
  std::smatch name;
  if (std::regex_search(declaration, name, std::regex(R"(encoding *= *["']([-\w]+))")) &&
      !name.str(1).starts_with("utf")) {
    converter_ = open_converter(name[1]);
  }
}

void TextStream::convert(std::string& into) {
  std::array<char, 1 << 14> buffer{};
  while (!pending_.empty()) {
    char* in = pending_.data();
    size_t in_left = pending_.size();
    char* out = buffer.data();
    size_t out_left = buffer.size();
    const size_t status =
        iconv(static_cast<iconv_t>(converter_.get()), &in, &in_left, &out, &out_left);
    const int error = status == SIZE_MAX ? errno : 0;
    into.append(buffer.data(), out);
    pending_.erase(0, pending_.size() - in_left);
    // EINVAL: the last character is not complete yet.
    if (error == EILSEQ || (error == EINVAL && !bytes_.read(pending_))) {
      into += kNeverInUtf8;
      pending_.erase(0, unit_bytes_);
    }
  }
}

}  // namespace tolk
