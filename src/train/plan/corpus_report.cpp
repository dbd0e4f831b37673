#include "train/plan/corpus_report.h"

#include <fmt/std.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include "base/plural.h"

namespace tolk {

void CorpusReport::Lengths::add(size_t length) {
  counts.resize(std::max(counts.size(), length + 1));
  ++counts[length];
}

int64_t CorpusReport::Lengths::between(size_t first, size_t last) const {
  int64_t sum = 0;
  for (size_t length = first; length <= last && length < counts.size(); ++length) {
    sum += counts[length];
  }
  return sum;
}

int64_t CorpusReport::Lengths::subwords() const {
  int64_t sum = 0;
  for (int64_t length = 0; length < std::ssize(counts); ++length) sum += length * counts[length];
  return sum;
}

size_t CorpusReport::Lengths::percentile(double share) const {
  auto left = static_cast<int64_t>(std::ceil(share * static_cast<double>(between(0, SIZE_MAX))));
  size_t length = 0;
  while ((left -= counts[length]) > 0) ++length;
  return length;
}

CorpusReport::CorpusReport(Plan plan, const std::vector<std::string>& test)
    : plan_(std::move(plan)), corpora_(plan_.config.data.training_corpora()) {
  const TrainingData& data = plan_.data;
  for (size_t i = 0; i < data.train.size(); ++i) {
    source_.add(data.train[i].source.size());
    target_.add(data.train[i].target.size());
  }
  if (!data.valid.empty())
    overlaps_.push_back({"validation", data.valid.size(), count_overlap(data)});
  if (!test.empty()) overlaps_.push_back({"test", test.size(), data.sources.count_known(test)});
}

std::string CorpusReport::text() const {
  const TrainingData& data = plan_.data;
  std::string text = fmt::format("Kept {} of {}\n", data.train.size(),
                                 counted(std::ssize(data.train) + data.drops.total(), "pair"));
  for (size_t i = 0; i < corpora_.size() && corpora_.size() > 1; ++i) {
    text += fmt::format("  {} of {}, with weight {:.3g}\n", data.train.part_size(i),
                        corpora_[i].name(), data.weights[i]);
  }
  const Example first = data.train[0];
  text +=
      fmt::format("  the first is\n    {}\n    {}\n", data.tokenizers.source().decode(first.source),
                  data.tokenizers.target().decode(first.target));
  for (const auto& [name, reason] : data.drops.reasons) {
    text += fmt::format("\nDropped {} {}\n{}", reason.count, name, list_samples(reason));
  }
  for (const auto& [name, reason] : data.warnings.reasons) {
    text += fmt::format("\n{}\n{}", describe_kept(name, reason.count), list_samples(reason));
  }
  text += describe_lengths();
  for (const auto& [set, sentences, known] : overlaps_) {
    text += fmt::format("\n{} of the {} {} sentences are also in the training data\n", known,
                        sentences, set);
  }
  return text;
}

std::string CorpusReport::list_samples(const Drops::Reason& reason) const {
  std::string text;
  for (const auto& [corpus, line, source, target] : reason.first) {
    text +=
        fmt::format("  {}:{}: {} | {}\n", corpora_[corpus].name().filename(), line, source, target);
  }
  return text;
}

std::string CorpusReport::describe_lengths() const {
  constexpr int64_t kBarWidth = 40;
  std::string text = fmt::format("\n{:<12}{:>10}{:>10}\n", "Subwords", "source", "target");
  for (const auto& [first, last] : buckets()) {
    const int64_t both = source_.between(first, last) + target_.between(first, last);
    text += fmt::format("{:<12}{:>10}{:>10}  {}\n", fmt::format("  {}-{}", first, last),
                        source_.between(first, last), target_.between(first, last),
                        std::string(kBarWidth * both / (2 * std::ssize(plan_.data.train)), '#'));
  }
  for (const auto& [name, share] : {std::pair{"median", 0.5}, {"99%", 0.99}, {"longest", 1.0}}) {
    text += fmt::format("  {:<10}{:>10}{:>10}\n", name, source_.percentile(share),
                        target_.percentile(share));
  }
  return text +
         fmt::format("  {:<10}{:>10}{:>10}\n", "in all", source_.subwords(), target_.subwords());
}

std::vector<std::pair<size_t, size_t>> CorpusReport::buckets() const {
  std::vector<std::pair<size_t, size_t>> buckets{{1, 4}};
  while (buckets.back().second + 1 < std::max(source_.counts.size(), target_.counts.size())) {
    const size_t last = buckets.back().second;
    buckets.emplace_back(last + 1, 2 * last);
  }
  return buckets;
}

std::string CorpusReport::json() const {
  using Json = nlohmann::ordered_json;
  const auto by_reason = [&](const Drops& drops) {
    Json reasons = Json::object();
    for (const auto& [name, reason] : drops.reasons) {
      reasons[name]["count"] = reason.count;
      for (const auto& [corpus, line, source, target] : reason.first) {
        reasons[name]["first"].push_back({{"file", corpora_[corpus].name().string()},
                                          {"line", line},
                                          {"source", source},
                                          {"target", target}});
      }
    }
    return reasons;
  };
  const TrainingData& data = plan_.data;
  Json json{{"read", std::ssize(data.train) + data.drops.total()},
            {"kept", data.train.size()},
            {"fingerprint", data.fingerprint},
            {"dropped", by_reason(data.drops)},
            {"kept_in_doubt", by_reason(data.warnings)}};
  for (size_t i = 0; i < corpora_.size(); ++i) {
    json["corpora"].push_back({{"file", corpora_[i].name().string()},
                               {"weight", data.weights[i]},
                               {"kept", data.train.part_size(i)}});
  }
  for (const auto& [first, last] : buckets()) {
    json["lengths"].push_back({{"from", first},
                               {"to", last},
                               {"source", source_.between(first, last)},
                               {"target", target_.between(first, last)}});
  }
  for (const auto& [set, sentences, known] : overlaps_) {
    json[set] = {{"sentences", sentences}, {"in_training_data", known}};
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tolk
