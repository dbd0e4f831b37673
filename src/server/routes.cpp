#include "server/routes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "store/model_folder.h"
#include "text/language_guess.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

constexpr const char* kUndetermined = "und";  // ISO 639's code for it

// Clients look for "en", and not for "eng".
std::string short_code(const std::string& code) {
  return code.substr(0, code.find_first_of("-_")).size() == 3 ? canonical_language(code) : code;
}

// 0 if a route's language does not serve for the one that is asked for.
int fit_of(const std::string& own, const std::string& asked) {
  if (own == canonical_language(asked)) return 4;
  if (are_written_alike(own, asked)) return 3;
  if (any_language_match(own, asked) > 0) return 2;
  return own == kUndetermined || own == "mul" ? 1 : 0;
}

}  // namespace

bool Routes::add(TextTranslator translator, Languages languages) {
  const auto model = std::make_shared<const TextTranslator>(std::move(translator));
  const ModelConfig& config = model->config();
  if (!languages.are_known()) languages = {config.src_lang, config.tgt_lang};
  std::vector<Route> own;
  const auto add_route = [&](const std::string& source, const std::string& target,
                             const std::string& tag) {
    own.push_back({{source.empty() ? kUndetermined : short_code(source),
                    target.empty() ? kUndetermined : short_code(target)},
                   model,
                   tag});
  };
  for (const auto& [source, target] : language_pairs(config))
    add_route(source.empty() ? languages.source : source, target,
              find_language_tag(model->tokenizers().source(), target));
  if (own.empty() && model->tokenizers().files().target_vocabulary) {
    for (const std::string& tag : trained_tags(config, model->tokenizers()))
      add_route(languages.source, canonical_language(language_of_tag(tag)), tag);
  }
  if (own.empty()) add_route(languages.source, languages.target, "");
  std::ranges::stable_sort(own, {}, &Route::target);
  const size_t before = routes_.size();
  for (Route& route : own) {
    const auto is_same = [&](const Languages& other) { return other == route; };
    if (std::ranges::none_of(routes_, is_same)) routes_.push_back(std::move(route));
  }
  return routes_.size() > before;
}

const Route* Routes::best_for(const std::string& source, const std::string& target) const {
  const auto fit = [&](const Route& route) {
    return fit_of(route.source, source) * fit_of(route.target, target);
  };
  const Route& best = *std::ranges::max_element(routes_, {}, fit);
  return fit(best) > 0 ? &best : nullptr;
}

Route Routes::find(const std::string& source, const std::string& target,
                   std::string_view text) const {
  if (source.empty() || target.empty())
    refuse("{} is missing; it is a language code", source.empty() ? "source" : "target");
  std::vector<Detection> sources{{source, 100}};
  if (source == "auto") sources = detect(text);
  for (const Detection& one : sources) {
    if (const Route* route = best_for(one.language, target)) return *route;
    constexpr double kSure = 90;
    if (fit_of(one.language, target) > 2 && one.confidence >= kSure)
      return {{one.language, one.language}, nullptr, ""};
  }
  std::map<std::string, std::vector<std::string>> targets;
  for (const Route& route : routes_) targets[route.source].push_back(route.target);
  std::vector<std::string> served;
  served.reserve(targets.size());
  for (const auto& [from, to] : targets)
    served.push_back(fmt::format("{} to {}", from, fmt::join(to, ", ")));
  refuse("{:.20} to {:.20} is not supported; this server translates {}", source, target,
         fmt::join(served, "; "));
}

std::vector<Detection> Routes::detect(std::string_view text) const {
  const std::vector<std::string> languages = codes();
  std::vector<Detection> all;
  for (const double probability : guess_language(text, languages))
    all.push_back({languages[all.size()], std::round(100 * probability)});
  // Of languages that look alike, a text is likelier in the one whose model needs fewer subwords.
  constexpr size_t kSampleBytes = 1000;
  std::map<std::string, size_t> subwords;
  for (const std::string& code : languages) {
    const auto route = std::ranges::find(routes_, code, &Route::source);
    subwords[code] =
        route == routes_.end()
            ? SIZE_MAX
            : route->translator->tokenizers().source().encode(text.substr(0, kSampleBytes)).size();
  }
  std::ranges::stable_sort(all, {}, [&](const Detection& one) {
    return std::pair(-one.confidence, subwords[one.language]);
  });
  return all;
}

std::vector<std::string> Routes::codes() const {
  std::vector<std::string> all;
  for (const auto side : {&Route::source, &Route::target}) {
    for (const Route& route : routes_) {
      if (std::ranges::count(all, route.*side) == 0) all.push_back(route.*side);
    }
  }
  return all;
}

nlohmann::ordered_json Routes::list() const {
  auto all = nlohmann::ordered_json::array();
  for (const std::string& code : codes()) {
    std::vector<std::string> targets;
    for (const Route& route : routes_) {
      if (route.source == code) targets.push_back(route.target);
    }
    all.push_back({{"code", code}, {"name", language_name(code)}, {"targets", targets}});
  }
  return all;
}

}  // namespace tolk
