#pragma once

#include <memory>
#include <string>
#include <vector>

// tolk as a library. A program written against this header keeps working with later releases.
namespace tolk {

struct TranslatorOptions {
  int beam = 0;     // 0: the model's own
  int threads = 0;  // 0: one for each usable core. This is LibTorch's setting for the process
  bool int8 = false;
  std::string device = "cpu";  // or "cuda", or "cuda:N"
};

// Translates UTF-8 text as `tolk translate` does. Copies share the model, and several threads may
// translate at once. A wrong model, option or text throws std::invalid_argument.
class __attribute__((visibility("default"))) Translator {
 public:
  // `model` is a model folder or a run folder.
  explicit Translator(const std::string& model, const TranslatorOptions& options = {});

  std::string translate(const std::string& line) const;
  // Many lines at once are several times as fast.
  std::vector<std::string> translate_all(const std::vector<std::string>& lines) const;

  // Codes such as "en", or empty if the model does not know.
  std::string source_language() const;
  std::string target_language() const;

 private:
  struct Model;
  std::shared_ptr<const Model> model_;
};

}  // namespace tolk
