#include "corpus/clean/clean.h"

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "base/ordered_jobs.h"
#include "base/progress.h"
#include "corpus/clean/detector.h"
#include "corpus/directions.h"
#include "corpus/filters.h"
#include "corpus/readers/pairs.h"
#include "corpus/shifts.h"
#include "text/mojibake.h"
#include "text/unicode.h"

namespace tolk::clean {
namespace {

// These bound the memory, and the time that is not linear in the corpus.
constexpr double kMostSamplePairs = 100'000;
constexpr double kMostSampleStemPairs = 25e6;
constexpr size_t kPairsPerJob = 2048;

WordsPair words_of(const PairView& pair) {
  return {Words::of(pair.source), Words::of(pair.target)};
}

std::string with_spaces_for(std::string_view signs, std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [&](char sign) { return signs.find(sign) != signs.npos; }, ' ');
  return line;
}

std::array<Path, 3> name_files(const DataOptions& data, const Path& prefix) {
  const auto is_usable = [](const std::string& code) {
    return !code.empty() && code.find('/') == std::string::npos;
  };
  const bool by_language =
      is_usable(data.src_lang) && is_usable(data.tgt_lang) && data.src_lang != data.tgt_lang;
  if (prefix.filename().empty())
    refuse("{}: --out is the start of the files' names, as in {}clean", prefix, prefix);
  const auto with = [&](const std::string& ending) {
    Path file = prefix.string() + '.' + ending;
    if (fs::exists(file)) refuse("{}: exists already; delete it, or choose another --out", file);
    return file;
  };
  return {with(by_language ? data.src_lang : "src"), with(by_language ? data.tgt_lang : "tgt"),
          with("dropped.tsv")};
}

class Writer {
 public:
  Writer(const DataOptions& data, const std::array<Path, 3>& names)
      : corpora_(data.training_corpora()),
        files_{AtomicFile(names[0]), AtomicFile(names[1]), AtomicFile(names[2])},
        outcome_{.drops = {}, .files = names} {
    dropped_.write("file\tline\treason\tsource\ttarget\n");
  }

  // Without a reason, the pair is kept.
  void write(const PairView& pair, const std::string& reason) {
    if (reason.empty()) {
      ++outcome_.kept;
      sources_.write(with_spaces_for("\n\r", pair.source) + '\n');
      return targets_.write(with_spaces_for("\n\r", pair.target) + '\n');
    }
    const auto cell = [](std::string_view text) {
      return is_valid_utf8(text) ? with_spaces_for("\n\r\t", text) : normalize(text);
    };
    outcome_.drops.count(reason, pair);
    dropped_.write(fmt::format("{}\t{}\t{}\t{}\t{}\n", cell(corpora_[pair.corpus].name().string()),
                               pair.line, reason, cell(pair.source), cell(pair.target)));
  }

  Outcome finish() {
    for (BufferedWriter* writer : {&sources_, &targets_, &dropped_}) writer->flush();
    for (AtomicFile& file : files_) file.commit();
    return outcome_;
  }

 private:
  std::vector<TrainingCorpusOptions> corpora_;
  std::array<AtomicFile, 3> files_;
  BufferedWriter sources_{files_[0].partial()};
  BufferedWriter targets_{files_[1].partial()};
  BufferedWriter dropped_{files_[2].partial()};
  Outcome outcome_;
};

// What shows without statistics, or else nothing.
const char* plain_fault(const RawPair& pair, const DataOptions& data) {
  if (pair.flaw == Flaw::bad_bytes) return "mis-decoded";
  if (const char* reason = reason_to_drop(pair, data)) return reason;
  if (is_mojibake(pair.source) || is_mojibake(pair.target)) return "mis-decoded";
  // A lone word, perhaps with a full stop, or a number is often the same in both languages.
  const std::string source = fold_case(normalize(pair.source));
  const bool is_copy =
      source == fold_case(normalize(pair.target)) && has_letters(source) &&
      (source.find(' ') != std::string::npos || Words::of(source).stems.size() > 2);
  return is_copy ? "copied" : "";
}

// The pairs as they stand, and for each its plain fault.
Spool read_corpora(const DataOptions& data, std::vector<const char*>& faults) {
  return Spool(temporary_folder(), [&](const Spool::Add& add) {
    for (int index = 0; const CorpusOptions& corpus : data.training_corpora()) {
      const size_t first = faults.size();
      size_t broken = 0;
      RawPair first_broken;
      read_pairs(corpus, Reading::of(data, index), [&](const RawPair& pair) {
        if (pair.is_broken() && broken++ == 0) first_broken = pair;
        faults.push_back(plain_fault(pair, data));
        add({pair.source, pair.target, index, pair.line});
      });
      // Then the file has another encoding, and no line need be lost.
      if (4 * broken > faults.size() - first) refuse_broken(corpus, first_broken);
      ++index;
    }
  });
}

// Neighbours are often on one subject, so such pairs would look good one by one.
void mark_shifted(const Spool& text, const DataOptions& data, std::vector<const char*>& faults) {
  std::vector<Shift> shifts = find_shifts(text);
  for (int index = 0; const CorpusOptions& corpus : data.training_corpora()) {
    if (const auto shift = clearest_shift(shifts, index++))
      log::warn("{}; mending that would save these pairs", shift->describe(corpus.name()));
  }
  std::ranges::sort(shifts, {}, [](const Shift& one) { return std::pair(one.corpus, one.first); });
  auto next = shifts.begin();
  auto fault = faults.begin();
  text.for_each([&](const PairView& pair) {
    const std::pair here(pair.corpus, pair.line);
    while (next != shifts.end() && std::pair(next->corpus, next->last) < here) ++next;
    if (next != shifts.end() && std::pair(next->corpus, next->first) <= here && **fault == '\0')
      *fault = kNoiseReasons[static_cast<size_t>(Noise::misaligned)];
    ++fault;
  });
}

std::vector<WordsPair> draw_sample(const Spool& text, const std::vector<const char*>& faults,
                                   std::vector<bool>& is_drawn) {
  constexpr double kBytesPerStem = 5;
  double pairs = 0;
  double stem_pairs = 1;
  size_t index = 0;
  text.for_each([&](const PairView& pair) {
    if (*faults[index++] != '\0') return;
    ++pairs;
    stem_pairs += static_cast<double>(pair.source.size() * pair.target.size()) /
                  (kBytesPerStem * kBytesPerStem);
  });
  const double wanted = std::clamp(pairs * kMostSampleStemPairs / stem_pairs,
                                   double{NoiseDetector::kLeastPairs}, kMostSamplePairs);
  Sampler sampler(static_cast<size_t>(pairs), static_cast<size_t>(wanted), 0);
  std::vector<WordsPair> sample;
  text.for_each([&](const PairView& pair) {
    is_drawn.push_back(*faults[is_drawn.size()] == '\0' && sampler.takes_next());
    if (is_drawn.back()) sample.push_back(words_of(pair));
  });
  return sample;
}

std::optional<NoiseDetector> learn_detector(const std::vector<WordsPair>& sample) {
  if (sample.size() < NoiseDetector::kLeastPairs) {
    log::warn("with fewer than {} pairs to learn from, only copied and mis-decoded ones are found",
              NoiseDetector::kLeastPairs);
    return std::nullopt;
  }
  log::info("Learning from {} pairs what good ones are like", sample.size());
  return NoiseDetector(sample);
}

}  // namespace

Outcome clean_corpus(const DataOptions& data, const Path& prefix, int threads) {
  if (directions_of(data).size() > 1)
    refuse("the corpora have several language pairs; clean each pair by itself");
  for (const auto& corpus : data.training_corpora()) {
    if (corpus.translate_with.empty()) continue;
    refuse("{}: has one side only, and so no pairs to clean; leave it out",
           corpus.src.empty() ? corpus.tgt : corpus.src);
  }
  Writer writer(data, name_files(data, prefix));
  std::vector<const char*> faults;
  const Spool text = read_corpora(data, faults);
  if (text.size() == 0) refuse("{}: there are no pairs to clean", data.training_files().front());
  if (data.drop_duplicates) {
    for (size_t i = 0; const bool repeats : find_repeats(text)) {
      if (repeats && *faults[i] == '\0') faults[i] = kDuplicate;
      ++i;
    }
  }
  mark_shifted(text, data, faults);
  std::vector<bool> is_drawn;
  const std::optional<NoiseDetector> detector = learn_detector(draw_sample(text, faults, is_drawn));

  using Verdicts = std::vector<std::pair<PairView, const char*>>;  // null while it is open
  const auto reason_for = [](Noise noise) { return kNoiseReasons[static_cast<size_t>(noise)]; };
  OrderedJobs<Verdicts> jobs(threads, [&](const Verdicts& verdicts) {
    for (const auto& [pair, reason] : verdicts) writer.write(pair, reason);
  });
  Progress progress(0);
  Verdicts waiting;
  size_t index = 0;
  size_t drawn = 0;
  text.for_each([&](const PairView& pair) {
    const char* reason = faults[index];
    if (detector && *reason == '\0')
      reason = is_drawn[index] ? reason_for(detector->judge(drawn++)) : nullptr;
    waiting.emplace_back(pair, reason);
    if (++index < text.size() && waiting.size() < kPairsPerJob) return;
    jobs.add([&, verdicts = std::exchange(waiting, {})](int /*slot*/) mutable {
      for (auto& [one, verdict] : verdicts) {
        if (verdict == nullptr) verdict = reason_for(detector.value().judge(words_of(one)));
      }
      return verdicts;
    });
    progress.update(static_cast<int64_t>(index), std::ssize(faults), "pairs judged");
  });
  jobs.finish();
  return writer.finish();
}

}  // namespace tolk::clean
