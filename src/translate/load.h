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
  std::string encoding{};  // of the glossary
};

TextTranslator load_translator(const TranslatorSetup& setup);

}  // namespace tolk
