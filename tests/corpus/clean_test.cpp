#include "corpus/clean/clean.h"

#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>

#include "corpus/locate.h"
#include "corpus/training_data.h"
#include "support/refusal.h"
#include "support/sample.h"
#include "text/mojibake.h"

namespace tolk::test {
namespace {

using Lines = std::vector<std::string>;

struct Noisy {
  Scratch scratch;
  Lines sources = sample_lines("train.en");
  Lines targets = sample_lines("train.de");

  Path write(const std::string& name, const Lines& lines) const {
    return scratch.write(name, fmt::format("{}\n", fmt::join(lines, "\n")));
  }
  DataOptions data() const {
    DataOptions options;
    options.train.src = write("a.en", sources);
    options.train.tgt = write("a.de", targets);
    return locate_data(options);
  }
  static std::string symptoms(const DataOptions& options) {
    return fmt::format("{}", fmt::join(TrainingText(options, 1).symptoms(), "\n"));
  }
  // By line.
  std::map<size_t, std::string> dropped() const {
    std::map<size_t, std::string> reasons;
    const Lines rows = read_aligned({scratch / "out.dropped.tsv"}).front();
    for (const std::string& row : std::span(rows).subspan(1)) {
      const size_t reason = row.find('\t', row.find('\t') + 1) + 1;
      reasons[std::stoul(row.substr(row.find('\t')))] =
          row.substr(reason, row.find('\t', reason) - reason);
    }
    return reasons;
  }
};

}  // namespace

TEST_CASE_METHOD(Noisy, "cleaning finds each kind of noise in Multi30k, and loses no pair") {
  const auto first = [](const std::string& language) {
    Lines lines = read_aligned({mirror_file("multi30k/train." + language + ".gz")}).front();
    lines.resize(6000);
    return lines;
  };
  sources = first("en");
  targets = first("de");
  const Lines french = first("fr");
  const std::array reasons{
      "misaligned", "swapped", "truncated target", "copied", "wrong target language",
      "mis-decoded"};
  for (size_t i = 0; i < sources.size(); i += 30) {
    targets[i] = targets[i + 7];
    std::swap(sources[i + 1], targets[i + 1]);
    targets[i + 2].resize(targets[i + 2].rfind(' ', targets[i + 2].size() / 2));
    targets[i + 3] = sources[i + 3];
    targets[i + 4] = french[i + 4];
    targets[i + 5] += " GrÃ¼n";
  }
  clean::clean_corpus(data(), scratch / "out", 2);

  std::map<size_t, std::string> found = dropped();
  std::array<int, 7> counts{};
  std::array<int, 7> rightly_named{};
  std::vector<Lines> kept(2);
  for (size_t i = 0; i < sources.size(); ++i) {
    const size_t kind = std::min<size_t>(i % 30, 6);
    if (found.contains(i + 1)) {
      ++counts[kind];
      rightly_named[kind] += kind < 6 && found[i + 1] == reasons[kind] ? 1 : 0;
      continue;
    }
    kept[0].push_back(sources[i]);
    kept[1].push_back(targets[i]);
  }
  for (size_t kind = 0; kind < reasons.size(); ++kind) {
    INFO(reasons[kind]);
    CHECK(counts[kind] >= 180);
    CHECK(rightly_named[kind] >= 150);
  }
  CHECK(counts[6] <= 4800 * 3 / 100);
  CHECK((read_aligned({scratch / "out.en", scratch / "out.de"}) == kept));
}

TEST_CASE_METHOD(Noisy, "cleaning keeps the Guarani that marks its nasal vowels in another way") {
  std::vector<Lines> sides = read_aligned(
      {mirror_file("americasnlp/gn/train.es.gz"), mirror_file("americasnlp/gn/train.gn.gz")});
  sources.assign(sides[0].begin(), sides[0].begin() + 6000);
  targets.assign(sides[1].begin(), sides[1].begin() + 6000);
  clean::clean_corpus(data(), scratch / "out", 2);
  CHECK(dropped().size() <= 6000 * 1 / 100);
}

TEST_CASE_METHOD(Noisy,
                 "cleaning a handful of pairs goes by plain faults, and overwrites nothing") {
  sources = {"A  dog.", "A cat.", "Big\tfish.", "Tom", "Green."};
  targets = {"Ein Hund. ", "", "big fish.", "Tom", "Gr\xFCn."};
  CHECK(clean::clean_corpus(data(), scratch / "out", 1).kept == 2);
  CHECK(read_file(scratch / "out.en") == "A  dog.\nTom\n");
  CHECK(dropped() == std::map<size_t, std::string>{
                         {2, "with an empty side"}, {3, "copied"}, {5, "mis-decoded"}});
  CHECK_THAT(refusal([&] { clean::clean_corpus(data(), scratch / "a", 1); }), has("a.en: exists"));
  targets[0] = "Gr\xFCn.";
  CHECK_THAT(refusal([&] { clean::clean_corpus(data(), scratch / "other", 1); }),
             has("--encoding"));
  CHECK_FALSE(fs::exists(scratch / "other.en"));
}

TEST_CASE_METHOD(Noisy,
                 "cleaning drops each stretch in which a side has slipped, and little else") {
  // Sorted, so that neighbours share words and look like each other's translations.
  ParallelText pairs;
  for (size_t i = 0; i < sources.size(); ++i) pairs.push_back({sources[i], targets[i]});
  std::ranges::sort(pairs, {}, &TextPair::source);
  for (size_t i = 0; i < pairs.size(); ++i) sources[i] = pairs[i].source;
  const auto is_shifted = [](size_t i) {
    return (i >= 1000 && i < 1400) || (i >= 3000 && i < 3400);
  };
  for (size_t i = 0; i < pairs.size(); ++i)
    targets[i] = pairs[is_shifted(i) ? i + (i < 2000 ? 1 : 3) : i].target;
  clean::clean_corpus(data(), scratch / "out", 2);
  std::array<int, 2> counts{};
  for (const auto& [line, reason] : dropped()) ++counts[is_shifted(line - 1) ? 1 : 0];
  CHECK(counts[1] >= 800 * 95 / 100);
  CHECK(counts[0] <= 3200 * 3 / 100);
}

TEST_CASE("mojibake is told from text that is merely not ASCII") {
  for (const char* text : {"GrÃ¼ÃŸe", "itâ€™s", "kÉ¨naya", "Oma'áº½", "РџСЂРёРІРµС‚", "ÄŤasto",
                           "Gr\uFFFDn", "voilÃ\u00A0"})
    CHECK(is_mojibake(text));
  for (const char* text : {"Grüße", "Gruß“", "SÃO", "Привет", "Рівне", "často", "你好", "it’s",
                           "ÚŽAS", "Ні.", "Kde je ten plášť?"}) {
    INFO(text);
    CHECK_FALSE(is_mojibake(text));
    CHECK_FALSE(is_mojibake("L’école, l’église et l’épicerie sont ici."));
    CHECK_FALSE(is_mojibake("C’è chi dice che c’è, ma non c’è."));
  }
}

TEST_CASE_METHOD(Noisy, "a side that slips draws a warning, with about the line") {
  CHECK(symptoms(data()).empty());
  targets.erase(targets.begin() + 2505);
  sources.pop_back();
  CHECK_THAT(symptoms(data()), has("from about line 250") && has("1 line above"));
}

TEST_CASE_METHOD(Noisy, "swapped sides draw a warning, wherever they begin") {
  DataOptions options = data();
  options.valid.src = write("valid.src", sample_lines("valid.de"));
  options.valid.tgt = write("valid.tgt", sample_lines("valid.en"));
  CHECK_THAT(symptoms(options), has("validation set's sides seem swapped"));
  std::swap_ranges(sources.begin() + 2000, sources.end(), targets.begin() + 2000);
  CHECK_THAT(symptoms(data()), has("from about line 2001 to 4000") && has("swapped"));
  std::swap_ranges(sources.begin(), sources.begin() + 2000, targets.begin());
  CHECK_THAT(symptoms(data()), has("the source looks like German"));
}

TEST_CASE_METHOD(Noisy, "text that another toolkit has preprocessed draws a warning") {
  for (size_t i = 100; i < targets.size(); ++i) {
    targets[i].insert(targets[i].size() - 1, " ");
    if (i % 50 == 0) sources[i] = "&quot;Hel@@ lo&quot; " + sources[i];
  }
  CHECK_THAT(symptoms(data()),
             has("a.en: from about line 101, the text has escapes") &&
                 has("a.en: from about line 101, the text is split into subwords") &&
                 has("a.de: from about line 10") && has("is tokenised"));
}

}  // namespace tolk::test
