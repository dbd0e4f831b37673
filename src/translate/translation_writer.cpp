#include "translate/translation_writer.h"

#include "translate/tag_placement.h"

namespace tolk {
namespace {

// Where each word starts, when spaces of any kind part them.
std::vector<size_t> word_starts(std::string_view text, size_t start) {
  const NormalizedText line = normalize_with_offsets(text.substr(start));
  std::vector<size_t> starts;
  for (size_t at = 0; at < line.text.size(); ++at) {
    if (at > 0 && line.text[at - 1] == ' ') starts.push_back(start + line.origins[at].begin);
  }
  return starts;
}

}  // namespace

void TranslationWriter::add(const Sentence& sentence, std::string_view text) {
  begin_sentence(sentence);
  translation_.text += text;
  end_sentence(sentence);
}

void TranslationWriter::add(const Draft& draft) {
  const Sentence& sentence = draft.sentence();
  const std::vector<PlacedTag> placed = place_tags(draft, source_, running_text_);
  begin_sentence(sentence);
  auto next = placed.begin();
  for (size_t i = 0; i <= draft.subwords.size(); ++i) {
    const auto last =
        std::find_if(next, placed.end(), [&](const PlacedTag& one) { return one.before > i; });
    const bool has_break = std::any_of(next, last, [&](const PlacedTag& one) {
      return source_.tags[one.tag].kind == Tag::Kind::space ||
             source_.tags[one.tag].kind == Tag::Kind::sentence_break;
    });
    // A space comes after the end tags.
    for (; next != last && source_.tags[next->tag].kind == Tag::Kind::end; ++next)
      add_tag(next->tag);
    if (i > 0 && i < draft.subwords.size() && draft.subwords[i].follows_space && !has_break)
      translation_.text += ' ';
    for (; next != last; ++next) add_tag(next->tag);
    if (i < draft.subwords.size()) add_subword(draft.subwords[i], sentence);
  }
  end_sentence(sentence);
}

void TranslationWriter::warn(Warning warning) {
  if (!translation_.has(warning)) translation_.warnings.push_back(warning);
}

Translation TranslationWriter::finish(double score) {
  copy_up_to(source_.text.size(), source_.tags.size());
  if (output_.checks_text && has_sentence_) {
    for (const Warning warning :
         find_warnings(std::string_view(running_text_).substr(start_), translation_.running_text()))
      warn(warning);
  }
  std::ranges::sort(translation_.warnings);
  std::erase_if(translation_.tags, [](const Tag& tag) { return tag.code.empty(); });
  if (output_.alignment) translation_.alignment = align_words();
  translation_.score = score;
  return std::move(translation_);
}

void TranslationWriter::add_tag(size_t tag) {
  translation_.append(source_.tags[tag], source_.tags[tag].bytes.of(source_.text));
}

void TranslationWriter::copy_text_up_to(size_t end) {
  if (end <= done_) return;
  const std::string_view text = ByteRange{done_, end}.of(source_.text);
  const bool is_whole = !has_sentence_ && end == source_.text.size();
  translation_.text += is_whole ? std::string(text) : without_controls(text);
  done_ = end;
}

void TranslationWriter::copy_up_to(size_t end, size_t tag) {
  for (; next_tag_ < tag; ++next_tag_) {
    copy_text_up_to(source_.tags[next_tag_].bytes.begin);
    add_tag(next_tag_);
    if (const Tag& own = source_.tags[next_tag_];
        output_.alignment && !is_blank(own.bytes.of(source_.text)))
      translation_.links.push_back({own.bytes, translation_.tags.back().bytes, 1});
    done_ = std::max(done_, source_.tags[next_tag_].bytes.end);
  }
  copy_text_up_to(end);
}

// A single space between sentences, or none, is the target script's to choose.
void TranslationWriter::begin_sentence(const Sentence& sentence) {
  const size_t gap = translation_.text.size();
  const size_t first_tag = translation_.tags.size();
  const size_t begin =
      sentence.tags.empty()
          ? sentence.bytes.begin
          : std::min(sentence.bytes.begin, source_.tags[sentence.tags.begin].bytes.begin);
  copy_up_to(begin, sentence.tags.begin);
  if (!std::exchange(has_sentence_, true)) return;
  std::string& text = translation_.text;
  const auto tags = std::span(translation_.tags).subspan(first_tag);
  if ((text.size() > gap && text.substr(gap) != " ") ||
      std::ranges::any_of(tags, [](const Tag& tag) { return !tag.bytes.empty(); }))
    return;
  const bool is_spaced =
      !is_wide_punctuation(last_character(std::string_view(text).substr(0, gap)));
  if (is_spaced == (text.size() > gap)) return;
  text.resize(is_spaced ? gap + 1 : gap, ' ');
  size_t at = gap;
  for (Tag& tag : tags) {
    if (tag.kind == Tag::Kind::start) at = text.size();
    tag.bytes = {at, at};
  }
}

void TranslationWriter::end_sentence(const Sentence& sentence) {
  next_tag_ = sentence.tags.end;
  done_ = std::max(sentence.bytes.end,
                   sentence.tags.empty() ? 0 : source_.tags[next_tag_ - 1].bytes.end);
}

void TranslationWriter::add_subword(const Subword& subword, const Sentence& sentence) {
  const size_t begin = translation_.text.size();
  if (subword.tag) add_tag(*subword.tag);
  translation_.text += subword.text;
  const ByteRange target{begin, translation_.text.size()};
  if (!output_.alignment || target.empty()) return;
  if (subword.tag)
    return translation_.links.push_back({source_.tags[*subword.tag].bytes, target, 1});
  // Not a language tag, nor a space.
  const IndexRange tokens = sentence.tokens_in(sentence.bytes);
  Link link{sentence.bytes, target, -1};
  float share = 0;
  for (size_t i = tokens.begin; i < tokens.end; ++i) {
    share += subword.shares[i];
    if (sentence.token_bytes[i].empty()) continue;
    if (share > link.share) link = {sentence.token_bytes[i], target, share};
    share = 0;
  }
  translation_.links.push_back(link);
}

Alignment TranslationWriter::align_words() const {
  const std::vector<size_t> sources = word_starts(source_.text, start_);
  const std::vector<size_t> targets = word_starts(translation_.text, 0);
  const auto word_at = [](const std::vector<size_t>& starts, size_t offset) {
    return static_cast<int>(std::ranges::upper_bound(starts, offset) - starts.begin());
  };
  std::map<int, std::map<int, float>> shares;
  for (const auto& [source, target, share] : translation_.links) {
    for (int word = word_at(targets, target.begin); word <= word_at(targets, target.end - 1);
         ++word)
      shares[word][word_at(sources, source.begin)] += share * static_cast<float>(target.size());
  }
  Alignment alignment;
  for (const auto& [target, of_sources] : shares)
    alignment.emplace_back(
        std::ranges::max_element(of_sources, {}, [](const auto& one) { return one.second; })->first,
        target);
  return alignment;
}

}  // namespace tolk
