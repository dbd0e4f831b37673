#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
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
  struct Setup {
    std::map<std::string, std::string> decoding;  // such as {"length_penalty", "1.0"}
    std::vector<std::string> ensemble;            // further models with the same subwords
    std::string precision = "auto";               // on a GPU: "fp16", "bf16" or "fp32"
  };

  struct Request {
    int n_best = 1;
    bool alignment = false;
    // Source terms with the target terms that must then appear, or else a file of them.
    std::vector<std::pair<std::string, std::string>> glossary;
    std::string glossary_file;
    std::vector<std::string> prefixes;  // what translations start with: none, or one for each line
    // Called on the caller's thread between decoder steps. What it throws ends the call.
    std::function<void()> between_steps;
    // Each line is a fragment of XML or HTML, and comes back as one with the same tags.
    bool markup = false;
  };

  struct Result {
    std::string text;
    double score = 0;  // the log-probability over the length penalty
    // A source word and a target word, counted from 0 by spaces, for each target word.
    std::vector<std::pair<int, int>> alignment;
    bool capped = false;  // the length cap ended it, so it may be cut short or repeat itself
    // Why to distrust it: "numbers", "capped", "repeats", "untranslated" or "placeholder".
    std::vector<std::string> warnings{};
  };

  // `model` is a model folder or a run folder.
  explicit Translator(const std::string& model, const TranslatorOptions& options = {});
  Translator(const std::string& model, const TranslatorOptions& options, const Setup& setup);

  std::string translate(const std::string& line) const;
  // Many lines at once are several times as fast.
  std::vector<std::string> translate_all(const std::vector<std::string>& lines) const;
  // For each line, at least one translation and at most `n_best`, best first.
  std::vector<std::vector<Result>> search(const std::vector<std::string>& lines,
                                          const Request& request) const;

  // Codes such as "en", or empty if the model does not know.
  std::string source_language() const;
  std::string target_language() const;

 private:
  struct Model;
  std::shared_ptr<const Model> model_;
};

}  // namespace tolk
