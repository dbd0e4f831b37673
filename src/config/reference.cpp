#include "config/reference.h"

#include <fmt/format.h>

#include "config/config.h"

namespace tolk {
namespace {

// The other corpus sections have the keys of data.train, so the reference lists those once.
std::vector<Field> fields_to_explain(Config& defaults) {
  std::vector<Field> fields = fields_of(defaults);
  std::erase_if(fields, [](const Field& field) {
    return field.key.starts_with("data.valid.") || field.key.starts_with("data.general.");
  });
  return fields;
}

constexpr const char* kCorpusSections =
    "data.corpora.NAME adds a corpus, and has the keys of data.train. data.valid and data.general "
    "have them too, except weight, translate_with, back_translated, valid_src and valid_tgt. "
    "data.general is a test set on which fine-tuning reports what was forgotten.\n";

}  // namespace

std::string options_as_text() {
  Config defaults;
  std::string text;
  for (const Field& field : fields_to_explain(defaults)) {
    text += fmt::format("  {}={}  ({})\n      {}\n", field.key, field.get(), field.accepts,
                        field.meaning);
  }
  return text + kCorpusSections;
}

std::string options_as_markdown() {
  Config defaults;
  std::string table = "| Key | Default | Values | Meaning |\n| --- | --- | --- | --- |\n";
  for (const Field& field : fields_to_explain(defaults)) {
    table += fmt::format("| `{}`{} | {} | {} | {} |\n", field.key, field.adjustable ? " †" : "",
                         field.get(), field.accepts, field.meaning);
  }
  return table + '\n' + kCorpusSections;
}

}  // namespace tolk
