#include "metrics/accuracy.h"

#include <algorithm>

#include "documents/fragment.h"
#include "metrics/chrf.h"
#include "metrics/warnings.h"
#include "text/protected_text.h"
#include "text/regex.h"
#include "text/unicode.h"

namespace tolk::metrics {
namespace {

void count_kept(Lines wanted, Lines found, Accuracy& accuracy) {
  std::ranges::sort(wanted);
  std::ranges::sort(found);
  Lines both;
  std::ranges::set_intersection(wanted, found, std::back_inserter(both));
  accuracy.right += std::ssize(both);
  accuracy.all += std::ssize(wanted);
}

// Each tag's code, with its end tag's if it has one.
Lines elements_of(const MarkedText& marked) {
  const auto partners = find_partners(marked.tags);
  Lines elements;
  for (size_t i = 0; i < marked.tags.size(); ++i) {
    const std::optional<size_t> partner = partners[i];
    if (partner.value_or(i) >= i)
      elements.push_back(marked.tags[i].code + (partner ? marked.tags[*partner].code : ""));
  }
  std::ranges::sort(elements);
  return elements;
}

// What its elements enclose, by their start tags. Those that are alike are told by their order.
std::map<std::string, Lines> contents_of(const MarkedText& marked) {
  const auto partners = find_partners(marked.tags);
  std::map<std::string, Lines> contents;
  for (size_t i = 0; i < marked.tags.size(); ++i) {
    const size_t end = partners[i].value_or(i);
    if (end <= i) continue;
    contents[marked.tags[i].code].emplace_back(
        ByteRange{marked.tags[i].bytes.end, marked.tags[end].bytes.begin}.of(marked.text));
  }
  return contents;
}

// Not by finding them anew, as what stands beside one may change where it seems to end.
void count_placeholders(const std::string& source, const std::string& hypothesis,
                        Accuracy& accuracy) {
  std::map<std::string_view, size_t> searched;
  for (const Tag& tag : find_protected(source)) {
    const std::string_view placeholder = tag.bytes.of(source);
    size_t& at = searched[placeholder];
    at = hypothesis.find(placeholder, at);
    ++accuracy.all;
    if (at == std::string::npos) continue;
    ++accuracy.right;
    at += placeholder.size();
  }
}

}  // namespace

std::optional<double> Accuracy::percent() const {
  if (all == 0) return std::nullopt;
  return 100 * static_cast<double>(right) / static_cast<double>(all);
}

Accuracies measure_accuracies(const Lines& sources, const Lines& hypotheses,
                              const Lines& references, const Glossary* glossary) {
  Accuracies result;
  Lines inside;
  Lines inside_references;
  for (size_t line = 0; line < sources.size(); ++line) {
    const MarkedText source = read_fragment(sources[line]);
    const MarkedText hypothesis = read_fragment(hypotheses[line]);
    if (!source.tags.empty()) {
      ++result.tags.all;
      result.tags.right += elements_of(source) == elements_of(hypothesis) ? 1 : 0;
    }
    count_placeholders(source.text, hypothesis.text, result.placeholders);
    count_kept(numbers_in(protect(source).running_text()),
               numbers_in(protect(hypothesis).running_text()), result.numbers);
    const std::string text = normalize(source.text);
    for (const Glossary::Match& match :
         glossary != nullptr ? glossary->find(text) : std::vector<Glossary::Match>()) {
      ++result.terms.all;
      result.terms.right +=
          find_term(normalize(hypothesis.text), match.entry->target, match.is_inflected).empty()
              ? 0
              : 1;
    }
    auto found = contents_of(hypothesis);
    const auto given = contents_of(source);
    for (const auto& [code, wanted] : contents_of(read_fragment(references[line]))) {
      if (!given.contains(code)) continue;
      found[code].resize(wanted.size());
      inside.insert(inside.end(), found[code].begin(), found[code].end());
      inside_references.insert(inside_references.end(), wanted.begin(), wanted.end());
    }
  }
  if (!inside.empty())
    result.tag_chrf = chrf().score(total(count_segments(chrf(), inside, {&inside_references, 1})));
  return result;
}

Lines without_markup(const Lines& lines) {
  Lines plain;
  plain.reserve(lines.size());
  for (const std::string& line : lines)
    plain.push_back(replace_all(read_fragment(line).text, kObjectReplacement, ""));
  return plain;
}

bool is_full_of_markup(const Lines& lines) {
  const auto tagged = std::ranges::count_if(lines, [](const std::string& line) {
    if (line.find('<') == std::string::npos) return false;
    static const Regex tag(R"(</[A-Za-z][-\w:]*+>|<[A-Za-z][^<>]*/>)");
    return tag.find(line).has_value();
  });
  return 20 * tagged > std::ssize(lines);
}

}  // namespace tolk::metrics
