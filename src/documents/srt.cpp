// SubRip subtitles. A sentence that runs over several cues is translated whole, and shared out.
#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "documents/document.h"
#include "text/edits.h"
#include "text/protected_text.h"
#include "text/regex.h"

namespace tolk {
namespace {

constexpr const char* kNextCue = "\f";  // the code of the tag between two

struct Cue {
  double start;  // in seconds
  double end;
  int64_t line;
  std::vector<ByteRange> lines{};  // of its text, without blank ones
};

std::vector<Cue> read_cues(const DocumentFile& file) {
  static const Regex timing(
      R"(^\s*(\d{1,4}):(\d\d?):(\d\d?)(?:[,.:](\d{1,4}))?\s*-+>\s*(\d{1,4}):(\d\d?):(\d\d?)(?:[,.:](\d{1,4}))?)");
  static const Regex number(R"(^[\s\uFEFF]*+\d++\s*+$)");
  static const Regex broken_timing(R"(\d:\d.{0,20}-->|-->.{0,20}\d:\d)");
  if (file.text.starts_with("WEBVTT")) refuse("{}: WebVTT, and not SRT; convert it", file.name);
  std::vector<Cue> cues;
  int64_t line = 0;
  bool follows_number = false;
  for (const ByteRange bytes : file.lines()) {
    ++line;
    const std::string_view text = bytes.of(file.text);
    if (is_blank(text)) continue;
    if (const auto matches = timing.find_all(text, 1); !matches.empty()) {
      const auto seconds = [&](size_t first) {
        const auto part = [&](size_t i) {
          return std::stod("0" + std::string(matches[0][first + i].value_or(ByteRange()).of(text)));
        };
        return (3600 * part(0)) + (60 * part(1)) + part(2) + (part(3) / 1000);
      };
      if (follows_number && !cues.empty()) cues.back().lines.pop_back();
      cues.push_back({seconds(1), seconds(5), line + 1});
    } else if (broken_timing.find(text)) {
      refuse("{}:{}: not valid SRT: times are written as 00:01:02,500 --> 00:01:04,000", file.name,
             line);
    } else if (!cues.empty()) {
      cues.back().lines.push_back(bytes);
    }
    follows_number = number.find(text).has_value();
  }
  if (cues.empty() && !is_blank(file.text))
    refuse("{}: has no times, so it is not SRT; for lines of text, pass --format text", file.name);
  std::erase_if(cues, [](const Cue& cue) { return cue.lines.empty(); });
  return cues;
}

// Its formatting is tags, and so is the dash before a speaker's line.
MarkedText read_subtitle_line(std::string_view text) {
  static const Regex dash(R"(^\s*+[-–—]++(?:\s++|(?!\d)))");
  MarkedText line;
  size_t done = 0;
  const auto add_text = [&](size_t end) {
    std::string_view part = ByteRange{done, end}.of(text);
    if (const auto found = line.text.empty() ? dash.find(part) : std::nullopt) {
      line.append({Tag::Kind::empty, {}, std::string(found->of(part)), "dash", true});
      part.remove_prefix(found->end);
    }
    line.text += part;
  };
  for (Tag& tag : find_protected(text)) {
    const ByteRange bytes = tag.bytes;
    if (tag.kind == Tag::Kind::word ||
        std::string_view("<{").find(text[bytes.begin]) == std::string_view::npos)
      continue;
    add_text(bytes.begin);
    done = bytes.end;
    tag.code = bytes.of(text);
    tag.keeps_order = tag.code.starts_with('{');  // it is for the rest of its cue
    const bool is_break = tag.kind == Tag::Kind::sentence_break;
    line.append(std::move(tag), is_break ? " " : "");
  }
  add_text(text.size());
  return line;
}

bool has_new_speaker(const MarkedText& line) {
  return std::ranges::count(line.tags, "dash", &Tag::name) > 0;
}

bool goes_on(const MarkedText& before, const MarkedText& next) {
  static const Regex sentence_end(R"([\p{Sentence_Terminal}…♪♫)\]]["'”’»]?\s*$)");
  static const Regex trails_off(R"((?:\.\.\.|…)\s*$)");
  static const Regex resumes(R"(^[\s.…]*+\p{Ll})");
  if (has_new_speaker(next) || !has_letters(before.text) || !has_letters(next.text)) return false;
  return !sentence_end.find(before.text) ||
         (trails_off.find(before.text) && resumes.find(next.text));
}

void append_marked(MarkedText& whole, const MarkedText& part) {
  const size_t shift = whole.text.size();
  whole.text += part.text;
  for (Tag tag : part.tags) {
    tag.bytes = {tag.bytes.begin + shift, tag.bytes.end + shift};
    whole.tags.push_back(std::move(tag));
  }
}

// A text for each cue. One that got no words would show nothing while someone speaks, so it shows
// its neighbour's.
std::vector<std::string> share_out(const MarkedText& translation, const std::string& line_end) {
  std::vector<std::string> words;
  size_t done = 0;
  for (const Tag& tag : translation.tags) {
    if (tag.code != kNextCue) continue;
    words.push_back(normalize(ByteRange{done, tag.bytes.begin}.of(translation.text)));
    done = tag.bytes.end;
  }
  words.push_back(normalize(translation.text.substr(done)));
  const auto first = std::ranges::find_if_not(words, &std::string::empty);
  std::string shown = first == words.end() ? "" : *first;

  const std::string whole =
      translation.write([](std::string_view text) { return std::string(text); });
  std::vector<std::string> texts;
  for (const auto cue : whole | std::views::split(*kNextCue)) {
    const std::string& own = words.at(texts.size());
    std::string& text = texts.emplace_back();
    for (const auto part : cue | std::views::split('\n')) {
      const std::string line(part.begin(), part.end());
      if (!is_blank(line)) text += (text.empty() ? "" : line_end) + line;  // a blank one ends a cue
    }
    if (own.empty()) text += shown;
    if (!own.empty()) shown = own;
  }
  return texts;
}

}  // namespace

Document read_srt(const DocumentFile& file) {
  constexpr double kLongestPause = 2;  // within a sentence, in seconds
  constexpr size_t kMostCues = 5;      // since some subtitles have no punctuation
  Document document;
  std::vector<std::vector<ByteRange>> places;  // of each segment's cues
  MarkedText last;
  double last_end = 0;
  for (const Cue& cue : read_cues(file)) {
    for (const ByteRange bytes : cue.lines) {
      MarkedText line =
          read_subtitle_line(replace_all(std::string(bytes.of(file.text)), kNextCue, " "));
      const double pause = cue.start - last_end;
      if (bytes != cue.lines.front()) {
        document.segments.back().append(
            {has_new_speaker(line) ? Tag::Kind::sentence_break : Tag::Kind::space, {}, "\n"}, " ");
      } else if (goes_on(last, line) && pause > -kLongestPause / 4 && pause <= kLongestPause &&
                 places.back().size() < kMostCues) {
        document.segments.back().append({Tag::Kind::space, {}, kNextCue, "", true}, " ");
      } else {
        document.segments.push_back({{}, cue.line});
        places.emplace_back();
      }
      append_marked(document.segments.back(), line);
      last = std::move(line);
    }
    places.back().push_back({cue.lines.front().begin, cue.lines.back().end});
    last_end = cue.end;
  }
  document.write = [&file, places](std::span<const TargetSegment> targets, const std::string&) {
    const std::string line_end = file.line_end();
    std::vector<Edit> edits;
    for (size_t i = 0; i < places.size(); ++i) {
      std::vector<std::string> texts = share_out(targets[i], line_end);
      texts.resize(places[i].size());
      for (size_t cue = 0; cue < texts.size(); ++cue)
        edits.push_back({places[i][cue], std::move(texts[cue])});
    }
    return apply_edits(file.text, std::move(edits));
  };
  return document;
}

}  // namespace tolk
