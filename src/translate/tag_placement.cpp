#include "translate/tag_placement.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tolk {
namespace {

constexpr float kCertain = 100;  // the weight of a placeholder, whose alignment is known

// "Gesamtausgaben" is two, if its parts clearly translate different words of the source.
std::vector<IndexRange> words_and_compound_parts(const Draft& draft, std::string_view source) {
  constexpr size_t kShortestPart = 5;  // in bytes
  constexpr float kClearShare = 0.5;
  const Sentence& sentence = draft.sentence();
  const auto source_word = [&](size_t subword) {
    const std::vector<float>& shares = draft.subwords[subword].shares;
    const size_t at = sentence.token_bytes[std::ranges::max_element(shares) - shares.begin()].begin;
    return sentence.tokens_in(
        {source.rfind(' ', at) + 1, std::min(source.find(' ', at), source.size())});
  };
  const auto size_of = [&](IndexRange part) {
    size_t size = 0;
    for (size_t i = part.begin; i < part.end; ++i) size += draft.subwords[i].text.size();
    return size;
  };
  std::vector<IndexRange> parts;
  for (IndexRange word : draft.words()) {
    for (size_t seam = word.begin + 1; seam < word.end; ++seam) {
      const IndexRange head{word.begin, seam};
      const IndexRange tail{seam, word.end};
      if (size_of(head) < kShortestPart || size_of(tail) < kShortestPart) continue;
      const IndexRange own = source_word(seam);
      if (draft.share({seam, seam + 1}, own) < kClearShare ||
          draft.share(head, own) > kClearShare / 2)
        continue;
      parts.push_back(head);
      word = tail;
    }
    parts.push_back(word);
  }
  return parts;
}

// Indices are those of the segment's tags, and of the draft's words.
class TagPlacer {
 public:
  TagPlacer(const Draft& draft, const MarkedText& source, std::string_view running_text)
      : draft_(draft),
        source_(source),
        running_text_(running_text),
        own_(draft.sentence().tags),
        partners_(find_partners(std::span(source.tags).subspan(own_.begin, own_.end - own_.begin))),
        words_(words_and_compound_parts(draft, source.text)),
        is_subword_(own_.end - own_.begin) {
    for (const Subword& subword : draft.subwords) {
      if (subword.tag) is_subword_[*subword.tag - own_.begin] = true;
    }
  }

  std::vector<PlacedTag> place() {
    place_level(own_, draft_.sentence().bytes, {0, words_.size()});
    return std::move(placed_);
  }

 private:
  struct Element {
    size_t start;
    size_t end;
    IndexRange words{};
  };

  ByteRange content_of(const Element& element) const {
    return {source_.tags[element.start].bytes.end, source_.tags[element.end].bytes.begin};
  }
  const Subword& first_of(size_t word) const { return draft_.subwords[words_[word].begin]; }
  bool is_punctuation(size_t word) const {
    return !first_of(word).tag && !has_words(first_of(word).text);
  }

  void add(size_t tag, size_t word) {
    placed_.push_back({tag, word < words_.size() ? words_[word].begin : draft_.subwords.size()});
  }

  // Above 0 if the word belongs with these tags and tokens.
  float score(size_t word, IndexRange tags, IndexRange tokens, float threshold) const {
    const std::optional<size_t> tag = first_of(word).tag;
    if (!tag) return draft_.share(words_[word], tokens) - threshold;
    const float weight = source_.tags[*tag].kind == Tag::Kind::word ? kCertain : 0.3F;
    return tags.contains(*tag) ? weight : -weight;
  }

  // A tag without a partner, such as a line break, parts its parent's words in two.
  void place_level(IndexRange tags, ByteRange bytes, IndexRange words) {
    std::vector<Element> elements;
    for (size_t i = tags.begin; i < tags.end; ++i) {
      if (const auto end = partners_[i - own_.begin]) {
        elements.push_back({i, own_.begin + *end});
        i = elements.back().end;
      } else if (!is_subword_[i - own_.begin]) {
        const size_t cut = best_cut(i, tags.end, bytes, words);
        place_elements(std::exchange(elements, {}), bytes, {words.begin, cut});
        add(i, cut);
        words.begin = cut;
        bytes.begin = std::min(source_.tags[i].bytes.end, bytes.end);
      }
    }
    place_elements(std::move(elements), bytes, words);
  }

  // The word that the tag comes before.
  size_t best_cut(size_t tag, size_t past_siblings, ByteRange bytes, IndexRange words) const {
    constexpr float kOutOfProportion = 1.5;
    constexpr float kInsideWord = 3;
    constexpr float kLeavesNothing = 20;
    const Tag& own = source_.tags[tag];
    const size_t at = std::clamp(own.bytes.begin, bytes.begin, bytes.end);
    const ByteRange before{bytes.begin, at};
    const ByteRange after{std::clamp(own.bytes.end, at, bytes.end), bytes.end};
    if (is_blank(before.of(source_.text))) return skip_tags(words, tag);
    const IndexRange tokens = draft_.sentence().tokens_in({0, at});
    const bool is_space = own.kind == Tag::Kind::space || own.kind == Tag::Kind::sentence_break;
    const bool has_rest = !is_blank(after.of(source_.text));
    // A subtitle's cue needs a word more than its line does.
    const auto later_cuts = std::ranges::count_if(
        std::span(source_.tags).subspan(tag, past_siblings - tag), [&](const Tag& later) {
          return later.kind == Tag::Kind::space && (later.keeps_order || !own.keeps_order);
        });
    const float proportion = static_cast<float>(before.size()) / static_cast<float>(bytes.size());
    size_t best = words.end;
    float best_score = -INFINITY;
    float sum = 0;
    for (size_t cut = words.begin; has_rest && cut <= words.end; ++cut) {
      const float done = static_cast<float>(cut - words.begin) /
                         static_cast<float>(std::max<size_t>(1, words.end - words.begin));
      float value = sum - (kOutOfProportion * std::abs(done - proportion));
      if (is_space && cut < words.end && !first_of(cut).follows_space)
        value -= is_punctuation(cut) ? 2 * kInsideWord : kInsideWord;
      if (is_space && (cut == words.begin || std::cmp_less(words.end - cut, later_cuts)))
        value -= kLeavesNothing;
      if (value > best_score) std::tie(best, best_score) = std::pair(cut, value);
      if (cut < words.end) sum += score(cut, {0, tag}, tokens, 0.5);
    }
    return best;
  }

  // Past the words at the start that stand for earlier tags.
  size_t skip_tags(IndexRange words, size_t tag) const {
    while (!words.empty() && first_of(words.begin).tag.value_or(tag) < tag) ++words.begin;
    return words.begin;
  }

  void place_elements(std::vector<Element> elements, ByteRange bytes, IndexRange words) {
    // The short ones choose first, as a long one could leave them nothing.
    std::ranges::stable_sort(elements, {},
                             [&](const Element& element) { return content_of(element).size(); });
    std::vector<bool> is_taken(words_.size());
    for (Element& element : elements) {
      element.words = best_words(element, words, is_taken);
      for (size_t word = element.words.begin; word < element.words.end; ++word)
        is_taken[word] = true;
    }
    for (Element& element : elements) {
      if (!element.words.empty()) continue;
      size_t at = best_cut(element.start, element.start, bytes, words);
      for (const Element& sibling : elements) {
        if (sibling.words.contains(at) && at > sibling.words.begin) at = sibling.words.end;
      }
      element.words = {at, at};
    }
    std::ranges::sort(elements, {}, [](const Element& one) {
      return std::tuple(one.words.begin, one.words.end, one.start);
    });
    for (const Element& element : elements) {
      add(element.start, element.words.begin);
      place_level({element.start + 1, element.end}, content_of(element), element.words);
      add(element.end, element.words.end);
    }
  }

  IndexRange best_words(const Element& element, IndexRange words,
                        const std::vector<bool>& is_taken) const {
    constexpr float kThreshold = 0.4;
    const std::string content = normalize(content_of(element).of(source_.text));
    const IndexRange tokens =
        draft_.sentence().tokens_in(content.empty() ? ByteRange() : content_of(element));
    const bool has_punctuation = std::ranges::any_of(
        to_code_points(content_of(element).of(running_text_)), [](char32_t sign) {
          return sign != ' ' && !joins_word(sign) &&
                 (!is_unspaced(sign) || is_wide_punctuation(sign));
        });
    std::vector<float> scores;
    for (size_t word = words.begin; word < words.end; ++word) {
      const float own = score(word, {element.start, element.end}, tokens, kThreshold);
      scores.push_back(is_taken[word] ? -INFINITY
                       : is_punctuation(word) && !has_punctuation
                           ? std::min(own, -0.1F) - (own < -0.1F ? 0.1F : 0)
                           : own);
    }
    const IndexRange run = best_run(scores);
    if (run.empty() || scores[run.begin] < -kCertain / 2 ||
        (tokens.empty() && scores[run.begin] <= 0))
      return {};
    IndexRange own{words.begin + run.begin, words.begin + run.end};
    const auto source_words = static_cast<size_t>(1 + std::ranges::count(content, ' '));
    while (own.end - own.begin > source_words && only_announces(own, tokens)) ++own.begin;
    return own;
  }

  // Whether the first word is a short one, such as an article, that translates nothing. The model
  // then attends to the source of the word that will follow.
  bool only_announces(IndexRange run, IndexRange tokens) const {
    constexpr size_t kLongest = 4;
    const Subword& first = first_of(run.begin);
    if (first.is_fixed || first.text.size() > kLongest ||
        words_[run.begin].end > words_[run.begin].begin + 1 ||
        !first_of(run.begin + 1).follows_space || tokens.empty())
      return false;
    const auto share = [&](size_t word, size_t token) {
      return draft_.share(words_[word], {token, token + 1});
    };
    const size_t token = std::ranges::max(std::views::iota(tokens.begin, tokens.end), {},
                                          [&](size_t one) { return share(run.begin, one); });
    return std::ranges::any_of(std::views::iota(run.begin + 1, run.end), [&](size_t word) {
      const size_t head = words_[word].begin;
      return draft_.share({head, head + 1}, {token, token + 1}) > share(run.begin, token);
    });
  }

  const Draft& draft_;
  const MarkedText& source_;
  std::string_view running_text_;
  IndexRange own_;
  std::vector<std::optional<size_t>> partners_;  // from own_.begin
  std::vector<IndexRange> words_;
  std::vector<bool> is_subword_;  // likewise
  std::vector<PlacedTag> placed_;
};

}  // namespace

std::vector<PlacedTag> place_tags(const Draft& draft, const MarkedText& source,
                                  std::string_view running_text) {
  return TagPlacer(draft, source, running_text).place();
}

}  // namespace tolk
