#pragma once

#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "support/program.h"
#include "support/refusal.h"

namespace tolk::test {

inline std::string sample(const std::string& name) { return source_file("data/sample") / name; }

inline std::string first_lines(const fs::path& file, size_t count) {
  std::string text;
  for (const std::string& line : split_lines(read_file(file))) {
    if (count-- == 0) break;
    text += line + '\n';
  }
  return text;
}

// A tiny model on 200 pairs, with dropout: an epoch is about 15 steps of a few milliseconds.
struct TinyRun {
  Scratch scratch;
  std::string config = scratch.write("tiny.yaml", R"(
data:
  train: {src: train.en, tgt: train.de}
  valid: {src: valid.en, tgt: valid.de}
tokenizer: {vocab_size: 500}
model: {encoder_layers: 1, decoder_layers: 1, d_model: 32, d_ff: 48, heads: 2}
training: {batch_tokens: 256, max_steps: 20, warmup_steps: 10, learning_rate: 0.01, log_steps: 5}
decoding: {max_extra_tokens: 5}
)");

  TinyRun() {
    for (const std::string language : {".en", ".de"}) {
      scratch.write("train" + language, first_lines(sample("train" + language), 200));
      scratch.write("valid" + language, first_lines(sample("valid" + language), 12));
    }
  }

  Arguments train(const std::string& out, const Arguments& more = {}) const {
    return Arguments{"train", config, "--out", scratch / out, "--threads", "1"} + more;
  }

  std::string weights(const std::string& run) const {
    return read_file(scratch / run / "model/model.safetensors");
  }

  // The lines of metrics.jsonl that have `key`, without their timing.
  std::vector<nlohmann::json> metrics(const std::string& run, const std::string& key) const {
    std::vector<nlohmann::json> found;
    for (const std::string& line : split_lines(read_file(scratch / run / "metrics.jsonl"))) {
      auto object = nlohmann::json::parse(line);
      object.erase("train_seconds");
      if (object.contains(key)) found.push_back(object);
    }
    return found;
  }
};

}  // namespace tolk::test
