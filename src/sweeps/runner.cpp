#include "sweeps/runner.h"

#include <fcntl.h>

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
#include "metrics/accuracy.h"
#include "store/history.h"
#include "store/model_folder.h"
#include "sweeps/results.h"
#include "sweeps/resume.h"
#include "sweeps/test_set.h"
#include "text/lines.h"

namespace tolk {
namespace {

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

// It would have an advantage over the others in the table.
void check_is_not_ahead(const Job& job) {
  const Curve loss = read_curve(job.run, "loss");
  if (loss.empty() || !is_set(job.settings, "training.max_steps")) return;
  const int steps = resolve(job.settings).training.max_steps;
  if (loss.back().first <= steps) return;
  fail("has trained for {} steps, and training.max_steps is {}; raise that, or delete {}",
       loss.back().first, steps, job.run);
}

Trial train_and_evaluate(const Job& job, const Path& folder, const RuntimeOptions& runtime) {
  check_is_not_ahead(job);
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

}  // namespace

Comparison run_sweep(const Sweep& given, const Path& folder, RuntimeOptions runtime, int jobs) {
  check_can_write_in(folder);
  const Sweep sweep = with_fitting_preset(given, folder);
  std::vector<Job> all = list_jobs(sweep, folder);
  Comparison comparison{test_set_of(sweep, all, inherit_rules(all, runtime.device == "cpu")), {}};
  const File lock = take_folder(folder, comparison.test);
  if (metrics::is_full_of_markup(comparison.test.references)) {
    log::warn(
        "the references are full of markup, which raises the table's scores; tolk report scores "
        "the text without it");
  }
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
