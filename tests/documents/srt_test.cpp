#include "documents/translating.h"

namespace tolk::test {
namespace {

std::string cue(int second, const std::string& text) {
  return fmt::format("{0}\n00:00:{0:02},000 --> 00:00:{0:02},900\n{1}\n\n", second, text);
}

}  // namespace

TEST_CASE("subtitles keep their numbers, times, formatting and line breaks") {
  const auto file = [](const char* one, const char* two) {
    return fmt::format(
        "\uFEFF7\r\n0:00:01.5 --> 00:00:02,000  X1:0\r\n{{\\an8}}<i>{0}</i>\r\n<font "
        "color=red>{1}</font>\r\n\r\n\r\n"
        "8\r\n00:00:02,000 --> 00:00:03,000\r\n\r\n9\r\n00:00:09,000-->00:00:10,000\r\n- "
        "{0}\r\n-{1}\r\n42",
        one, two);
  };
  CHECK(shouted("a.srt", file("one", "two & <3")) == file("ONE", "TWO & <3"));
}

TEST_CASE("a sentence over several cues is one segment, unless a pause or a speaker parts them") {
  CHECK(segments("a.srt", cue(1, "When I\ncame,") + cue(2, "he left...") + cue(3, "slowly.") +
                              cue(4, "And") + cue(9, "then") + cue(10, "- No")) ==
        "When I came, he left... slowly.|And|then|No");
}

TEST_CASE("a cue that gets no words shows its neighbour's") {
  const DocumentFile file{"a.srt", cue(1, "a") + cue(2, "b\nc")};
  const Document document = read_srt(file);
  MarkedText short_one{"x"};
  for (const Tag& tag : document.segments.at(0).tags) short_one.append(tag, " ");
  CHECK(document.write(std::vector{TargetSegment{short_one}}, "de") == cue(1, "x") + cue(2, "x"));
}

TEST_CASE("what is not SRT is refused") {
  const auto why = [](const std::string& text) { return refusal([&] { shouted("a.srt", text); }); };
  CHECK_THAT(why(cue(1, "a") + "2\n00:02,0 --> 00:03,0\nb\n"), has("a.srt:6"));
  CHECK_THAT(why("WEBVTT\n\n"), has("WebVTT"));
  CHECK_THAT(why("Just text.\n"), has("--format text"));
}

}  // namespace tolk::test
