// logits_probe MODEL SOURCES TARGETS OUT: writes a model's logits along the targets.
#include "store/safetensors.h"
#include "text/lines.h"
#include "translate/load.h"

int main(int argc, char** argv) try {
  using namespace tolk;
  if (argc != 5) return 2;
  const TextTranslator model = load_translator({.models = {argv[1]}});
  const auto text = read_aligned({argv[2], argv[3]});
  NamedTensors logits;
  for (size_t i = 0; i < text[0].size(); ++i) {
    const Tokens source = model.tokenizers().source().encode(text[0][i]);
    const Tokens target = model.tokenizers().target().encode(text[1][i]);
    logits[std::to_string(i)] = model.ensemble().logits_along({source}, {target});
  }
  write_safetensors(argv[4], logits);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
