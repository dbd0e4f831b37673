#include "train/metrics_log.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

namespace tolk {

MetricsLog::MetricsLog(const RunFiles& folder, const RunState& state,
                       std::function<void(const std::string&)> listener)
    : listener_(std::move(listener)),
      file_(folder.metrics_file(), O_WRONLY | O_CREAT | O_APPEND),
      events_(folder, state.step + 1) {
  if (file_.size() > state.metrics_bytes) fs::resize_file(file_.path(), state.metrics_bytes);
}

void MetricsLog::add_training(const RunState& state, double loss, double rate,
                              double gradient_norm) {
  const nlohmann::ordered_json line{{"step", state.step},
                                    {"loss", loss},
                                    {"target_tokens", state.target_tokens},
                                    {"source_tokens", state.source_tokens},
                                    {"train_seconds", state.train_seconds},
                                    {"epoch", state.position.epoch},
                                    {"learning_rate", rate},
                                    {"gradient_norm", gradient_norm}};
  write(line.dump());
  events_.add(state.step, {{"train/loss", loss},
                           {"train/learning_rate", rate},
                           {"train/gradient_norm", gradient_norm},
                           {"train/target_tokens_per_second",
                            static_cast<double>(state.target_tokens) / state.train_seconds}});
}

void MetricsLog::add_validation(int step, std::string_view weights, bool is_closing,
                                const Validation& validation) {
  const auto fields_for = [](const ValidationScores& scores) {
    return nlohmann::ordered_json{{"valid_loss", scores.loss},
                                  {"valid_bleu", scores.bleu},
                                  {"valid_chrf", scores.chrf},
                                  {"valid_length_ratio", scores.length_ratio}};
  };
  nlohmann::ordered_json line{{"step", step}, {"weights", weights}};
  if (is_closing) line["closing"] = true;
  line.update(fields_for(validation));
  for (const auto& [pair, scores] : validation.by_pair) line["pairs"][pair] = fields_for(scores);
  write(line.dump());
  const std::string group = weights == "average" ? "valid_average/" : "valid/";
  events_.add(step, {{group + "loss", validation.loss},
                     {group + "bleu", validation.bleu},
                     {group + "chrf", validation.chrf},
                     {group + "length_ratio", validation.length_ratio}});
}

void MetricsLog::write(const std::string& line) {
  file_.write(line + '\n');
  listener_(line);
}

uint64_t MetricsLog::sync() {
  file_.sync();
  return fs::file_size(file_.path());
}

}  // namespace tolk
