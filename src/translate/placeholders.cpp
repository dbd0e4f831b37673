#include "translate/placeholders.h"

#include <algorithm>

namespace tolk {
namespace {

bool is_own_subword(const Tag& tag) {
  return tag.kind == Tag::Kind::word || (tag.kind == Tag::Kind::empty && !tag.keeps_order);
}

std::vector<Subword> subwords_for(const StandIn& stand_in, const Draft& draft,
                                  const MarkedText& source) {
  std::vector<Subword> subwords;
  for (size_t i = stand_in.tags.begin; i < stand_in.tags.end; ++i) {
    if (is_own_subword(source.tags[i]))
      subwords.emplace_back(draft.copy_of(stand_in.bytes, "")).tag = i;
  }
  return subwords;
}

// The one that is aligned with it best.
IndexRange find_copy(const StandIn& stand_in, const Draft& draft) {
  std::vector<IndexRange> copies = draft.find(stand_in.text, /*may_be_inflected=*/false);
  std::erase_if(copies, [&](IndexRange copy) { return draft.subwords[copy.begin].is_fixed; });
  const IndexRange tokens = draft.sentence().tokens_in(stand_in.bytes);
  if (copies.empty()) return {};
  return std::ranges::max(copies, {}, [&](IndexRange copy) { return draft.share(copy, tokens); });
}

// The model read a space between the stand-in and a word that touches it, as in "file%d".
void replace_stand_in(Draft& draft, IndexRange copy, const StandIn& stand_in,
                      const MarkedText& source) {
  const std::string_view text = source.text;
  if (joins_word(last_character(text.substr(0, stand_in.bytes.begin))) && copy.begin > 0 &&
      draft.share({copy.begin - 1, copy.begin},
                  draft.sentence().tokens_in({0, stand_in.bytes.begin})) > 0.5)
    draft.subwords[copy.begin].follows_space = false;
  draft.replace(copy, subwords_for(stand_in, draft, source));
}

// "$name" must not run into the next word, and "%dpx" stays as it is.
void space_as_in_source(Draft& draft, const MarkedText& source) {
  const std::string_view text = source.text;
  for (size_t i = 0; i + 1 < draft.subwords.size(); ++i) {
    const std::optional<size_t> tag = draft.subwords[i].tag;
    if (!tag || source.tags[*tag].kind != Tag::Kind::word) continue;
    const ByteRange bytes = source.tags[*tag].bytes;
    Subword& next = draft.subwords[i + 1];
    if (!joins_word(first_character(next.text))) continue;
    next.follows_space =
        !text.substr(bytes.end).starts_with(next.text) &&
        (next.follows_space || !joins_word(first_character(text.substr(bytes.end))));
  }
}

// Returns whether they were in order.
bool put_in_order(Draft& draft, const MarkedText& source) {
  std::vector<Subword*> places;
  std::vector<size_t> tags;
  for (Subword& subword : draft.subwords) {
    if (!subword.tag || !source.tags[*subword.tag].keeps_order) continue;
    places.push_back(&subword);
    tags.push_back(*subword.tag);
  }
  const bool were_in_order = std::ranges::is_sorted(tags);
  std::ranges::sort(tags);
  for (size_t i = 0; i < tags.size(); ++i) places[i]->tag = tags[i];
  return were_in_order;
}

}  // namespace

bool restore_placeholders(Draft& draft, const MarkedText& source) {
  const Sentence& sentence = draft.sentence();
  std::vector<const StandIn*> missing;
  for (const StandIn& stand_in : sentence.stand_ins) {
    if (const IndexRange copy = find_copy(stand_in, draft); !copy.empty()) {
      replace_stand_in(draft, copy, stand_in, source);
    } else {
      missing.push_back(&stand_in);
    }
  }
  for (const StandIn& stand_in : sentence.stand_ins) {
    if (sentence.bytes.of(source.text).find(stand_in.text) != std::string_view::npos) continue;
    for (IndexRange copy; !(copy = find_copy(stand_in, draft)).empty();) draft.replace(copy, {});
  }
  for (const StandIn* stand_in : missing) {
    if (const IndexRange garbled = draft.translation_of(stand_in->bytes); !garbled.empty()) {
      replace_stand_in(draft, garbled, *stand_in, source);
    } else {
      draft.insert(stand_in->bytes, source.text, subwords_for(*stand_in, draft, source));
    }
  }
  for (size_t i = sentence.tags.begin; i < sentence.tags.end; ++i) {
    if (!is_own_subword(source.tags[i]) || std::ranges::count(draft.subwords, i, &Subword::tag) > 0)
      continue;
    draft.insert(source.tags[i].bytes, source.text, {{.text = "", .tag = i, .is_fixed = true}});
  }
  const bool were_in_order = put_in_order(draft, source);
  space_as_in_source(draft, source);
  return were_in_order && missing.empty();
}

}  // namespace tolk
