#include "store/history.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "store/run_files.h"
#include "text/lines.h"

namespace tolk {

Curve read_curve(const Path& run, const std::string& field) {
  Curve curve;
  const RunFiles files(run);
  if (!files.has_trained()) return curve;
  LineReader lines(files.metrics_file());
  while (const auto line = lines.next()) {
    // A run that is under way may have half a line at the end.
    auto object = nlohmann::json::parse(*line, nullptr, /*allow_exceptions=*/false);
    if (object.is_object() && object["step"].is_number() && object[field].is_number()) {
      curve.emplace_back(object["step"], object[field]);
    }
  }
  return curve;
}

bool ValidationScores::beats(const ValidationScores& other, SelectBy score) const {
  // Below this, a few chance matches of four words decide BLEU.
  constexpr double kLeastTellingBleu = 10;
  if (score == SelectBy::automatic)
    score = std::max(bleu, other.bleu) < kLeastTellingBleu ? SelectBy::chrf : SelectBy::bleu;
  if (score == SelectBy::bleu && bleu != other.bleu) return bleu > other.bleu;
  if (score == SelectBy::chrf && chrf != other.chrf) return chrf > other.chrf;
  return loss < other.loss;
}

std::optional<ValidationScores> best_validation(const Path& run) {
  const Curve loss = read_curve(run, "valid_loss");
  const Curve bleu = read_curve(run, "valid_bleu");
  const Curve chrf = read_curve(run, "valid_chrf");
  if (loss.empty()) return std::nullopt;
  const SelectBy score = RunFiles(run).stored_config().training.select_by;
  std::optional<ValidationScores> best;
  for (size_t i = 0; i < std::min({loss.size(), bleu.size(), chrf.size()}); ++i) {
    const ValidationScores scores{loss[i].second, bleu[i].second, chrf[i].second};
    if (!best || scores.beats(*best, score)) best = scores;
  }
  return best;
}

}  // namespace tolk
