#include "metrics/signature.h"

namespace tolk::metrics {

Signature make_signature(size_t references, const Signature& settings,
                         const Signature& resampling) {
  Signature signature = {{"nrefs", "#", std::to_string(references)}};
  signature.insert(signature.end(), resampling.begin(), resampling.end());
  signature.insert(signature.end(), settings.begin(), settings.end());
  signature.emplace_back("version", "v", "tolk-" TOLK_VERSION);
  return signature;
}

std::string to_string(const Signature& signature, bool short_names) {
  std::string text;
  for (const auto& [name, short_name, value] : signature) {
    if (!text.empty()) text += '|';
    text += (short_names ? short_name : name) + ':' + value;
  }
  return text;
}

}  // namespace tolk::metrics
