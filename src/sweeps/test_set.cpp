#include "sweeps/test_set.h"

#include <fmt/ranges.h>
#include "base/error.h"
#include "config/config.h"
#include "corpus/directions.h"
#include "corpus/locate.h"
#include "corpus/training_data.h"
#include "text/language_tags.h"
#include "text/lines.h"
#include "text/trees.h"

namespace tolk {
namespace {

bool holds_out(const DataOptions& data) {
  return !directions_to_hold_out(data, read_validation_text(data)).empty();
}

// All that decides which pairs are held out. What is wrong with another setting fails only its run.
std::string holding_out(Settings settings, const DataOptions& data) {
  std::erase_if(settings, [](const Setting& setting) {
    return !setting.key.starts_with("data.") && setting.key != "training.seed";
  });
  Config config = resolve(settings);
  config.training.seed = seed_of_hold_out(data, config.training.seed);
  return to_yaml(config);
}

// Otherwise a run would train on the sentences that it is tested on.
void check_same_held_out(const Settings& base, const DataOptions& data,
                         const std::vector<Job>& jobs) {
  const auto is_synthetic = [](const auto& corpus) { return !corpus.translate_with.empty(); };
  if (std::ranges::any_of(data.training_corpora(), is_synthetic)) {
    refuse(
        "with translate_with, the held-out pairs are not known before a run; give the sweep "
        "test.src and test.ref, or each language pair a validation set: data.valid, or a corpus's "
        "valid_src and valid_tgt");
  }
  for (const Job& job : jobs) {
    if (holding_out(job.settings, data) == holding_out(base, data)) continue;
    refuse(
        "{} has another seed or corpus than the base, and would hold out other pairs; give the "
        "sweep test.src and test.ref, or the base data.valid",
        job.run.parent_path().filename() / job.run.filename());
  }
}

}  // namespace

TestSet test_set_of(const Sweep& sweep, const std::vector<Job>& jobs, int reader_version) {
  Config base = resolve(sweep.variants.front().settings);
  if (!is_set(sweep.variants.front().settings, kReaderVersion))
    base.data.reader_version = reader_version;
  const DataOptions data = locate_data(base.data);
  TestSet test;
  if (sweep.test_source.empty()) {
    if (holds_out(data)) check_same_held_out(sweep.variants.front().settings, data, jobs);
    test = validation_set(data, base.training.seed);
  } else {
    const auto files = read_aligned({sweep.test_source, sweep.test_reference}, base.data.encoding);
    test = {files[0], files[1], data.tgt_lang, {}, sweep.test_source};
    if (data.trees) test.references = with_words_as_leaves(test.references, test.sources);
  }
  if (test.sources.empty())
    refuse(
        "the sweep has nothing to test on; give it test.src and test.ref, or the base a validation "
        "set");
  test.length_limits = sweep.length_limits;
  return test;
}

std::string describe_validation_set(const DataOptions& data, int seed) {
  std::vector<std::string> parts;
  const auto add = [&](const Path& source, const Path& target) {
    if (!source.empty())
      parts.push_back(target.empty() ? source.string() : fmt::format("{} and {}", source, target));
  };
  add(data.valid.name(), data.valid.tgt);
  if (!data.valid.is_given() && !data.dataset.empty())
    parts.push_back("the validation set of " + data.dataset);
  const bool has_one_for_all = !parts.empty() && data.corpora.empty();
  for (const TrainingCorpusOptions& corpus : data.training_corpora()) {
    add(corpus.valid_src, corpus.valid_tgt);
    if (has_one_for_all || !corpus.valid_src.empty() || data.hold_out == 0) continue;
    const int own_seed = seed_of_hold_out(data, seed);
    parts.push_back(fmt::format("up to {} pairs held out of {}{}", data.hold_out, corpus.name(),
                                own_seed == 1 ? "" : fmt::format(" by seed {}", own_seed)));
  }
  if (!data.valid.columns.empty()) parts.push_back("columns " + data.valid.columns);
  if (!data.tgt_lang.empty())
    parts.push_back(fmt::format("{} to {}", data.src_lang, data.tgt_lang));
  return fmt::format("{}", fmt::join(parts, "; "));
}

TestSet validation_set(const DataOptions& data, int seed) {
  TestSet test{{}, {}, data.tgt_lang, {}, describe_validation_set(data, seed)};
  auto pairs = read_validation_text(data);
  if (!directions_to_hold_out(data, pairs).empty()) pairs = TrainingText(data, seed).valid();
  const bool has_several_targets = !tags_needed(data).empty();
  for (const auto& [source, target, languages] : pairs) {
    test.sources.push_back(has_several_targets ? tag_of_language(languages.target) + ' ' + source
                                               : source);
    test.references.push_back(target);
  }
  return test;
}

}  // namespace tolk
