#include "store/run_folder.h"

#include "base/error.h"
#include "base/locked_folder.h"
#include "config/config.h"
#include "store/history.h"
#include "store/tokenizer_files.h"

namespace tolk {

RunFolder::RunFolder(fs::path path) : RunFiles(std::move(path)) {
  check_can_write_in(this->path());
  if (fs::exists(this->path()) && !fs::is_empty(this->path())) lock();
}

void RunFolder::lock() {
  lock_.emplace(lock_folder(path(), request_file(), {"trainer", "a tolk run"}));
  for (const auto& inner : fs::directory_iterator(path())) remove_partial_files(inner);
}

// The request comes first and marks the folder as tolk's; the configuration marks it as whole.
void RunFolder::create(const std::vector<Field>& request, const Config& config,
                       const TrainingData& data) {
  if (!lock_) lock();
  if (has_run()) refuse("{}: another trainer has just started a run here", path());
  store_request(request);
  write_tokenizer_files(data.tokenizers.files(), path());
  write_file(source_index_file(), data.sources.bytes());
  write_file(corpus_file(), data.fingerprint);
  write_file(unsaved_marker(), "");
  store_config(config);
}

bool RunFolder::has_lost_checkpoints() const {
  using Kind = CheckpointFiles::Kind;
  if (!checkpoints().steps(Kind::step).empty() || !fs::exists(model()) ||
      fs::exists(unsaved_marker())) {
    return false;
  }
  // Older runs have no marker.
  const TrainingOptions options = stored_config().training;
  return checkpoints().steps(Kind::best).empty() ||
         last_logged_step() > std::min(options.checkpoint_steps, options.max_steps - 1);
}

int RunFolder::last_logged_step() const {
  const Curve losses = read_curve(path(), "loss");
  return losses.empty() ? 0 : static_cast<int>(losses.back().first);
}

void RunFolder::check_corpus(const std::string& fingerprint) const {
  const std::string stored = read_file(corpus_file());
  if (stored == fingerprint) return;
  refuse(
      "the data changed since {} began: {}.\nRestore it, or choose another --out and add --init {}",
      path(), describe_change(stored, fingerprint), path());
}

void RunFolder::keep_finished_model(int step) const {
  if (!fs::exists(model())) return;
  const fs::path copy = path() / fmt::format("model-step-{}", step);
  fs::create_directories(copy);
  for (const auto& file : fs::directory_iterator(model())) {
    const fs::path target = copy / file.path().filename();
    if (file.is_regular_file() && !fs::exists(target)) write_file(target, read_file(file));
  }
}

void RunFolder::store_request(const std::vector<Field>& request) const {
  write_file(request_file(), to_yaml(request));
}

void RunFolder::store_config(const Config& config) const {
  write_file(config_file(), to_yaml(config));
}

}  // namespace tolk
