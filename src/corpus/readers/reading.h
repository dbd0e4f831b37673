#pragma once

#include "config/options.h"
#include "text/languages.h"
#include "text/text_stream.h"
#include "text/unicode.h"

namespace tolk {

// What a corpus of a run is read with.
struct Reading {
  Languages languages;
  std::string encoding{};
  // data.reader_version 1. A stored run must find the very pairs that it began with.
  bool is_first_version = false;
  // Of the corpus at hand, as "data.valid". Empty for a lone training corpus, which flags reach.
  std::string section{};

  static Reading of(const DataOptions& data, const CorpusOptions& corpus, std::string section);
  // Of one of DataOptions::training_corpora().
  static Reading of(const DataOptions& data, int index);

  Encoding text_encoding() const { return {encoding, is_first_version}; }
  // As language_match(), for the source (0) or the target (1).
  int fit(std::string_view label, size_t side) const {
    const std::string& wanted = side == 0 ? languages.source : languages.target;
    return (is_first_version ? language_match : any_language_match)(label, wanted);
  }
  // "id" and "No" are also the codes of Indonesian and Norwegian.
  bool may_be_row_number(std::string_view label) const {
    const std::string folded = fold_case(normalize(label));
    return !is_first_version && (folded == "id" || folded == "no");
  }
  // How the user would set one of the corpus's options, up to its value.
  std::string option(const std::string& name) const {
    return section.empty() ? "--" + name + " " : section + "." + name + "=";
  }
};

}  // namespace tolk
