#include "translate/masking.h"

#include <algorithm>

#include "base/error.h"
#include "text/protected_text.h"

namespace tolk {
namespace {

// A word that can start and end a sentence. No accent composes with its last letter.
constexpr std::string_view kMarker = "XXQ";

// The first tag is a word. Those that follow with no text between share its stand-in.
StandIn group_words(std::span<const Tag> tags, size_t first) {
  StandIn group{tags[first].bytes, {first, first + 1}};
  for (size_t i = first + 1; i < tags.size() && tags[i].bytes.begin == group.bytes.end; ++i) {
    if (tags[i].kind == Tag::Kind::word) {
      group = {{group.bytes.begin, tags[i].bytes.end}, {first, i + 1}};
    } else if (!tags[i].bytes.empty()) {
      break;
    }
  }
  return group;
}

Edit hide_tag(const Tag& tag, std::string_view text, size_t done) {
  if (tag.kind == Tag::Kind::space || tag.kind == Tag::Kind::sentence_break)
    return {tag.bytes, " "};
  if (tag.kind != Tag::Kind::empty) return {tag.bytes, ""};
  const auto [begin, end] = tag.bytes;
  if (parts_words(text.substr(0, begin), text.substr(end))) return {tag.bytes, " "};
  // "runs 😀." is read as "runs."
  const bool takes_space =
      begin > done && text[begin - 1] == ' ' && text.substr(end, 1).find_first_of(".,;:!?)") == 0;
  return {{takes_space ? begin - 1 : begin, end}, ""};
}

// As in <span>Price</span><span>Free shipping</span>, which a style sheet sets apart.
bool parts_labels(const Tag& end, const Tag& start, std::string_view text) {
  if (end.kind != Tag::Kind::end || start.kind != Tag::Kind::start || end.bytes != start.bytes)
    return false;
  const char32_t last = last_character(text.substr(0, end.bytes.begin));
  const char32_t first = first_character(text.substr(end.bytes.begin));
  return capital_of(last) != last && is_capital(first);
}

bool is_small_number(std::string_view text) {
  return text.size() <= 4 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

MaskedText::MaskedText(const MarkedText& source, Invisibles invisibles) : source_(source) {
  const std::string_view text = source.text;
  std::vector<Edit> edits;
  std::vector<size_t> breaks;
  for (size_t i = 0; i < source.tags.size(); ++i) {
    const Tag& tag = source.tags[i];
    if (tag.kind == Tag::Kind::word) {
      const StandIn& group = markers_.emplace_back(group_words(source.tags, i)).stand_in;
      const char* const before =
          joins_word(last_character(text.substr(0, group.bytes.begin))) ? " " : "";
      const char* const after =
          joins_word(first_character(text.substr(group.bytes.end))) ? " " : "";
      edits.push_back({group.bytes, fmt::format("{}{}{}", before, kMarker, after)});
      i = group.tags.end - 1;
    } else if (!tag.bytes.empty()) {
      edits.push_back(hide_tag(tag, text, edits.empty() ? 0 : edits.back().bytes.end));
    } else if (i > 0 && parts_labels(source.tags[i - 1], tag, text)) {
      edits.push_back({tag.bytes, " "});
      breaks.push_back(tag.bytes.begin);
    }
    if (tag.kind == Tag::Kind::sentence_break) breaks.push_back(tag.bytes.begin);
  }
  if (edits.empty()) {
    line_ = normalize_with_offsets(text, invisibles);
    return;
  }
  NormalizedText raw{source.text, {}};
  for (size_t at = 0; at < text.size(); ++at) raw.origins.push_back({at, at + 1});
  const NormalizedText masked = apply_edits(raw, {0, text.size()}, edits);
  line_ = normalize_with_offsets(masked.text, invisibles);
  for (ByteRange& origin : line_.origins) origin = masked.origin(origin);

  const auto first_past = [&](size_t offset) -> size_t {
    return std::ranges::upper_bound(line_.origins, offset, {}, &ByteRange::end) -
           line_.origins.begin();
  };
  for (auto& [stand_in, in_line] : markers_) {
    const size_t begin = line_.text.find(kMarker.front(), first_past(stand_in.bytes.begin));
    in_line = {begin, begin + kMarker.size()};
  }
  for (const size_t offset : breaks) {
    const size_t at = first_past(offset);
    breaks_.push_back(at > 0 && line_.text[at - 1] == ' ' ? at - 1 : at);
  }
}

std::vector<ByteRange> MaskedText::paragraphs(ByteRange part) const {
  std::vector<ByteRange> all{part};
  for (const size_t at : breaks_) {
    if (at <= all.back().begin || at >= part.end || line_.text[at] != ' ') continue;
    all.back().end = at;
    all.push_back({at + 1, part.end});
  }
  return all;
}

std::span<const MaskedText::Marker> MaskedText::markers_in(ByteRange part) const {
  const auto at = [&](size_t offset) {
    return std::ranges::lower_bound(markers_, offset, {},
                                    [](const Marker& one) { return one.in_line.begin; });
  };
  return {at(part.begin), at(part.end)};
}

std::string MaskedText::without_markers(ByteRange part) const {
  std::string text(part.of(line_.text));
  for (const Marker& marker : markers_in(part))
    std::fill_n(text.data() + (marker.in_line.begin - part.begin), kMarker.size(), ' ');
  return text;
}

std::vector<StandIn> MaskedText::choose_stand_ins(ByteRange part, const ModelProbe& probe,
                                                  std::vector<Edit>& edits) const {
  const std::span<const Marker> markers = markers_in(part);
  if (markers.empty()) return {};
  const std::string sentence = fold_case(part.of(line_.text));
  std::array<std::vector<std::string>, 2> unused{probe.stand_ins().names,
                                                 probe.stand_ins().numbers};
  for (auto& words : unused) {
    std::ranges::stable_partition(words, [&](const std::string& word) {
      return sentence.find(fold_case(word)) == std::string::npos;
    });
  }
  std::vector<StandIn> chosen;
  for (const auto& [group, in_line] : markers) {
    const std::string_view own = group.bytes.of(source_.text);
    std::vector<std::string>& words = unused.at(stands_for_number(own) ? 1 : 0);
    chosen.push_back({group.bytes, group.tags,
                      is_small_number(own) ? std::string(own)
                      : own == "&amp;"     ? "&"
                                           : words.front()});
    std::ranges::rotate(words, words.begin() + 1);
    edits.push_back({in_line, chosen.back().text});
  }
  std::ranges::sort(edits, {}, [](const Edit& edit) { return edit.bytes.begin; });
  return chosen;
}

void share_out_tags(SplitSegment& segment, int64_t number) {
  constexpr size_t kMostTags = 2000;  // placing them takes quadratic time
  const std::vector<Tag>& tags = segment.source.tags;
  const auto partners = find_partners(tags);
  size_t done = 0;
  for (Sentence& sentence : segment.sentences) {
    IndexRange inner{done, done};
    while (inner.begin < tags.size() && tags[inner.begin].bytes.end <= sentence.bytes.begin)
      ++inner.begin;
    for (inner.end = inner.begin;
         inner.end < tags.size() && tags[inner.end].bytes.begin < sentence.bytes.end;)
      ++inner.end;
    sentence.tags = inner;
    // An element that has only the first or the last words may have to move too.
    const auto take_edge = [&](size_t i, Tag::Kind kind) {
      if (tags[i].kind != kind && (tags[i].kind != Tag::Kind::empty || !tags[i].bytes.empty()))
        return false;
      if (inner.contains(partners[i].value_or(SIZE_MAX)))
        sentence.tags = {std::min(sentence.tags.begin, i), std::max(sentence.tags.end, i + 1)};
      return true;
    };
    for (size_t i = inner.begin, at = sentence.bytes.begin;
         i > done && tags[i - 1].bytes.end == at && take_edge(i - 1, Tag::Kind::start);)
      at = tags[--i].bytes.begin;
    for (size_t i = inner.end, at = sentence.bytes.end;
         i < tags.size() && tags[i].bytes.begin == at && take_edge(i, Tag::Kind::end);)
      at = tags[i++].bytes.end;
    done = sentence.tags.end;
    if (sentence.tags.end - sentence.tags.begin > kMostTags)
      refuse("line {}: a sentence has over {} tags; split it", number, kMostTags);
  }
}

}  // namespace tolk
