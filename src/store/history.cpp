#include "store/history.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "store/run_files.h"
#include "text/lines.h"

namespace tolk {

namespace {

std::vector<nlohmann::json> lines_with(const Path& run, const std::string& field) {
  std::vector<nlohmann::json> found;
  const RunFiles files(run);
  if (!files.has_trained()) return found;
  LineReader lines(files.metrics_file());
  while (const auto line = lines.next()) {
    // A run that is under way may have half a line at the end.
    auto object = nlohmann::json::parse(*line, nullptr, /*allow_exceptions=*/false);
    if (object.is_object() && object["step"].is_number() && object[field].is_number())
      found.push_back(std::move(object));
  }
  return found;
}

}  // namespace

Curve read_curve(const Path& run, const std::string& field) {
  Curve curve;
  for (const nlohmann::json& line : lines_with(run, field))
    curve.emplace_back(line["step"], line[field]);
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
  std::vector<nlohmann::json> lines = lines_with(run, "valid_loss");
  if (lines.empty()) return std::nullopt;
  const SelectBy select_by = RunFiles(run).stored_config().training.select_by;
  const int last_step = lines.back()["step"];
  std::optional<ValidationScores> best;
  for (nlohmann::json& line : lines) {
    // A run that is extended keeps none of the weights that only its earlier end validated.
    const bool is_closing = line.value("closing", line["weights"] == "average");
    if (is_closing && line["step"] < last_step) continue;
    const ValidationScores scores{line["valid_loss"], line.value("valid_bleu", 0.0),
                                  line.value("valid_chrf", 0.0)};
    if (!best || scores.beats(*best, select_by)) best = scores;
  }
  return best;
}

}  // namespace tolk
