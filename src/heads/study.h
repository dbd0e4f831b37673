#pragma once

#include "translate/pair_batches.h"
#include "translate/text_translator.h"

namespace tolk {

// A model, in both the forms that its heads are studied in, and the text that they are studied on.
struct Study {
  TextTranslator translator;
  Transformer model;  // frozen, but with gradients for the gates
  std::vector<std::string> sources;
  std::vector<std::string> references;
  std::vector<TokenPair> pairs;  // those that the model can hold, short ones first

  // `text` is the sources and the references.
  Study(TextTranslator loaded, const Path& folder,
        const std::vector<std::vector<std::string>>& text);

  std::vector<PairBatch> batches() const;
  double bleu(const HeadGates& gates) const;
  // 1 for each head.
  HeadGates open_gates() const;

 private:
  mutable std::optional<double> ungated_bleu_;
};

// A head, and where its gate is.
struct HeadPlace : HeadId {
  int index;  // among the heads that its site has left
};

std::vector<HeadPlace> all_heads(const ModelOptions& options);

// For each of all_heads(): the mean over the pairs of |∂loss/∂gate| (Michel et al. 2019).
std::vector<double> sensitivities(const Study& study, const HeadGates& gates);

}  // namespace tolk
