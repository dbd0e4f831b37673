#include "text/text_stream.h"

#include <iconv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "text/file_types.h"
#include "text/regex.h"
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

bool may_become_bom(std::string_view bytes) {
  return std::ranges::any_of(kByteOrderMarks, [&](const auto& bom) {
    return bom.first.size() > bytes.size() && bom.first.starts_with(bytes);
  });
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

// A chunk may end in the middle of a character.
bool reads_as_utf8(std::string_view chunk) {
  for (int dropped = 0; dropped < 4 && !std::ranges::all_of(chunk, is_ascii); ++dropped) {
    if (is_valid_utf8(chunk)) return true;
    chunk.remove_suffix(1);
  }
  return false;
}

size_t code_unit_bytes(std::string_view encoding) {
  if (!encoding.starts_with('u')) return 1;  // UTF or UCS
  if (encoding.find("32") != std::string_view::npos) return 4;
  return encoding.find("16") != std::string_view::npos ? 2 : 1;
}

bool names_latin1(std::string_view encoding) {
  std::string name = fold_case(encoding);
  std::erase_if(name, [](char sign) { return sign == '-' || sign == '_'; });
  return name == "latin1" || name == "iso88591" || name == "l1";
}

// Empty without a declaration. One that can be read as ASCII is wrong if it says UTF-16.
std::string declared_encoding(std::string_view start) {
  if (!start.starts_with("<?xml ")) return "";
  // Not by an XML parser, as exports often get the rest of the declaration wrong.
  const std::string declaration = fold_case(start.substr(0, start.find('>')));
  const size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string::npos) return "";
  const size_t end = declaration.find(declaration[quote], quote + 1);
  const std::string encoding = declaration.substr(quote + 1, end - quote - 1);
  return encoding.starts_with("utf") ? "" : encoding;
}

// A template has the word CHARSET there.
std::string declared_charset(std::string_view start) {
  static const Regex charset(
      R"((?i)(?:<meta\s[^>]{0,200}?|"Content-Type:[^"]{0,40}?)charset\s*=\s*["']?([-\w]+))");
  const std::string name = fold_case(charset.find(start, 1).value_or(ByteRange()).of(start));
  // Browsers take these names for their supersets.
  static const std::map<std::string, std::string> wider{
      {"shift_jis", "cp932"}, {"x-sjis", "cp932"},         {"gb2312", "gb18030"},
      {"euc-kr", "cp949"},    {"ks_c_5601-1987", "cp949"}, {"us-ascii", "latin1"}};
  if (wider.contains(name)) return wider.at(name);
  return name.starts_with("utf") || name == "charset" || name == "unicode" ? "" : name;
}

}  // namespace

std::string UnicodeForm::encode(std::string_view utf8) const {
  const icu::UnicodeString text =
      icu::UnicodeString::fromUTF8((has_bom ? "\uFEFF" : "") + std::string(utf8));
  std::string bytes(text.extract(0, text.length(), nullptr, 0, encoding.c_str()), '\0');
  text.extract(0, text.length(), bytes.data(), bytes.size(), encoding.c_str());
  return bytes;
}

TextStream::TextStream(const InputFile& file, const Encoding& encoding)
    : is_literal_(encoding.is_literal),
      reads_charset_(encoding.reads_charset),
      converter_(open_converter(encoding.name)),
      bytes_(file) {}

// iconv, since ICU has no equal of half its tables: a stored run would find its corpus changed.
TextStream::Converter TextStream::open_converter(std::string encoding) {
  const auto close = [](void* handle) { iconv_close(static_cast<iconv_t>(handle)); };
  is_latin1_ = !is_literal_ && names_latin1(encoding);
  // As in browsers: text under that name has quotes and dashes where Latin-1 has control codes.
  if (is_latin1_) encoding = "windows-1252";
  if (encoding.empty()) return {nullptr, close};
  unit_bytes_ = code_unit_bytes(fold_case(encoding));
  // Python's spellings, such as latin-1 and utf_16, differ from iconv's in their dashes.
  std::string dashed = encoding;
  std::ranges::replace(dashed, '_', '-');
  std::string joined = dashed;
  std::erase(joined, '-');
  for (const std::string& name : {encoding, dashed, joined}) {
    iconv_t handle = iconv_open("UTF-8", name.c_str());
    if (reinterpret_cast<intptr_t>(handle) != -1) return {handle, close};
  }
  refuse("unknown encoding '{}'; use a name like windows-1252, koi8-r, utf-16le or gb18030",
         encoding);
}

bool TextStream::read(std::string& into) {
  HostedWork::fail_if_interrupted();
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
  const bool has_ended = !bytes_.read(pending_);
  std::string unmarked_start;
  if (!pending_.empty() && !std::exchange(started_, true)) {
    check_signature(pending_, name());
    read_byte_order_mark();
    if (!encoding_is_certain_) unmarked_start = pending_;
  }
  if (converter_ && !encoding_is_certain_ && !std::ranges::all_of(pending_, is_ascii)) {
    encoding_is_certain_ = true;
    if (reads_as_utf8(pending_)) converter_.reset();
  }
  const size_t size_before = into.size();
  if (converter_) {
    convert(into, has_ended);
  } else {
    into += pending_;
    pending_.clear();
  }
  if (!unmarked_start.empty() && into.find('\0', size_before) != std::string::npos) {
    check_is_narrow_text(unmarked_start, name());
  }
  return !has_ended || into.size() > size_before;
}

void TextStream::read_byte_order_mark() {
  while (may_become_bom(pending_) && bytes_.read(pending_)) {
  }
  for (const auto& [bom, encoding] : kByteOrderMarks) {
    if (!pending_.starts_with(bom)) continue;
    pending_.erase(0, bom.size());
    converter_ = open_converter(encoding);
    form_ = {converter_ ? encoding : "UTF-8", true};
    encoding_is_certain_ = true;
    return;
  }
  if (!converter_) read_declaration();
}

void TextStream::read_declaration() {
  encoding_is_certain_ = pending_.starts_with("<\0?\0"sv) || pending_.starts_with("\0<\0?"sv);
  const char* const utf16 = pending_.starts_with('<') ? "UTF-16LE" : "UTF-16BE";
  if (encoding_is_certain_) form_.encoding = utf16;
  const bool may_have_charset = reads_charset_ && !pending_.starts_with("<?xml ");
  const std::string declared =
      encoding_is_certain_ ? utf16
                           : (may_have_charset ? declared_charset : declared_encoding)(pending_);
  try {
    converter_ = open_converter(declared);
  } catch (const InputError&) {
    refuse("{}: declares the unknown encoding '{}'; name its real one with --encoding", name(),
           declared);
  }
}

// A character that is not complete yet stays in pending_.
void TextStream::convert(std::string& into, bool is_last) {
  std::array<char, 1 << 14> buffer{};
  char* in = pending_.data();
  size_t in_left = pending_.size();
  while (in_left > 0) {
    char* out = buffer.data();
    size_t out_left = buffer.size();
    const size_t status =
        iconv(static_cast<iconv_t>(converter_.get()), &in, &in_left, &out, &out_left);
    const int error = status == SIZE_MAX ? errno : 0;
    into.append(buffer.data(), out);
    if (error == EINVAL && !is_last) break;
    if (error == EINVAL || error == EILSEQ) {
      if (is_latin1_) {
        append_utf8(into, static_cast<unsigned char>(*in));  // one of Windows-1252's five gaps
      } else {
        into += kNeverInUtf8;
      }
      const size_t skipped = std::min(in_left, unit_bytes_);
      in += skipped;
      in_left -= skipped;
    }
  }
  pending_.erase(0, pending_.size() - in_left);
  if (!is_last || is_literal_) return;
  // Vietnamese and Hebrew code pages hold a letter back, in case an accent follows.
  char* out = buffer.data();
  size_t out_left = buffer.size();
  iconv(static_cast<iconv_t>(converter_.get()), nullptr, nullptr, &out, &out_left);
  into.append(buffer.data(), out);
}

}  // namespace tolk
