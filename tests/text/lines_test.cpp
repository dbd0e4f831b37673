#include "text/lines.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <catch2/generators/catch_generators.hpp>

#include "base/random.h"
#include "support/files.h"
#include "support/refusal.h"
#include "text/unicode.h"

namespace tolk::test {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

Lines lines_of(const std::string& bytes, const std::string& encoding = "") {
  const Scratch scratch;
  return read_aligned({scratch.write("text", bytes)}, encoding).front();
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string bytes;
  const auto add = [&](char32_t unit) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  };
  for (const char32_t code : to_code_points(text)) {
    if (code > 0xFFFF) add(0xD800 + ((code - 0x10000) >> 10));
    add(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
  }
  return bytes;
}

}  // namespace

TEST_CASE("any mix of line end, mark, UTF-16 and gzip reads as the clean file") {
  const Lines words{"a", "Tür", "好", "😀", " ", "\t", "\u2028"};
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    // Some are long enough for chunks to end inside a character or between CR and LF.
    Lines lines(trial % 10 == 0 ? 20'000 : 1 + random.below(5));
    for (std::string& line : lines) {
      for (uint64_t n = random.below(6); n > 0; --n) line += words[random.below(words.size())];
    }
    lines.back() += "z";
    const std::string end = Lines{"\n", "\r\n", "\r"}[random.below(3)];
    std::string bytes;
    for (const std::string& line : lines) bytes += line + end;
    if (random.below(2) == 0) bytes.resize(bytes.size() - end.size());
    const uint64_t form = random.below(4);
    if (form > 0) bytes.insert(0, "\uFEFF");
    if (form > 1) bytes = utf16(bytes, form == 3);
    const size_t cut = random.below(bytes.size());
    if (random.below(2) == 0) bytes = gzipped(bytes.substr(0, cut)) + gzipped(bytes.substr(cut));
    CAPTURE(trial);
    REQUIRE((lines_of(bytes) == lines));
  }
  CHECK(lines_of("").empty());
  CHECK(lines_of(gzipped("")).empty());
  CHECK(lines_of("\n") == Lines{""});
}

TEST_CASE("a pipe's lines are there as soon as they are written") {
  const Scratch scratch;
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  File writer(scratch / "pipe", O_RDWR);
  LineReader reader(scratch / "pipe");
  CHECK_FALSE(reader.ready());
  writer.write("a\nb");
  CHECK(reader.next() == "a");
  CHECK_FALSE(reader.ready());
  writer.write("c\n");
  CHECK(reader.ready());
  CHECK(reader.next() == "bc");
}

TEST_CASE("only a line feed ends a line") {
  const std::string line = "a\rb\u2028c\u0085d\fe\tf\vg";
  CHECK(lines_of(line + "\nnext\n") == Lines{line, "next"});
  CHECK(normalize(line) == "a b c d e f g");
}

TEST_CASE("another encoding is refused by line, and --encoding reads it") {
  const std::string latin1 = "plain\nT\xFCr\n";
  CHECK_THAT(refusal([&] { lines_of(latin1); }), has("text:2") && has("--encoding"));
  CHECK(lines_of(latin1, GENERATE("latin-1", "ISO-8859-1", "cp1252", "latin_1")) ==
        Lines{"plain", "Tür"});
  CHECK(lines_of("Tür\n", "latin-1") == Lines{"Tür"});
  CHECK_THAT(refusal([&] { lines_of(latin1, "klingon"); }), has("unknown encoding"));

  const std::string without_mark = utf16("one\ntwo\n", false);
  CHECK_THAT(refusal([&] { lines_of(without_mark); }), has("--encoding utf-16le"));
  CHECK(lines_of(without_mark, "utf-16le") == Lines{"one", "two"});
  CHECK(lines_of(without_mark, "UCS-2LE") == Lines{"one", "two"});
  CHECK_THAT(refusal([&] { lines_of("\xFF\xFE"s + without_mark + "x"); }), has("text:3"));
}

TEST_CASE("code pages are read by their own tables, however their names are spelt") {
  const auto [encoding, bytes, text] = GENERATE(table<std::string, std::string, std::string>({
      {"CP1252", "\x80\x92\x96", "€’–"},
      {"windows_1251", "\xEC\xE8\xF0", "мир"},
      {"cp874", "\x80\xA1", "€ก"},
      {"cp932", "\x87\x40\x93\xFA", "①日"},
      {"CP949", "\x8C\x63\xB9\xE6", "똠방"},
      {"UHC", "\x8C\x63", "똠"},
      {"cp950", "\xA3\xE1\xA4\xA4", "€中"},
      {"gb18030", "\x94\x39\xFC\x36", "😀"},
      {"koi8-r", "\xCD\xC9\xD2", "мир"},
      {"iso-8859-16", "\xBA\xFE", "șț"},
      {"viscii", "Vi\xAEt", "Việt"},
      {"euc-jp", "\xA1\xC1", "\u301C"},
  }));
  CAPTURE(encoding);
  // Long enough for a chunk to end inside a character.
  std::string file;
  for (int i = 0; i < 40'000; ++i) file += bytes + "\n";
  CHECK((lines_of(file, encoding) == Lines(40'000, text)));
}

TEST_CASE("bytes that an encoding lacks are refused by line, and swallow no line end") {
  CHECK_THAT(refusal([] { lines_of("a\n\x93\xFA\n\x93\nb\n", "shift_jis"); }), has("text:3"));
  CHECK_THAT(refusal([] { lines_of("a\n\x93\xFA\x93", "shift_jis"); }), has("text:2"));
}

TEST_CASE("an XML declaration names the encoding") {
  const std::string declaration =
      GENERATE(R"(<?xml version="1.0" encoding="ISO-8859-1"?>)", R"(<?xml ENCODING="latin1">)",
               "<?xml version='1.0'\tencoding = 'windows-1252' standalone='no' ?>");
  CHECK(lines_of(declaration + "\nT\xFCr\n").back() == "Tür");
  CHECK(lines_of(utf16("<?xml version='1.0'?>\nTür\n", GENERATE(false, true))).back() == "Tür");
}

TEST_CASE("gzip that is cut short anywhere, or damaged, is refused") {
  std::string bytes = gzipped("one\ntwo\nthree\n");
  for (size_t size = 2; size < bytes.size(); ++size) {
    CHECK_THAT(refusal([&] { lines_of(bytes.substr(0, size)); }), has("cut short"));
  }
  bytes[bytes.size() - 6] ^= 1;
  CHECK_THAT(refusal([&] { lines_of(bytes); }), has("damaged"));
}

TEST_CASE("a line past the limit, a missing file and a folder are refused") {
  CHECK(lines_of(std::string(kMaxLineBytes, 'a')).size() == 1);
  CHECK_THAT(refusal([] { lines_of("a\n" + std::string(kMaxLineBytes + 1, 'a')); }),
             has("text:2") && has("longer than"));
  const Scratch scratch;
  CHECK_THAT(refusal([&] { read_aligned({scratch / "absent"}); }), has("absent: No such file"));
  CHECK_THAT(refusal([&] { read_aligned({scratch.path()}); }), has("directory"));
}

TEST_CASE("files of different lengths are refused, unless the extra lines are blank") {
  const Scratch scratch;
  const fs::path two = scratch.write("two", "1\n2\n");
  const fs::path three = scratch.write("three", "1\n2\n3\n");
  CHECK_THAT(refusal([&] { read_aligned({three, two}); }),
             has("three has 3 lines") && has("two has 2"));
  CHECK_THAT(refusal([&] { read_aligned({two, three}); }),
             has("three has 3 lines") && has("two has 2"));
  CHECK(read_aligned({two, scratch.write("padded", "1\n2\n\n \n")}).back() == Lines{"1", "2"});
}

TEST_CASE("the advice for another encoding gives every character") {
  const std::string western =
      "dog\x92s \x80"
      "5 \x96 hei\xDF\n";
  CHECK_THAT(refusal([&] { lines_of(western); }), has("--encoding windows-1252"));
  CHECK(lines_of(western, GENERATE("windows-1252", "latin-1", "ISO-8859-1")) ==
        Lines{"dog’s €5 – heiß"});
  CHECK(lines_of("\x81\xFC", "latin-1") == Lines{"\u0081ü"});
  CHECK(lines_of("Vi\xEA\xF2t Nam", "cp1258") == Lines{"Việt Nam"});
  for (const std::string text : {"one two\n", "мир и труд\n", "好的一天\n"}) {
    for (const std::string order : {"le", "be"}) {
      const std::string bytes = utf16(text, order == "be");
      CHECK_THAT(refusal([&] { lines_of(bytes, "latin-1"); }), has("--encoding utf-16" + order));
      CHECK(lines_of(bytes, "utf-16" + order).front() + '\n' == text);
    }
  }
}

TEST_CASE("a file that is not text is refused by its format, under any encoding") {
  const auto [bytes, format] = GENERATE(table<std::string, std::string>({
      {"PAR1\x15\x04\x15", "Parquet"},
      {gzipped("%PDF-1.7\n"), "PDF"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"},
      {"a.txt" + std::string(252, '\0') + "ustar\0"s + std::string(249, '\0'), "tar"},
      {"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\1\0"s, "binary"},
  }));
  for (const char* encoding : {"", "latin-1", "koi8-r"}) {
    CHECK_THAT(refusal([&] { lines_of(bytes, encoding); }), has(format) && !has("--encoding"));
  }
  CHECK(lines_of("PAR1 is a gene\nBZh\n") == Lines{"PAR1 is a gene", "BZh"});
}

}  // namespace tolk::test
