#include "store/history.h"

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

}  // namespace tolk
