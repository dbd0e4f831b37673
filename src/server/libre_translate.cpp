#include "server/libre_translate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/sha256.h"
#include "html/page.h"
#include "store/model_folder.h"
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr const char* kUndetermined = "und";  // ISO 639's code for it

// Clients look for "en", and not for "eng".
std::string short_code(const std::string& code) {
  return code.substr(0, code.find_first_of("-_")).size() == 3 ? canonical_language(code) : code;
}

bool serves(const std::string& own, const std::string& asked) {
  return own == kUndetermined || own == "mul" || any_language_match(own, asked) > 0 ||
         are_written_alike(own, asked);
}

void check_field_names(const nlohmann::json& fields) {
  // LibreTranslate's own page sends a secret, which only guards its server.
  constexpr std::array<std::string_view, 7> kKnown{
      "q", "source", "target", "format", "alternatives", "api_key", "secret"};
  for (const auto& [name, value] : fields.items()) {
    const bool is_unset =
        value.empty() || (value.is_string() && value.get_ref<const std::string&>().empty());
    if (is_unset || std::ranges::count(kKnown, name) > 0) continue;
    refuse("tolk does not apply the field '{:.40}'; leave it out", name);
  }
}

std::vector<std::string> texts_of(const nlohmann::json& fields) {
  const auto q = fields.find("q");
  if (q == fields.end() || q->is_null()) refuse("q is missing; it is the text to translate");
  if (q->is_string()) return {q->get<std::string>()};
  if (!q->is_array() ||
      !std::all_of(q->begin(), q->end(), [](const auto& one) { return one.is_string(); })) {
    refuse("q must be a string or a list of strings");
  }
  return *q;
}

int alternatives_of(const nlohmann::json& fields) {
  constexpr int kMost = 10;
  auto value = fields.value("alternatives", nlohmann::json());
  if (value.is_null()) return 0;
  if (value.is_string()) value = nlohmann::json::parse(value.get<std::string>(), nullptr, false);
  if (!value.is_number_unsigned() || value > kMost)
    refuse("alternatives must be a whole number from 0 to {}", kMost);
  return value;
}

// A request's texts, line by line.
struct Lines {
  struct Place {
    size_t text;
    std::string ending;
  };

  std::vector<Segment> segments;
  std::vector<Place> places;

  Lines(const std::vector<std::string>& texts, const std::string& tag, size_t most) {
    for (size_t i = 0; i < texts.size(); ++i) {
      for (size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
        if (segments.size() == most) throw QueueFull(/*even_alone=*/true);
        end = texts[i].find('\n', begin);
        std::string line = texts[i].substr(begin, end - begin);
        places.push_back({i, end == std::string::npos ? "" : "\n"});
        if (line.ends_with('\r')) {
          line.pop_back();
          places.back().ending.insert(0, "\r");
        }
        segments.push_back({has_words(line) ? tag + line : line, std::ssize(places)});
      }
    }
  }
};

}  // namespace

LibreTranslate::LibreTranslate(const TextTranslator& translator, ServiceOptions options)
    : translator_(translator.with_workers(options.workers)), options_(std::move(options)) {
  Languages& own = options_.languages;
  if (!own.are_known()) own = {translator.config().src_lang, translator.config().tgt_lang};
  own = {short_code(own.source), short_code(own.target)};
  if (own.source.empty()) own.source = kUndetermined;
  const Tokenizer& tokenizer = translator.tokenizers().source();
  const auto add = [&](const std::string& source, const std::string& target,
                       const std::string& tag) {
    const Languages pair{source.empty() ? own.source : short_code(source),
                         target.empty() ? kUndetermined : target};
    const auto is_same = [&](const Languages& route) { return route == pair; };
    if (std::ranges::none_of(routes_, is_same))
      routes_.push_back({pair, tag.empty() ? "" : tag + ' '});
  };
  for (const auto& [source, target] : language_pairs(translator.config()))
    add(source, short_code(target), find_language_tag(tokenizer, target));
  // Subwords that tolk has learnt may have tags that this model was not trained on.
  if (routes_.empty() && translator.tokenizers().files().target_vocabulary) {
    for (const std::string& tag : tokenizer.language_tags())
      add("", canonical_language(language_of_tag(tag)), tag);
  }
  if (routes_.empty()) add("", own.target, "");
  std::ranges::stable_sort(routes_, {}, &Route::target);
}

void LibreTranslate::add_routes(HttpServer& server) {
  server.post("/translate", [this](const auto& fields, const auto& check_wanted) {
    return translate(fields, check_wanted);
  });
  const auto list = [this](const auto&... /*request*/) { return languages(); };
  server.get("/languages", list);
  server.post("/languages", list);
  server.get("/health",
             [](const auto&... /*request*/) { return nlohmann::ordered_json{{"status", "ok"}}; });
  server.page("/", html::application(
                       "Translate", "translate",
                       {{"languages", languages()}, {"needs_key", !options_.api_key.empty()}}));
  for (const auto& [path, task] :
       {std::pair("/detect", "detect languages"), std::pair("/translate_file", "translate files"),
        std::pair("/suggest", "take suggestions")}) {
    server.post(path, [task](const auto&... /*request*/) -> nlohmann::ordered_json {
      refuse("tolk does not {}", task);
    });
  }
}

nlohmann::ordered_json LibreTranslate::languages() const {
  std::vector<std::string> codes;
  for (const auto side : {&Route::source, &Route::target}) {
    for (const Route& route : routes_) {
      if (std::ranges::count(codes, route.*side) == 0) codes.push_back(route.*side);
    }
  }
  auto list = nlohmann::ordered_json::array();
  for (const std::string& code : codes) {
    std::vector<std::string> targets;
    for (const Route& route : routes_) {
      if (route.source == code) targets.push_back(route.target);
    }
    list.push_back({{"code", code}, {"name", language_name(code)}, {"targets", targets}});
  }
  return list;
}

nlohmann::ordered_json LibreTranslate::translate(const nlohmann::json& fields,
                                                 const BetweenSteps& check_wanted) {
  check_key(fields);
  check_field_names(fields);
  const std::vector<std::string> texts = texts_of(fields);
  const std::string source = text_field(fields, "source");
  const Route& route = route_for(source, text_field(fields, "target"));
  if (const std::string format = text_field(fields, "format");
      !format.empty() && format != "text") {
    refuse("tolk translates plain text only, so format must be text");
  }
  const int alternatives = alternatives_of(fields);

  auto reply = nlohmann::ordered_json{{"translatedText", nlohmann::ordered_json::array()}};
  for (const auto& ranked : translate_texts(texts, route.tag, 1 + alternatives, check_wanted)) {
    reply["translatedText"].push_back(ranked.front());
    // Nothing is detected, as the model needs no telling; hence no confidence.
    if (source == "auto")
      reply["detectedLanguage"].push_back({{"confidence", 0}, {"language", route.source}});
    if (alternatives > 0)
      reply["alternatives"].push_back(std::vector(ranked.begin() + 1, ranked.end()));
  }
  if (fields["q"].is_string()) {
    for (auto& list : reply) list = nlohmann::ordered_json(list.front());
  }
  return reply;
}

// Checksums are compared, so that the time it takes says nothing of the key.
void LibreTranslate::check_key(const nlohmann::json& fields) const {
  if (!options_.api_key.empty() &&
      sha256(text_field(fields, "api_key")) != sha256(options_.api_key)) {
    throw HttpError(403, "api_key is missing or wrong");
  }
}

const LibreTranslate::Route& LibreTranslate::route_for(const std::string& source,
                                                       const std::string& target) const {
  if (source.empty() || target.empty())
    refuse("{} is missing; it is a language code", source.empty() ? "source" : "target");
  const auto fit = [&](const Route& route) {
    if (source != "auto" && !serves(route.source, source)) return 0;
    if (route.target == canonical_language(target)) return 3;
    return are_written_alike(route.target, target) ? 2
                                                   : static_cast<int>(serves(route.target, target));
  };
  const Route& best = *std::ranges::max_element(routes_, {}, fit);
  if (fit(best) > 0) return best;
  std::map<std::string, std::vector<std::string>> targets;
  for (const Route& route : routes_) targets[route.source].push_back(route.target);
  std::vector<std::string> served;
  served.reserve(targets.size());
  for (const auto& [from, to] : targets)
    served.push_back(fmt::format("{} to {}", from, fmt::join(to, ", ")));
  refuse("{:.20} to {:.20} is not supported; this model translates {}", source, target,
         fmt::join(served, "; "));
}

std::vector<std::vector<std::string>> LibreTranslate::translate_texts(
    const std::vector<std::string>& texts, const std::string& tag, int count,
    const BetweenSteps& check_wanted) try {
  const Lines lines(texts, tag, options_.workers.capacity);
  const std::vector<SegmentResult> translated =
      translator_.translate(lines.segments, {.count = count}, check_wanted);
  std::vector<std::vector<std::string>> results(texts.size(), std::vector<std::string>(count));
  for (size_t i = 0; i < translated.size(); ++i) {
    const auto& ranked = translated[i].translations;
    const auto& [text, ending] = lines.places[i];
    for (size_t rank = 0; rank < results[text].size(); ++rank) {
      results[text][rank] += ranked[std::min(rank, ranked.size() - 1)].text + ending;
    }
  }
  for (auto& ranked : results) ranked.erase(std::ranges::unique(ranked).begin(), ranked.end());
  return results;
} catch (const QueueFull& full) {
  if (!full.is_too_large) throw HttpError(503, "the queue is full; try again shortly");
  throw HttpError(413, fmt::format("a request may ask for {} sentences, with their alternatives",
                                   options_.workers.capacity));
}

}  // namespace tolk
