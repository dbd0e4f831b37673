#include "corpus/shifts.h"

#include <fmt/std.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include "base/plural.h"

namespace tolk {
namespace {

class ShiftFinder {
 public:
  explicit ShiftFinder(std::vector<Shift>& found) : found_(found) {}

  void add(const PairView& pair) {
    constexpr double kMostEvidence = 0.3;
    constexpr double kLeastGain = 0.04;  // so that chance does not add up
    if (pair.corpus != corpus_) end_corpus();
    corpus_ = pair.corpus;
    const auto log_length = [](std::string_view side) { return std::log(side.size() + 4); };
    recent_.push_back({log_length(pair.source), log_length(pair.target), pair.line});
    if (recent_.size() > runs_.size()) recent_.pop_front();
    mean_ += (recent_.back().target - recent_.back().source - mean_) / ++count_;
    if (recent_.size() < runs_.size()) return;
    const Lengths& middle = recent_[kMostShift];
    const auto misfit = [&](size_t i) {
      return std::abs(recent_[i].target - middle.source - mean_);
    };
    for (int i = 0; i < std::ssize(runs_); ++i) {
      auto& [sum, best] = runs_[i];
      if (sum == 0) best = {corpus_, middle.line, middle.line, i - kMostShift};
      sum += std::clamp(misfit(kMostShift) - misfit(i), -kMostEvidence, kMostEvidence) - kLeastGain;
      if (sum > best.evidence) std::tie(best.evidence, best.last) = std::pair(sum, middle.line);
      if (sum <= std::max(best.evidence - kEnough, 0.0)) end_run(runs_[i]);
    }
  }

  void end_corpus() {
    for (Run& run : runs_) end_run(run);
    recent_.clear();
    mean_ = count_ = 0;
  }

 private:
  static constexpr int kMostShift = 5;
  static constexpr double kEnough = 4;  // evidence that a shift has begun, or ended
  struct Lengths {
    double source;
    double target;
    int64_t line;
  };
  struct Run {
    double sum = 0;
    Shift best;
  };

  void end_run(Run& run) {
    if (run.best.evidence >= kEnough) found_.push_back(run.best);
    run = {};
  }

  std::vector<Shift>& found_;
  int corpus_ = 0;
  std::deque<Lengths> recent_;
  std::array<Run, (2 * kMostShift) + 1> runs_;  // one for each shift
  double mean_ = 0;                             // log of the ratio of the lengths
  double count_ = 0;
};

}  // namespace

std::string Shift::describe(const Path& file) const {
  return fmt::format(
      "{}: from about line {} to {}, the sides seem shifted: each translation stands {} {} its "
      "source. Look there for a line that is missing or split",
      file, first, last, counted(std::abs(lines), "line"), lines > 0 ? "below" : "above");
}

std::vector<Shift> find_shifts(const Spool& text) {
  std::vector<Shift> found;
  ShiftFinder finder(found);
  text.for_each([&](const PairView& pair) { finder.add(pair); });
  finder.end_corpus();
  return found;
}

std::optional<Shift> clearest_shift(std::span<const Shift> shifts, int corpus) {
  std::optional<Shift> clearest;
  for (const Shift& shift : shifts) {
    if (shift.corpus == corpus && (!clearest || shift.evidence > clearest->evidence))
      clearest = shift;
  }
  return clearest;
}

}  // namespace tolk
