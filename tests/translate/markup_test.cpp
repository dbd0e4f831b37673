#include <fmt/format.h>

#include <catch2/generators/catch_generators_range.hpp>

#include "base/random.h"
#include "documents/xml_tree.h"
#include "support/sample.h"
#include "support/tensors.h"
#include "translate/placeholders.h"
#include "translate/terms.h"
#include "translate/text_translator.h"
#include "translate/translation_writer.h"

namespace tolk::test {
namespace {

TextTranslator random_translator(uint64_t seed, DecodingOptions decoding = {}) {
  ModelConfig config{
      .src_lang = "en", .tgt_lang = "de", .model = odd_model(), .decoding = std::move(decoding)};
  config.model.max_positions = 128;
  const Tokenizers& tokenizers = sample_tokenizers();
  return {{{std::make_shared<Transformer>(config.model, tokenizers.vocabularies(),
                                          noisy_weights(seed))}},
          tokenizers,
          config};
}

struct RandomMarkup {
  std::string fragment(int depth) {
    const std::vector<std::string> texts{
        "der",  "Hund",  " ",  " ",  " ",  "  ",        ". ",      "Wer liest? ", ",",
        "&lt;", "&amp;", "好", "。", "12", "DER HUND ", "e\u0301", "\t"};
    std::string markup;
    for (uint64_t parts = random.below(depth == 0 ? 14 : 5); parts > 0; --parts) {
      const std::string id = fmt::format("id{}.", 100 + ids.size());
      const uint64_t kind = random.below(16);
      if (kind > 7 || (kind < 3 && depth > 4)) {
        markup += texts[random.below(texts.size())];
        continue;
      }
      ids.push_back(id);
      if (kind < 3) {
        markup +=
            fmt::format("<{0} id=\"{1}\">{2}</{0}>",
                        std::array{"g", "b", "p"}.at(kind + random.below(2) == 3 ? 2 : kind % 2),
                        id, fragment(depth + 1));
      } else {
        const std::array forms{"<x id=\"ID\"/>", "<br id=\"ID\"/>", "<code>ID</code>", "{ID}",
                               " https://a.org/IDx "};
        markup += replace_all(forms.at(kind - 3), "ID", id);
      }
    }
    return markup;
  }

  Random random;
  std::vector<std::string> ids;
};

// Each element that encloses others, with the one around it.
void list_parents(const XmlNode& node, std::set<std::string>& list) {
  for (const XmlNode& child : node.children) {
    if (child.name == "g" || child.name == "b" || child.name == "p")
      list.insert(fmt::format("{} in {}", child.attributes("id"), node.attributes("id")));
    list_parents(child, list);
  }
}

std::set<std::string> parents_in(const std::string& fragment) {
  std::set<std::string> list;
  list_parents(read_xml({"fragment", "<r>" + fragment + "</r>"}), list);
  return list;
}

// What one sentence becomes if a model translates it so. Each word of `target` has after a slash
// the source's word that it is aligned with, and * is the next stand-in.
std::string written(const std::string& markup, const std::string& target,
                    const Glossary& glossary = {}) {
  static const TextTranslator translator = random_translator(1, {.split_sentences = false});
  Segment segment{markup};
  segment.take_markup();
  const TextTranslator with_terms = translator.with_glossary(glossary);
  const SplitSegment split = with_terms.split(segment, 1);
  const Sentence& sentence = split.sentences.at(0);
  Tokens tokens;
  SoftAlignment alignment;
  std::istringstream words(target);
  for (std::string word; words >> word;) {
    const std::string source = word.substr(word.rfind('/') + 1);
    const size_t begin = split.source.text.find(source);
    REQUIRE(begin != std::string::npos);
    word.resize(word.rfind('/'));
    for (const StandIn& stand_in : sentence.stand_ins)
      word = word == "*" && stand_in.bytes.begin == begin ? stand_in.text : word;
    Tokens own = sample_tokenizer().encode(word);
    if (word == "." && own.size() > 1) own.erase(own.begin());
    tokens.insert(tokens.end(), own.begin(), own.end());
    std::vector<float> shares(sentence.token_bytes.size());
    shares.at(sentence.tokens_in({begin, begin + source.size()}).end - 1) = 1;
    alignment.resize(tokens.size(), shares);
  }
  Draft draft(sentence, sample_tokenizer(), {tokens, {}}, alignment);
  restore_placeholders(draft, split.source);
  put_terms_in_place(draft, split.source.text);
  TranslationWriter writer(split, {});
  writer.add(draft);
  return writer.finish(0).write(escape_markup);
}

}  // namespace

TEST_CASE("random nested markup survives a model with random weights") {
  const int seed = GENERATE(range(0, 8));
  const TextTranslator translator =
      random_translator(seed, {.beam = 2,
                               .max_extra_tokens = seed,
                               .max_length_ratio = seed % 3 * 0.5,
                               .temperature = seed % 2 * 1.0,
                               .split_sentences = seed != 2,
                               .max_source_tokens = seed == 3 ? 4 : 60})
          .with_glossary(seed < 6 ? Glossary() : Glossary({{"Hund", "a<b"}}));
  std::vector<RandomMarkup> makers;
  std::vector<std::string> sources;
  std::vector<Segment> segments;
  for (uint64_t line = 0; line < 150; ++line) {
    sources.push_back(makers.emplace_back(Random(seed).fork(line)).fragment(0));
    segments.emplace_back(sources.back(), line + 1).take_markup();
  }
  const auto results =
      translator.translate(segments, {.count = 2, .alignment = seed > 3, .checks_text = true});
  for (size_t line = 0; line < results.size(); ++line) {
    for (const Translation& translation : results[line].translations) {
      const std::string markup = translation.write(escape_markup);
      CAPTURE(seed, sources[line], markup);
      // XML has no place for these two, which byte pieces can spell.
      CHECK(parents_in(replace_all(replace_all(markup, "\uFFFE", ""), "\uFFFF", "")) ==
            parents_in(sources[line]));
      for (const std::string& id : makers[line].ids)
        CHECK((markup.find(id) != std::string::npos && markup.find(id) == markup.rfind(id)));
    }
  }
}

TEST_CASE("tags go round the translations of their words") {
  CHECK(written("<b>I</b> have <a>seen <i>him</i></a>.",
                "Ich/I habe/have ihn/him gesehen/seen ./.") ==
        "<b>Ich</b> habe <a><i>ihn</i> gesehen</a>.");
  CHECK(written("<b>red</b> <i>wine</i>", "vin/wine rouge/red") == "<i>vin</i> <b>rouge</b>");
  CHECK(written("<b>the big dog</b> runs", "der/the sehr/runs grosse/big Hund/dog rennt/runs") ==
        "<b>der sehr grosse Hund</b> rennt");
  CHECK(written("the<x/> dog ran<br>home", "der/the Hund/dog lief/ran heim/home") ==
        "der<x/> Hund lief<br>heim");
  CHECK(written("a study<sup>1</sup> of CO<sub>2</sub>", "eine/a */CO2 Studie/study") ==
        "eine CO<sub>2</sub> Studie<sup>1</sup>");
  CHECK(written("<a><x id='1'/><x id='2'/>Text</a> here", "Text/Text hier/here") ==
        "<a><x id='1'/><x id='2'/>Text</a> hier");
  CHECK(written("<b>one</b> <i>two</i>", "eins/one") == "<b>eins</b><i></i>");
}

TEST_CASE(
    "a placeholder takes its stand-in's place, or its translation's, or goes beside its "
    "neighbour") {
  CHECK(written("Open <b>{file}</b> now.", "Jetzt/now */{file} öffnen/Open ./.") ==
        "Jetzt <b>{file}</b> öffnen.");
  CHECK(written("Open {file} now.", "Jetzt/now Unsinn/{file} öffnen/Open ./.") ==
        "Jetzt {file} öffnen.");
  CHECK(written("Open {file} now.", "Öffne/Open jetzt/now ./.") == "Öffne {file} jetzt.");
  CHECK(written("Open {file}.", "*/{file} */{file} öffnen/Open ./.") == "{file} öffnen.");
  CHECK(written("{a} sees {b}", "*/{b} sieht/sees */{a}") == "{b} sieht {a}");
  CHECK(written("Open <b>{file}</b>.", "Öffne/Open */{file} ./{file}") == "Öffne <b>{file}</b>.");
  CHECK(written("wide %dpx", "breit/wide */%d px/px") == "breit %dpx");
  // printf would take the wrong arguments.
  CHECK(written("%s sees %d", "*/%d sieht/sees */%s") == "%s sieht %d");
  CHECK(written("I have seen him 😀.", "Ich/I habe/have ihn/him gesehen/seen ./.") ==
        "Ich habe ihn gesehen 😀.");
}

TEST_CASE(
    "the model reads formats, formulas and labels whole, and capitals as an ordinary sentence") {
  const TextTranslator translator = random_translator(1);
  const auto read = [&](const std::string& markup) {
    Segment segment{markup};
    segment.take_markup();
    const SplitSegment split = translator.split(segment, 1);
    std::string all;
    for (const Sentence& sentence : split.sentences) {
      std::string text = sample_tokenizer().decode(sentence.query.source);
      for (const StandIn& stand_in : sentence.stand_ins)
        text = replace_all(text, stand_in.text, "*");
      all += (all.empty() ? "" : "|") + text;
    }
    return all;
  };
  CHECK(read("version %d.%d of a.%s, max. %d") == "version * of a.*, max. *");
  CHECK(read("the study<sup>1</sup> of H<sub>2</sub>O") == "the study of *");
  CHECK(read("<span>Price</span><span>Free <b>t</b>ea</span>") == "Price|Free tea");
  CHECK(read("DER UND DIE") == "Der und die");
  CHECK(read("a %s\u200B\u0307 b\\nc") == "a *\u0307 b c");
  CHECK(read("DER") == "DER");
  CHECK(read("나는 DER HUND") == "나는 DER HUND");
}

TEST_CASE("a term takes the place of its source word's translation") {
  const Glossary terms({{"slide", "Dia"}});
  CHECK(written("the <slide>slide</slide> is here", "die/the Folie/slide ist/is da/here", terms) ==
        "die <slide>Dia</slide> ist da");
  CHECK(written("two slides", "zwei/two Folien/slides", terms) == "zwei Dia");
  CHECK(written("gold medal", "Goldmedaille/gold", Glossary({{"gold", "Gold"}})) ==
        "Gold-Medaille");
  CHECK(written("two slides", "zwei/two Dias/slides", terms) == "zwei Dias");
  CHECK(written("the slide is here", "die/the ist/is da/here", terms) == "die Dia ist da");
}

}  // namespace tolk::test
