#include "train/plan/synthetic.h"

#include <fcntl.h>

#include <regex>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "base/plural.h"
#include "base/progress.h"
#include "base/sha256.h"
#include "config/config.h"
#include "corpus/directions.h"
#include "text/lines.h"
#include "text/unicode.h"
#include "translate/load.h"

namespace tolk {
namespace {

constexpr size_t kLinesAtOnce = 2048;
constexpr const char* kFolder = "translated";
// Sampled sources are more varied than the beam's, and so teach more (Edunov et al. 2018). At 1, a
// model that was trained with label smoothing would write too much noise.
constexpr const char* kBackTranslationTemperature = "0.7";

struct Job {
  Path text;
  Languages languages;  // of the text, and of its translation
  TranslatorSetup setup;
  std::string encoding;
};

// All that decides the translation.
std::string key_of(const Job& job, const ModelFolder& model) {
  std::string key = sha256_of_file(job.text) + sha256_of_file(model.weights_file()) +
                    to_yaml(model.config) + job.encoding;
  for (const Setting& setting : job.setup.overrides) key += setting.key + setting.value;
  return sha256(key).substr(0, 16);
}

bool is_translation(const Path& file) {
  return file.parent_path().filename() == kFolder &&
         std::regex_match(file.filename().string(), std::regex("[0-9a-f]{16}"));
}

void check_languages(const Job& job, const ModelFolder& model) {
  if (model.may_translate(job.languages)) return;
  refuse("{}: does not translate {} to {}, as translate_with needs for {}", model.path,
         job.languages.source.empty() ? "that text" : job.languages.source,
         job.languages.target.empty() ? "the other side" : job.languages.target, job.text);
}

// Whole blocks only, as the batches of a block may change its rounding.
int64_t keep_whole_blocks(File& file) {
  const std::string_view::size_type none = std::string_view::npos;
  const MappedFile mapped(file);
  size_t lines = 0;
  size_t kept = 0;
  for (size_t end = mapped.bytes().find('\n'); end != none;
       end = mapped.bytes().find('\n', end + 1)) {
    if (++lines % kLinesAtOnce == 0) kept = end + 1;
  }
  file.truncate(kept);
  file.seek(kept);
  return static_cast<int64_t>(lines - (lines % kLinesAtOnce));
}

void translate_file(const Job& job, File& into) {
  int64_t total = 0;
  for (LineReader lines(job.text, job.encoding); lines.next();) ++total;
  const int64_t done = keep_whole_blocks(into);
  log::info("Translating {} of {} with {}{}", counted(total - done, "line"), job.text,
            job.setup.models.front(),
            done > 0 ? fmt::format(", after {} that are done", done) : "");
  const TextTranslator translator = load_translator(job.setup);
  LineReader lines(job.text, job.encoding);
  while (lines.lines_read() < done) lines.next();
  for (Progress progress(done); lines.lines_read() < total;) {
    HostedWork::fail_if_interrupted();
    std::vector<Segment> segments;
    while (segments.size() < kLinesAtOnce && lines.lines_read() < total)
      segments.push_back({normalize(lines.next().value()), lines.lines_read()});
    std::string text;
    for (const SegmentResult& result : translator.translate(segments, {})) {
      // One that ran into the length cap is likely a loop. Its pair is dropped as empty.
      const Translation& best = result.translations.front();
      text += (best.has(Warning::capped) ? "" : best.text) + '\n';
    }
    into.write(text);
    into.sync();
    progress.update(lines.lines_read(), total, "lines translated");
  }
}

void complete(TrainingCorpusOptions& corpus, DataOptions& data, const RuntimeOptions& runtime) {
  if (corpus.translate_with.empty()) return;
  // A stored run names its translation, which may have been deleted since.
  for (Path* side : {&corpus.src, &corpus.tgt}) {
    if (!is_translation(*side)) continue;
    if (fs::exists(*side)) return;
    side->clear();
  }
  if (!corpus.src.empty() && !corpus.tgt.empty())
    refuse("{} and {}: translate_with writes one side, so give only the other", corpus.src,
           corpus.tgt);
  const bool is_back = corpus.src.empty();
  Job job{is_back ? corpus.tgt : corpus.src,
          languages_of(corpus, data),
          {.models = {corpus.translate_with}, .runtime = runtime},
          data.encoding};
  if (job.text == "-" || fs::is_fifo(job.text))
    refuse("{}: translate_with cannot read a pipe; give a file", job.text);
  if (is_back) {
    std::swap(job.languages.source, job.languages.target);
    job.setup.overrides.push_back(
        from_command_line("decoding.temperature", kBackTranslationTemperature));
  }
  const ModelFolder model = open_model_folder(corpus.translate_with);
  check_languages(job, model);
  if (model.has_several_targets() && !job.languages.target.empty())
    job.setup.overrides.push_back(
        from_command_line("decoding.target_language", job.languages.target));

  const Path folder = (data.cache.empty() ? data_folder() : data.cache) / kFolder;
  check_can_write_in(folder);
  fs::create_directories(folder);
  const Path result = fs::absolute(folder) / key_of(job, model);
  if (!fs::exists(result)) {
    const Path unfinished = result.string() + ".unfinished";
    File file(unfinished, O_RDWR | O_CREAT);
    file.lock();  // and another run that wants the same waits
    if (!fs::exists(result)) {
      translate_file(job, file);
      fs::rename(unfinished, result);
    }
  }
  (is_back ? corpus.src : corpus.tgt) = result;
  corpus.back_translated = is_back;
  if (job.languages.target.empty())
    (is_back ? data.src_lang : data.tgt_lang) = model.config.tgt_lang;
}

}  // namespace

DataOptions with_synthetic_sides(DataOptions data, const RuntimeOptions& runtime) {
  complete(data.train, data, runtime);
  for (auto& [name, corpus] : data.corpora) complete(corpus, data, runtime);
  return data;
}

}  // namespace tolk
