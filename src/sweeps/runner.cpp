#include "sweeps/runner.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <atomic>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/locked_folder.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/sha256.h"
#include "config/config.h"
#include "config/presets.h"
#include "config/replaced_presets.h"
#include "corpus/datasets.h"
#include "corpus/directions.h"
#include "corpus/training_data.h"
#include "store/model_folder.h"
#include "store/run_files.h"
#include "sweeps/results.h"
#include "text/language_tags.h"
#include "text/lines.h"
#include "text/trees.h"

namespace tolk {
namespace {

struct Job {
  size_t variant;
  Settings settings;
  Path run;
  std::vector<std::string> inherited{};  // overrides; see inherit_rules()
  std::optional<Trial> trial{};
  std::string error{};

  Path beside_run(const char* suffix) const { return run.string() + suffix; }
};

// Throws the command's own error message.
void run_command(std::vector<std::string> arguments, const Path& out, const Job& job,
                 const RuntimeOptions& runtime) {
  arguments.insert(arguments.end(),
                   {"--device", runtime.device, "--threads", std::to_string(runtime.threads)});
  const auto [status, error] = run_own_program(arguments, out, job.beside_run(".log"));
  if (status == 0) return;
  if (error.empty()) fail("{} ended with status {}", arguments[0], status);
  fail("{}", error);
}

// The keys that were asked for alone, as a model that is fine-tuned brings the others.
std::string config_text(const Settings& settings) {
  Config config = resolve(settings);
  return to_yaml(fields_set_by(settings, config));
}

Trial train_and_evaluate(const Job& job, const Path& folder, const RuntimeOptions& runtime) {
  fs::create_directories(job.run.parent_path());
  const Path config = job.beside_run(".yaml");
  write_file(config, config_text(job.settings));
  std::vector<std::string> train{"train", config, "--out", job.run};
  train.insert(train.end(), job.inherited.begin(), job.inherited.end());
  run_command(train, "/dev/null", job, runtime);

  const Path source = test_source_file(folder);
  const Path reference = test_reference_file(folder);
  Sha256 inputs;
  for (const Path& file : {open_model_folder(job.run).weights_file(), config, source, reference}) {
    inputs.add(read_file(file));
  }
  const std::string checksum = inputs.finish();
  const Path file = job.beside_run(".json");
  const auto read = [&] {
    return nlohmann::json::parse(fs::exists(file) ? read_file(file) : "", nullptr, false);
  };
  auto scores = read();
  if (!scores.is_object() || scores["inputs_sha256"] != checksum ||
      !fs::exists(translations_file(job.run))) {
    run_command({"evaluate", job.run, "--src", source, "--ref", reference, "-o",
                 translations_file(job.run), "--json", "--perplexity"},
                file, job, runtime);
    scores = read();
    scores["inputs_sha256"] = checksum;
    write_file(file, scores.dump() + '\n');
  }
  log::info("{}: BLEU {:.2f}", job.run.lexically_relative(folder), scores["bleu"].get<double>());
  return {job.run, read_aligned({translations_file(job.run), reference}).front(),
          scores["perplexity"].is_null() ? INFINITY : scores["perplexity"].get<double>()};
}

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

void write_lines(const Path& file, const metrics::Lines& lines) {
  std::string text;
  for (std::string line : lines) {
    std::ranges::replace(line, '\n', ' ');  // a table's cell may have one
    text += line + '\n';
  }
  write_file_if_changed(file, text);
}

File take_folder(const Path& folder, const TestSet& test) {
  const Path marker = folder / ".tolk-sweep";
  File lock = lock_folder(folder, marker, {"experiment", "a sweep's"});
  File(marker, O_WRONLY | O_CREAT).sync();
  write_lines(test_source_file(folder), test.sources);
  write_lines(test_reference_file(folder), test.references);
  return lock;
}

std::vector<Job> list_jobs(const Sweep& sweep, const Path& folder) {
  std::vector<Job> jobs;
  for (size_t i = 0; i < sweep.variants.size(); ++i) {
    const auto& [name, settings, seeds] = sweep.variants[i];
    const Path home = folder / "runs" / name;
    if (seeds.empty()) jobs.push_back({i, settings, home / "run"});
    for (const int seed : seeds) {
      jobs.push_back({i, settings, home / fmt::format("seed-{}", seed)});
      jobs.back().settings.push_back(from_command_line("training.seed", std::to_string(seed)));
    }
  }
  return jobs;
}

// All of a sweep's runs have one version of a preset, as they are compared with each other.
Sweep with_fitting_preset(Sweep sweep, const Path& folder) {
  const auto needs_replaced = [](const Job& job) {
    return needs_replaced_preset(job.settings, RunFiles(job.run).config_if_begun());
  };
  if (std::ranges::none_of(list_jobs(sweep, folder), needs_replaced)) return sweep;
  log::info("Using the preset's earlier version, which a run began with or a variant needs");
  for (Sweep::Variant& variant : sweep.variants)
    variant.settings = with_replaced_preset(variant.settings);
  return sweep;
}

// Runs are compared with each other, so one that begins now takes the precision and the reader that
// the first got, whatever the machine and the release. Returns that reader.
int inherit_rules(std::vector<Job>& jobs, bool on_cpu) {
  const auto stored = [](const Job& job) {
    return RunFiles(job.run).has_trained() ? std::optional(RunFiles(job.run).stored_config())
                                           : std::nullopt;
  };
  const auto leaves_open = [](const Job& job) {
    return !is_set(job.settings, "training.precision");
  };
  const auto first =
      std::ranges::find_if(jobs, [&](const Job& job) { return leaves_open(job) && stored(job); });
  const auto any =
      std::ranges::find_if(jobs, [&](const Job& job) { return stored(job).has_value(); });
  if (any == jobs.end()) return DataOptions().reader_version;
  const Config model = stored(first == jobs.end() ? *any : *first).value();
  for (Job& job : jobs) {
    const Config own = stored(job).value_or(model);
    if (!is_set(job.settings, kReaderVersion)) {
      job.inherited.push_back(fmt::format("{}={}", kReaderVersion, own.data.reader_version));
    }
    Precision precision = own.training.precision;
    if (precision == Precision::automatic && on_cpu)
      precision = Precision::fp32;  // as it then meant
    if (leaves_open(job) && first != jobs.end()) {
      job.inherited.push_back(fmt::format("training.precision={}", name_of(precision)));
    }
  }
  return model.data.reader_version;
}

}  // namespace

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

Sweep read_sweep_for(const Path& folder, const Path& file, const Settings& overrides) {
  const auto read_if_valid = [&](const Path& version) -> std::optional<Sweep> {
    try {
      return read_sweep(version, overrides);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  std::optional<Sweep> former = read_if_valid(replaced_file(file));
  if (!former) return read_sweep(file, overrides);
  read_sweep(file, {});  // a slip in an edited sweep is to be reported
  if (std::optional<Sweep> present = read_if_valid(file)) {
    const Job first = list_jobs(*former, folder).front();
    const std::optional<Config> begun = RunFiles(first.run).config_if_begun();
    if (!begun ||
        !is_nearer(resolve(first.settings), resolve(present->variants.front().settings), *begun))
      return *present;
  }
  log::info("Using the sweep's earlier version, which its runs began with or its overrides need");
  return *former;
}

Comparison run_sweep(const Sweep& given, const Path& relative_folder, RuntimeOptions runtime,
                     int jobs) {
  const Path folder = fs::absolute(relative_folder);
  check_can_write_in(folder);
  const Sweep sweep = with_fitting_preset(given, folder);
  std::vector<Job> all = list_jobs(sweep, folder);
  Comparison comparison{test_set_of(sweep, all, inherit_rules(all, runtime.device == "cpu")), {}};
  const File lock = take_folder(folder, comparison.test);
  if (runtime.threads == 0) runtime.threads = std::max(1, usable_cores() / jobs);

  const InterruptGuard guard;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < all.size() && !InterruptGuard::interrupted(); i = next++) {
      Job& job = all[i];
      log::info("Run {} of {}: {}", i + 1, all.size(), job.run);
      try {
        job.trial = train_and_evaluate(job, folder, runtime);
      } catch (const std::exception& error) {
        job.error = error.what();
        if (!InterruptGuard::interrupted()) log::warn("{} failed: {}", job.run, job.error);
      }
    }
  };
  std::vector<std::thread> workers(jobs);
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  if (InterruptGuard::interrupted()) fail("interrupted; the same command goes on from here");

  for (const Sweep::Variant& variant : sweep.variants) comparison.systems.push_back({variant.name});
  for (Job& job : all) {
    System& system = comparison.systems[job.variant];
    if (job.trial) {
      system.trials.push_back(std::move(*job.trial));
    } else if (system.error.empty()) {
      system.error = fmt::format("{}: {}", job.run.filename(), job.error);
    }
  }
  return comparison;
}

}  // namespace tolk
