#include "store/run_folder.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "config/config.h"
#include "store/tokenizer_files.h"

namespace tolk {
namespace {

constexpr const char* kSourceIndexFile = "sources.bin";

// The corpora that these fields name, or nothing if they leave that to the run.
std::optional<std::set<std::string>> named_corpora(const std::vector<Field>& fields) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (field.key.starts_with(kNamedCorpora))
      names.insert(field.key.substr(0, field.key.rfind('.')));
  }
  if (names.empty() && std::ranges::count(fields, "data.train.src", &Field::key) == 0) return {};
  return names;
}

}  // namespace

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  if (fs::exists(path_)) take_over();
}

void RunFolder::take_over() {
  if (!lock_.emplace(path_, O_RDONLY | O_DIRECTORY).try_lock()) {
    refuse("{}: another trainer is using this folder; wait for it, or choose another --out", path_);
  }
  remove_partial_files(path_);
  if (!fs::exists(request_file()) && !fs::is_empty(path_)) {
    refuse("{}: holds files that are not a tolk run; choose a new or empty folder for --out",
           path_);
  }
  for (const auto& inner : fs::directory_iterator(path_)) remove_partial_files(inner);
}

// The request comes first and marks the folder as tolk's; the configuration marks it as whole.
void RunFolder::create(const std::vector<Field>& request, const Config& config,
                       const TrainingData& data) {
  if (!lock_) {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) refuse("{}: cannot make this folder: {}", path_, error.message());
    take_over();
  }
  if (has_run()) refuse("{}: another trainer has just started a run here", path_);
  store_request(request);
  write_tokenizer_files(data.tokenizers.files(), path_);
  write_file(path_ / kSourceIndexFile, data.sources.bytes());
  write_file(corpus_file(), data.fingerprint);
  store_config(config);
}

Config RunFolder::stored_config() const { return resolve(read_settings(config_file())); }

Config RunFolder::resumed_config(const std::vector<Field>& request) const {
  Config config = stored_config();
  const std::vector<Field> stored = fields_of(config);
  const Settings earlier_settings = read_settings(request_file());
  Config earlier = config;
  const std::vector<Field> before = fields_of(earlier);
  apply_settings(earlier_settings, before);

  const auto had = named_corpora(stored).value();
  const auto names = named_corpora(request).value_or(had);
  // A data set adds corpora of its own.
  if (config.data.dataset.empty() ? names != had : !std::ranges::includes(had, names)) {
    refuse("{} holds a run on other corpora: [{}] there and [{}] here; choose another --out", path_,
           fmt::join(had, ", "), fmt::join(names, ", "));
  }

  std::vector<std::string> conflicts;
  for (const Field& asked : request) {
    const Field& field = *std::ranges::find(stored, asked.key, &Field::key);
    const std::string value = asked.get();
    // What was asked before may have been adapted, as a vocabulary shrinks or --time lowers steps.
    if (value == field.get() || value == std::ranges::find(before, asked.key, &Field::key)->get())
      continue;
    if (!field.adjustable) {
      conflicts.push_back(fmt::format("{} is {} there and {} here", field.key, field.get(), value));
    }
    field.set(value);
  }
  if (!conflicts.empty()) {
    refuse(
        "{} holds a different run: {}.\nRepeat its command to resume it, or choose another --out",
        path_, fmt::join(conflicts, "; "));
  }
  return config;
}

void RunFolder::check_corpus(const std::string& fingerprint) const {
  const std::string stored = read_file(corpus_file());
  if (stored == fingerprint) return;
  refuse(
      "the data changed since {} began: {}.\nRestore it, or choose another --out and add --init {}",
      path_, describe_change(stored, fingerprint), path_);
}

void RunFolder::keep_finished_model(int step) const {
  if (!fs::exists(model())) return;
  const fs::path copy = path_ / fmt::format("model-step-{}", step);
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

void warn_of_overlap(const fs::path& run_or_model, const std::vector<std::string>& sources) {
  fs::path file = run_or_model / kSourceIndexFile;
  if (!fs::exists(file) && fs::canonical(run_or_model).filename() == "model")
    file = run_or_model / ".." / kSourceIndexFile;
  if (!fs::exists(file)) return;
  if (const int64_t overlap = SourceIndex(MappedFile(File(file, O_RDONLY))).count_known(sources);
      overlap > 0) {
    log::warn("{} of the {} test sentences are also in the training data of {}", overlap,
              sources.size(), run_or_model);
  }
}

}  // namespace tolk
