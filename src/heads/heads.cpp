#include "heads/heads.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "base/progress.h"
#include "model/packing.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::array kFigures{"importance", "entropy",     "confidence", "distance", "previous",
                              "next",       "punctuation", "rare",       "overlap",  "bleu_lost"};

// One language's side of the pairs.
struct Side {
  const Tokenizer& tokenizer;
  std::vector<int64_t> frequencies = std::vector<int64_t>(tokenizer.size());

  // [tokens]
  Tensor is_punctuation(std::span<const Token> tokens) const {
    std::vector<float> flags;
    for (const Token token : tokens) {
      const std::string text = tokenizer.decode({&token, 1});
      flags.push_back(!text.empty() && !has_words(text) && text != "\uFFFD" ? 1 : 0);
    }
    return at::tensor(flags);
  }

  // [tokens]: the two rarest in this text. Of equals, a later id is the rarer in training.
  Tensor is_rare(std::span<const Token> tokens) const {
    std::vector<size_t> order(tokens.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](size_t i) { return std::pair(frequencies[tokens[i]], -tokens[i]); });
    std::vector<float> flags(tokens.size());
    for (size_t i = 0; i < std::min<size_t>(2, order.size()); ++i) flags[order[i]] = 1;
    return at::tensor(flags);
  }
};

// Sums over the queries of one place, for the heads of all its layers.
struct PlaceSums {
  Place place;
  std::map<std::string, Tensor> of_heads{};  // [heads]
  Tensor differences{};                      // [heads, heads]
  double queries = 0;

  // `all` is one sentence's [heads, queries, keys], with BOS and EOS; `keys` are without.
  void add(const Tensor& all, std::span<const Token> keys, const Side& side) {
    const int64_t count = std::ssize(keys);
    const int64_t first_key = place == Place::decoder ? 1 : 0;  // BOS comes first
    const bool is_self = place != Place::cross;
    // In self-attention the row of BOS or EOS is left out.
    const Tensor p = (is_self ? all.narrow(1, first_key, count) : all).to(at::kDouble);
    const Tensor on_tokens = p.narrow(2, first_key, count);
    // Across two sentences, distance is from the place that is as far through the source.
    const Tensor from = at::arange(p.size(1), at::kDouble);
    const Tensor centre = is_self ? from + first_key : from * count / (p.size(1) - 1);
    const Tensor offset = at::arange(p.size(2), at::kDouble) - centre.unsqueeze(1);
    const auto count_in = [](Tensor& total, const Tensor& term) {
      total = total.defined() ? total + term : term;
    };
    const auto sum = [&](const char* name, const Tensor& terms) {
      count_in(of_heads[name], terms.flatten(1).sum(1));
    };
    sum("entropy", -at::xlogy(p, p));
    sum("confidence", on_tokens.amax(2));
    sum("distance", p * offset.abs());
    sum("punctuation", on_tokens * side.is_punctuation(keys));
    sum("rare", on_tokens * side.is_rare(keys));
    if (is_self) {
      sum("previous", p * (offset == -1));
      sum("next", p * (offset == 1));
    }
    count_in(differences, at::cdist(p.flatten(1), p.flatten(1), 1));
    queries += static_cast<double>(p.size(1));
  }

  void write(std::span<HeadMeasures> heads) const {
    // Σ min(p, q) is 1 less half of Σ |p - q|.
    const auto [overlaps, nearest] = (1 - differences / (2 * queries)).fill_diagonal_(-1).max(1);
    for (int64_t i = 0; i < std::ssize(heads); ++i) {
      for (const auto& [name, sums] : of_heads)
        heads[i].figures[name] = sums[i].item<double>() / queries;
      if (heads.size() == 1) continue;
      heads[i].figures["overlap"] = overlaps[i].item<double>();
      heads[i].most_similar = heads[nearest[i].item<int64_t>()].name;
    }
  }
};

void add_attention_figures(const Study& study, std::span<HeadMeasures> heads) {
  const c10::InferenceMode without_autograd;
  Side source{study.translator.tokenizers().source()};
  Side target{study.translator.tokenizers().target()};
  for (const auto& [from, to] : study.pairs) {
    for (const Token token : from) ++source.frequencies[token];
    for (const Token token : to) ++target.frequencies[token];
  }
  std::array<PlaceSums, 3> places{{{Place::encoder}, {Place::decoder}, {Place::cross}}};
  for (const auto& [sources, targets] : study.batches()) {
    Hooks hooks;
    for (const Site site : sites_of(study.model.options())) hooks.weights[site];
    teacher_force(study.model, sources, targets, Mode::inference, &hooks);
    for (PlaceSums& sums : places) {
      std::vector<Tensor> layers;
      for (const auto& [site, weights] : hooks.weights) {
        if (site.place == sums.place) layers.push_back(weights);
      }
      const Tensor weights = at::cat(layers, 1).cpu();
      const bool reads_target = sums.place == Place::decoder;
      for (int64_t i = 0; i < std::ssize(sources); ++i) {
        const auto queries = sums.place == Place::encoder ? sources[i] : targets[i];
        const auto keys = reads_target ? targets[i] : sources[i];
        sums.add(
            weights[i].narrow(1, 0, std::ssize(queries) + 1).narrow(2, 0, std::ssize(keys) + 1),
            keys, reads_target ? target : source);
      }
    }
  }
  for (const PlaceSums& sums : places) {
    sums.write(heads.first(sums.differences.size(0)));
    heads = heads.subspan(sums.differences.size(0));
  }
}

}  // namespace

std::vector<HeadMeasures> measure_heads(const Study& study, bool with_bleu) {
  const std::vector<HeadPlace> places = all_heads(study.model.options());
  const std::vector<double> raw = sensitivities(study, study.open_gates());
  std::map<Site, double> squares;
  for (size_t i = 0; i < places.size(); ++i) squares[places[i].site] += raw[i] * raw[i];
  std::vector<HeadMeasures> heads;
  heads.reserve(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    heads.push_back({places[i].name(),
                     {{"importance", raw[i] / (std::sqrt(squares[places[i].site]) + 1e-30)}},
                     ""});
  }
  add_attention_figures(study, heads);
  if (!with_bleu) return heads;

  const double whole = study.bleu({});
  Progress progress(0);
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    HeadGates gates = study.open_gates();
    gates[places[i].site][places[i].index] = 0;
    heads[i].figures["bleu_lost"] = whole - study.bleu(gates);
    progress.update(i + 1, std::ssize(places), "heads left out in turn");
  }
  return heads;
}

html::Table to_table(const std::vector<HeadMeasures>& heads) {
  html::Table table{{"head"}};
  table.headings.insert(table.headings.end(), kFigures.begin(), kFigures.end());
  table.headings.emplace_back("most_similar");
  for (const auto& [name, figures, most_similar] : heads) {
    std::vector<std::string> row{name};
    for (const char* figure : kFigures)
      row.push_back(figures.contains(figure) ? fmt::format("{:.2f}", figures.at(figure)) : "");
    row.push_back(most_similar);
    table.rows.push_back(std::move(row));
  }
  return table;
}

nlohmann::ordered_json to_json_list(const std::vector<HeadMeasures>& heads) {
  using Json = nlohmann::ordered_json;
  Json list;
  for (const auto& [name, figures, most_similar] : heads) {
    Json head{{"head", name}};
    for (const char* figure : kFigures)
      head[figure] = figures.contains(figure) ? Json(figures.at(figure)) : Json();
    head["most_similar"] = most_similar.empty() ? Json() : Json(most_similar);
    list.push_back(head);
  }
  return list;
}

}  // namespace tolk
