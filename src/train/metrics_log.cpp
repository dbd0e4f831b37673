#include "train/metrics_log.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

namespace tolk {

MetricsLog::MetricsLog(const fs::path& path, uint64_t bytes)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND) {
  if (fs::file_size(path) > bytes) fs::resize_file(path, bytes);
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
  file_.write(line.dump() + '\n');
}

void MetricsLog::add_validation(int step, std::string_view weights, const Validation& validation) {
  const nlohmann::ordered_json line{{"step", step},
                                    {"weights", weights},
                                    {"valid_loss", validation.loss},
                                    {"valid_bleu", validation.bleu},
                                    {"valid_chrf", validation.chrf},
                                    {"valid_length_ratio", validation.length_ratio}};
  file_.write(line.dump() + '\n');
}

uint64_t MetricsLog::sync() {
  file_.sync();
  return fs::file_size(file_.path());
}

}  // namespace tolk
