#include "decode/beam_search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/top_tokens.h"

namespace tolk {
namespace {

// Of a row's best tokens, this many may be forbidden: the start, unknown and an early end.
constexpr int kForbiddenTokens = 3;

struct Prefix {
  Tokens tokens;
  double log_prob = 0;
};

struct Candidate {
  int beam;
  Token token;
  double log_prob;
};

// The search for one sentence. Its live prefixes are consecutive rows of the scorer.
class Search {
 public:
  Search(Hypothesis& best, size_t max_length, const DecodingOptions& options)
      : best_(&best), max_length_(max_length), beam_(options.beam), alpha_(options.length_penalty) {
    best.score = -std::numeric_limits<double>::infinity();
  }

  const std::vector<Prefix>& live() const { return live_; }

  // Takes one step, and appends the rows that the new live prefixes continue.
  void advance(const ops::TopTokens& top, int first_row, std::vector<int>& parents) {
    const std::vector<Candidate> chosen = best_candidates(top, first_row);
    for (const auto& [beam, token, log_prob] : chosen) {
      const Tokens& tokens = live_[beam].tokens;
      const double score = log_prob / length_penalty(tokens.size() + 1, alpha_);
      if (token == Tokenizer::kEnd && score > best_->score) *best_ = {tokens, score};
    }
    // Going on can only lower a log-probability, and at best earns the longest length's divisor.
    const double kindest = length_penalty(max_length_ + 1, alpha_);
    std::vector<Prefix> next;
    for (const auto& [beam, token, log_prob] : chosen) {
      if (token == Tokenizer::kEnd || log_prob / kindest <= best_->score) continue;
      next.push_back({live_[beam].tokens, log_prob});
      next.back().tokens.push_back(token);
      parents.push_back(first_row + beam);
    }
    live_ = std::move(next);
  }

 private:
  std::vector<Candidate> best_candidates(const ops::TopTokens& top, int first_row) const {
    const auto log_probs = top.log_probs.accessor<float, 2>();
    const auto tokens = top.tokens.accessor<int64_t, 2>();
    const auto of_end = top.watched.accessor<float, 1>();
    const size_t length = live_.front().tokens.size();
    std::vector<Candidate> candidates;
    for (int beam = 0; beam < std::ssize(live_); ++beam) {
      const auto consider = [&](int64_t token, double log_prob) {
        if (token == Tokenizer::kStart || token == Tokenizer::kUnknown) return;
        if ((token == Tokenizer::kEnd && length == 0) || !std::isfinite(log_prob)) return;
        candidates.push_back({beam, static_cast<Token>(token), live_[beam].log_prob + log_prob});
      };
      const int row = first_row + beam;
      if (length == max_length_) {
        consider(Tokenizer::kEnd, of_end[row]);
        continue;
      }
      for (int64_t rank = 0; rank < tokens.size(1); ++rank) {
        consider(tokens[row][rank], log_probs[row][rank]);
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::log_prob);
    candidates.resize(std::min(candidates.size(), beam_));
    return candidates;
  }

  Hypothesis* best_;
  size_t max_length_;
  size_t beam_;
  double alpha_;
  std::vector<Prefix> live_{1};
};

Tokens latest_tokens(const std::vector<Search>& searches) {
  Tokens latest;
  for (const Search& search : searches) {
    for (const Prefix& prefix : search.live()) {
      latest.push_back(prefix.tokens.empty() ? Tokenizer::kStart : prefix.tokens.back());
    }
  }
  return latest;
}

}  // namespace

double length_penalty(size_t length, double alpha) {
  return std::pow((5.0 + static_cast<double>(length)) / 6, alpha);
}

std::vector<Hypothesis> beam_search(Scorer& scorer, std::span<const Tokens> sources,
                                    const DecodingOptions& options) {
  std::vector<Hypothesis> results(sources.size());
  std::vector<Search> searches;
  const auto batch_size = static_cast<size_t>(options.batch_size);
  for (size_t started = 0; started < sources.size() || !searches.empty();) {
    // New sentences take the place of finished ones, in groups worth a pass of the encoder.
    const size_t room = 4 * searches.size() <= 3 * batch_size ? batch_size - searches.size() : 0;
    const auto joining = sources.subspan(started, std::min(room, sources.size() - started));
    for (const Tokens& source : joining) {
      const auto cap = static_cast<int>(source.size()) + options.max_extra_tokens;
      searches.emplace_back(results[started++], std::clamp(cap, 1, scorer.max_length()), options);
    }

    const Tensor logits = scorer.step(joining, latest_tokens(searches));
    const ops::TopTokens top =
        ops::top_tokens(logits, std::min<int64_t>(options.beam + kForbiddenTokens, logits.size(1)),
                        Tokenizer::kEnd);
    std::vector<int> parents;
    int row = 0;
    for (Search& search : searches) {
      const auto rows = static_cast<int>(search.live().size());
      search.advance(top, row, parents);
      row += rows;
    }
    std::erase_if(searches, [](const Search& search) { return search.live().empty(); });
    scorer.select(parents);
  }
  return results;
}

}  // namespace tolk
