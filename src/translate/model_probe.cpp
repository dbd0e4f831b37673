#include "translate/model_probe.h"

#include <algorithm>

#include "base/random.h"
#include "search/search_batch.h"
#include "store/model_folder.h"
#include "text/glossary.h"

namespace tolk {
namespace {

constexpr size_t kProbeWords = 6;  // of a made-up sentence

// Subwords are numbered by falling frequency, and the very first are function words.
Tokens frequent_words(const Tokenizer& tokenizer) {
  constexpr size_t kEnough = 400;
  Tokens words;
  Tokens others;
  for (Token token = 0; token < tokenizer.size() && words.size() < kEnough; ++token) {
    if (tokenizer.special_tokens().contains(token) || tokenizer.piece(token).starts_with(">>"))
      continue;
    const std::u32string text = to_code_points(tokenizer.decode({&token, 1}));
    const bool is_word = !text.empty() && (is_unspaced(text.front()) ||
                                           (tokenizer.starts_word(token) && text.size() > 3 &&
                                            std::ranges::all_of(text, joins_word)));
    (is_word ? words : others).push_back(token);
  }
  return words.size() > 2 * kProbeWords ? words : others;
}

}  // namespace

ModelProbe::ModelProbe(std::shared_ptr<const Transformer> model, Tokenizers tokenizers,
                       const ModelConfig& config)
    : alone_{{std::move(model)}}, tokenizers_(std::move(tokenizers)) {
  const std::vector<std::string> tags = trained_tags(config, tokenizers_);
  if (!tags.empty()) language_tag_ = {tokenizers_.source().token(tags.front())};
}

const StandInWords& ModelProbe::stand_ins() const {
  std::call_once(has_stand_ins_, [this] {
    stand_ins_ = {rank_by_copying({"X1", "X2", "X3", "X4", "ABC", "XY", "Tom", "Anna", "Alex",
                                   "Oslo", "Kim", "Sony", "X", "Z", "T", "BMX"}),
                  rank_by_copying({"25", "37", "48", "52", "16", "14"})};
  });
  return stand_ins_;
}

const std::map<Site, Tensor>& ModelProbe::alignment_heads() const {
  std::call_once(has_heads_, [this] { heads_ = weigh_heads(); });
  return heads_;
}

std::vector<Tokens> ModelProbe::made_up_sentences(size_t count) const {
  const Tokens words = frequent_words(tokenizers_.source());
  const size_t length = std::min<size_t>(language_tag_.size() + kProbeWords, alone_.max_length());
  Random random(1);
  std::vector<Tokens> sentences(count, language_tag_);
  for (Tokens& sentence : sentences) {
    while (sentence.size() < length) sentence.push_back(words[random.below(words.size())]);
  }
  return sentences;
}

std::vector<Tokens> ModelProbe::translate_greedily(const std::vector<Tokens>& sources) const {
  DecodingOptions options;
  options.beam = 1;
  options.max_extra_tokens = kProbeWords;
  options.length_penalty = 0;
  EnsembleScorer scorer(alone_);
  SearchBatch batch(scorer, options);
  std::vector<Tokens> targets(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    batch.add({sources[i]}, [&target = targets[i]](const SearchResult& found) {
      if (!found.hypotheses.empty()) target = found.hypotheses.front().tokens;
    });
  }
  while (batch.size() > 0) batch.step();
  return targets;
}

std::vector<std::string> ModelProbe::rank_by_copying(std::vector<std::string> words) const {
  constexpr size_t kTrials = 3;
  const std::vector<Tokens> frames = made_up_sentences(kTrials);
  std::vector<Tokens> sources;
  for (const std::string& word : words) {
    const Tokens tokens = tokenizers_.source().encode(word);
    for (const Tokens& frame : frames) {
      Tokens& source = sources.emplace_back(frame.begin(), frame.end() - (kProbeWords / 2));
      source.insert(source.end() - 1, tokens.begin(), tokens.end());
      source.resize(std::min<size_t>(source.size(), alone_.max_length()));
    }
  }
  const std::vector<Tokens> targets = translate_greedily(sources);
  std::map<std::string, int> copies;
  for (size_t i = 0; i < targets.size(); ++i) {
    const std::string& word = words[i / kTrials];
    copies[word] +=
        find_term(tokenizers_.target().decode(targets[i]), word, false).size() == 1 ? 1 : 0;
  }
  std::ranges::stable_sort(words, std::greater(),
                           [&](const std::string& word) { return copies[word]; });
  return words;
}

// By how much less likely it is with another word there (Li et al. 2019).
Tensor ModelProbe::find_dependence(const Tokens& source, const Tokens& target,
                                   const Tokens& others) const {
  constexpr double kClearLead = 1.5;  // in log-probability
  std::vector<Tokens> variants(source.size() + 1, source);
  for (size_t i = 0; i < source.size(); ++i) variants[i][i] = others[i];
  const TokenSpans targets(variants.size(), target);
  const Tensor log_probs = alone_.logits_along({variants.begin(), variants.end()}, targets)
                               .log_softmax(1)
                               .gather(1, pack_with_eos(model(), targets).tokens.unsqueeze(1))
                               .cpu()
                               .view({std::ssize(variants), -1})
                               .slice(1, 0, -1);
  const Tensor losses = (log_probs[-1] - log_probs.slice(0, 0, -1)).t();
  const Tensor second = std::get<0>(losses.topk(2, 1)).slice(1, 1).clamp_min(0);
  return (losses > second + kClearLead).to(at::kFloat);
}

std::map<Site, Tensor> ModelProbe::weigh_heads() const {
  constexpr size_t kSentences = 16;
  constexpr double kLeastWeight = 0.1;
  const c10::InferenceMode without_autograd;
  const std::vector<Tokens> sources = made_up_sentences(kSentences);
  const std::vector<Tokens> targets = translate_greedily(sources);
  Hooks hooks;
  for (int layer = 0; layer < model().options().decoder_layers; ++layer)
    hooks.weights[{Place::cross, layer}];
  teacher_force(model(), {sources.begin(), sources.end()}, {targets.begin(), targets.end()},
                Mode::inference, &hooks);
  const int64_t longest = std::ssize(std::ranges::max(targets, {}, &Tokens::size));
  Tensor links = at::zeros({std::ssize(sources), 1, longest, std::ssize(sources.front())});
  for (size_t i = 0; i < sources.size(); ++i) {
    links[static_cast<int64_t>(i)][0].slice(0, 0, std::ssize(targets[i])) =
        find_dependence(sources[i], targets[i], sources[(i + 1) % sources.size()]);
  }
  // The share of a head's attention to words that follows those links.
  std::map<Site, Tensor> heads;
  double best = 0;
  for (const auto& [site, all] : hooks.weights) {
    const Tensor weights = all.cpu().slice(3, 0, -1);
    const auto agreement = [&](int64_t step) {
      const Tensor rows = weights.slice(2, step, longest + step);
      return ((rows * links).sum({0, 2, 3}) + 1e-6) /
             ((rows * links.sum(3, true)).sum({0, 2, 3}) + 1);
    };
    heads[site] = at::stack({agreement(0), agreement(1)}).nan_to_num(1e-6);
    best = std::max(best, heads[site].max().item<double>());
  }
  for (auto& [site, weights] : heads)
    weights = at::threshold((weights / best).square(), kLeastWeight, 0);
  std::erase_if(heads,
                [](const auto& layer) { return layer.second.max().template item<double>() == 0; });
  return heads;
}

}  // namespace tolk
