#pragma once

#include "base/runtime_options.h"
#include "config/settings.h"
#include "translate/text_translator.h"

namespace tolk {

struct TranslatorSetup {
  std::vector<Path> models;  // the first one's decoding options count
  Settings overrides{};      // of those options
  RuntimeOptions runtime{};
  bool int8 = false;
  std::string precision = "auto";
  Path glossary{};
  std::string encoding{};       // of the glossary
  std::string likely_target{};  // is taken if the model has it, and the overrides name none
};

TextTranslator load_translator(const TranslatorSetup& setup);

struct BatchConditions {
  bool on_gpu = false;
  bool is_narrow_int8 = false;
  int64_t l2_bytes = 0;  // not positive if unknown
};

// The batch size that takes the place of a model's own, unless the user sets one.
int batch_size_for(int stored, const BatchConditions& conditions);

}  // namespace tolk
