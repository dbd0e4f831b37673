#include "heads/inspect.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "html/page.h"
#include "model/packing.h"
#include "text/unicode.h"
#include "translate/choices.h"

namespace tolk {
namespace {

HeadGates parse_gates(const nlohmann::json& given, const Transformer& model) {
  HeadGates gates;
  for (const Site site : sites_of(model.options())) {
    if (!given.contains(site.name())) continue;
    const auto& values = given[site.name()];
    const size_t heads = heads_at(model.options(), site).size();
    const auto is_gate = [](const nlohmann::json& value) {
      return value.is_number() && value >= 0 && value <= 1;
    };
    if (!values.is_array() || values.size() != heads || !std::ranges::all_of(values, is_gate)) {
      refuse("the gates of {} are {} numbers from 0 to 1", site.name(), heads);
    }
    gates[site] = at::tensor(values.get<std::vector<float>>()).to(model.device());
  }
  if (gates.size() != given.size())
    refuse("gates go by the names of the model's layers, such as cross.0");
  return gates;
}

// A subword that goes on with a word has a dot before it.
std::vector<std::string> labels(const Tokens& tokens, const Tokenizer& tokenizer) {
  std::vector<std::string> all;
  for (const Token token : tokens) {
    const std::string text = tokenizer.decode({&token, 1});
    const bool is_readable = !text.empty() && text != "\uFFFD";
    const bool goes_on = is_readable && !tokenizer.starts_word(token) && !all.empty() &&
                         joins_word(to_code_points(text).front());
    all.push_back((goes_on ? "·" : "") + (is_readable ? text : tokenizer.piece(token)));
  }
  return all;
}

nlohmann::ordered_json nested_list(const Tensor& values) {
  if (values.dim() == 1)
    return std::vector(values.const_data_ptr<double>(),
                       values.const_data_ptr<double>() + values.numel());
  nlohmann::ordered_json list;
  for (const Tensor& row : values.unbind()) list.push_back(nested_list(row));
  return list;
}

}  // namespace

nlohmann::ordered_json inspect(const TextTranslator& translator, const std::string& text,
                               const nlohmann::json& gates) {
  constexpr size_t kMostTokens = 100;  // a page grows with the square of this
  const Transformer& model = *translator.ensemble().models.front();
  const SplitSegment segment = translator.split({text, 1}, 1);
  if (segment.sentences.empty()) refuse("the text has no words to translate");
  const Query* query = &segment.sentences.front().query;
  if (segment.sentences.size() > 1 || query->source.size() > kMostTokens) {
    refuse("the text is too long to show; give a sentence of at most {} subwords",
           std::min<int>({kMostTokens, translator.config().decoding.max_source_tokens,
                          translator.ensemble().max_length()}));
  }
  Hooks hooks{parse_gates(gates, model)};
  const std::vector<SearchResult> found = translator.with_gates(hooks.gates).search({&segment, 1});
  const std::string translation =
      translator.join({&segment, 1}, found, {}).front().translations.front().text;
  const Choices best =
      choose_hypotheses(found, 1, translator.config().decoding, translator.tokenizers().target());
  const Tokens& target = found.front().hypotheses[best.front().front()].tokens;

  const c10::InferenceMode without_autograd;
  for (const Site site : sites_of(model.options())) hooks.weights[site];
  teacher_force(model, {query->source}, {target}, Mode::inference, &hooks);
  nlohmann::ordered_json view{
      {"source", normalize(text)},
      {"translation", translation},
      {"source_tokens", labels(query->source, translator.tokenizers().source())},
      {"target_tokens", labels(target, translator.tokenizers().target())}};
  for (const auto& [site, weights] : hooks.weights) {
    const Mechanism mechanism = mechanism_at(model.options(), site);
    view["sites"].push_back(
        {{"name", site.name()},
         {"place", name_of(site.place)},
         {"layer", site.layer},
         {"mechanism", name_of(mechanism)},
         {"heads", heads_at(model.options(), site)},
         {"weights", nested_list(weights[0].to(at::kCPU, at::kDouble).round(3).contiguous())}});
  }
  return view;
}

std::string inspection_page(const nlohmann::ordered_json& view,
                            const std::optional<html::Table>& measures, bool live) {
  nlohmann::ordered_json data{{"view", view}, {"live", live}};
  if (measures) data["measures"] = {{"headings", measures->headings}, {"rows", measures->rows}};
  return html::application("Attention", "inspect", data);
}

}  // namespace tolk
