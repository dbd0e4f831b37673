#include "server/libre_translate.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/sha256.h"
#include "html/page.h"
#include "translate/document_translation.h"

namespace tolk {
namespace {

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

DocumentFormat format_of_q(const nlohmann::json& fields) {
  const std::string format = fold_case(text_field(fields, "format"));
  if (!format.empty() && format != "text" && format != "html")
    refuse("format must be text or html");
  return format == "html" ? DocumentFormat::html : DocumentFormat::text;
}

// Enough of its text to tell the language.
std::string sample_of(const Document& document) {
  constexpr size_t kEnough = 2000;
  std::string sample;
  for (auto one = document.segments.begin();
       one != document.segments.end() && sample.size() < kEnough; ++one)
    sample += one->running_text() + ' ';
  return sample;
}

// One of a request's texts.
struct Text {
  Text(DocumentFile given, DocumentFormat format, const nlohmann::json& fields,
       const Routes& routes)
      : file(std::move(given)),
        document(read_document(file, format)),
        route(routes.find(text_field(fields, "source"), text_field(fields, "target"),
                          sample_of(document))) {}

  std::string write(size_t rank) const {
    if (!route.translator) return file.text;
    return write_document(document, results, route.target == "und" ? "" : route.target, rank);
  }

  DocumentFile file;
  Document document;
  Route route;
  std::vector<SegmentResult> results;
};

HttpError too_many_sentences(size_t capacity) {
  return {413,
          fmt::format("a request may ask for {} sentences, with their alternatives", capacity)};
}

// Each model gets all of its texts at once.
void translate_texts(std::deque<Text>& texts, size_t at_once, OutputOptions output,
                     const HttpRequest& request, size_t capacity) try {
  std::map<const TextTranslator*, std::vector<Text*>> by_model;
  for (Text& text : texts) by_model[text.route.translator.get()].push_back(&text);
  by_model.erase(nullptr);
  for (const auto& [translator, own] : by_model) {
    std::vector<Segment> segments;
    for (const Text* text : own)
      std::ranges::move(segments_of(text->document, text->route.tag), std::back_inserter(segments));
    if (std::min(at_once, segments.size()) > capacity) throw QueueFull(/*even_alone=*/true);
    std::vector<SegmentResult> results =
        translate_in_chunks(*translator, segments, at_once, output, request.check_wanted);
    auto next = results.begin();
    for (Text* text : own) {
      while (text->results.size() < text->document.segments.size())
        text->results.push_back(std::move(*next++));
    }
  }
} catch (const QueueFull& full) {
  if (!full.is_too_large) throw HttpError(503, "the queue is full; try again shortly");
  throw too_many_sentences(capacity);
}

nlohmann::ordered_json to_json(const Detection& detection) {
  return {{"confidence", detection.confidence}, {"language", detection.language}};
}

}  // namespace

void LibreTranslate::add_routes(HttpServer& server) {
  server.post("/translate", std::bind_front(&LibreTranslate::translate, this));
  server.post("/translate_file", std::bind_front(&LibreTranslate::translate_file, this));
  server.download("/download_file", std::bind_front(&Downloads::find, &downloads_));
  server.post("/detect", std::bind_front(&LibreTranslate::detect, this));
  server.post("/suggest", [](const HttpRequest&) -> nlohmann::ordered_json {
    refuse("tolk does not take suggestions");
  });
  const auto constant = [](nlohmann::ordered_json answer) {
    return [answer = std::move(answer)](const HttpRequest&) { return answer; };
  };
  server.get("/languages", constant(routes_.list()));
  server.post("/languages", constant(routes_.list()));
  server.get("/health", constant({{"status", "ok"}}));
  server.get("/frontend/settings", constant(settings()));
  auto spec = nlohmann::ordered_json::parse(html::asset("spec.json"));
  spec["info"]["version"] = TOLK_VERSION;
  server.get("/spec", constant(spec));
  server.page("/", html::application("Translate", "translate",
                                     {{"languages", routes_.list()}, {"settings", settings()}}));
}

nlohmann::ordered_json LibreTranslate::translate(const HttpRequest& request) const {
  const nlohmann::json& fields = request.fields;
  check_fields(fields, {"q", "source", "target", "format", "alternatives"});
  std::vector<std::string> given = texts_of(fields);
  size_t lines = given.size();
  const DocumentFormat format = format_of_q(fields);
  if (format == DocumentFormat::text) {
    for (const std::string& text : given) lines += std::ranges::count(text, '\n');
  }
  if (lines > options_.workers.capacity) throw too_many_sentences(options_.workers.capacity);
  routes_.find(text_field(fields, "source"), text_field(fields, "target"),
               "");  // even for an empty list
  const int alternatives = alternatives_of(fields);
  std::deque<Text> texts;
  for (std::string& text : given)
    texts.emplace_back(DocumentFile{"q", std::move(text)}, format, fields, routes_);
  translate_texts(texts, SIZE_MAX, {.count = 1 + alternatives}, request, options_.workers.capacity);

  auto reply = nlohmann::ordered_json{{"translatedText", nlohmann::ordered_json::array()}};
  for (const Text& text : texts) {
    std::vector<std::string> ranked;
    for (int rank = 0; rank <= alternatives; ++rank) {
      if (std::string one = text.write(rank); std::ranges::count(ranked, one) == 0)
        ranked.push_back(std::move(one));
    }
    reply["translatedText"].push_back(ranked.front());
    if (fields["source"] == "auto") {
      const std::vector<Detection> all = routes_.detect(sample_of(text.document));
      reply["detectedLanguage"].push_back(
          to_json(*std::ranges::find(all, text.route.source, &Detection::language)));
    }
    if (alternatives > 0)
      reply["alternatives"].push_back(std::vector(ranked.begin() + 1, ranked.end()));
  }
  if (fields["q"].is_string()) {
    for (auto& list : reply) list = nlohmann::ordered_json(list.front());
  }
  return reply;
}

nlohmann::ordered_json LibreTranslate::translate_file(const HttpRequest& request) {
  check_fields(request.fields, {"source", "target"});
  if (!request.file || request.file->name.empty())
    refuse("file is missing; send it as a part of a multipart form");
  const fs::path name = fs::path(request.file->name).filename();
  const std::vector<std::string> extensions = document_extensions();
  if (std::ranges::count(extensions, fold_case(name.extension().string())) == 0)
    refuse("{}: tolk does not translate this format, only {}", name, fmt::join(extensions, " "));
  const DocumentFormat format = format_by_extension(name);
  InputFile upload(name);
  upload.contents = request.file->contents;
  std::deque<Text> texts;
  const Text& text =
      texts.emplace_back(read_document_file(upload, "", format), format, request.fields, routes_);
  const size_t capacity = options_.workers.capacity;
  translate_texts(texts, std::max<size_t>(capacity / 16, 1), {.checks_text = true}, request,
                  capacity);
  const std::string translated =
      fmt::format("{}_{}{}", name.stem().string(), text.route.target, name.extension().string());
  return {{"translatedFileUrl",
           request.origin + "/download_file/" +
               downloads_.add({translated, text.file.form.encode(text.write(0))})}};
}

nlohmann::ordered_json LibreTranslate::detect(const HttpRequest& request) const {
  check_fields(request.fields, {"q"});
  auto reply = nlohmann::ordered_json::array();
  for (const Detection& one :
       routes_.detect(fmt::format("{}", fmt::join(texts_of(request.fields), " ")))) {
    if (reply.empty() || one.confidence > 0) reply.push_back(to_json(one));
  }
  return reply;
}

nlohmann::ordered_json LibreTranslate::settings() const {
  const auto language = [](const std::string& code) {
    return nlohmann::ordered_json{{"code", code}, {"name", language_name(code)}};
  };
  const bool has_key = !options_.api_key.empty();
  return {{"charLimit", -1},
          {"frontendTimeout", 500},
          {"apiKeys", has_key},
          {"keyRequired", has_key},
          {"suggestions", false},
          {"filesTranslation", true},
          {"supportedFilesFormat", document_extensions()},
          {"language",
           {{"source", language(routes_.first().source)},
            {"target", language(routes_.first().target)}}}};
}

void LibreTranslate::check_fields(const nlohmann::json& fields,
                                  std::vector<std::string_view> known) const {
  // Checksums are compared, so that the time it takes says nothing of the key.
  if (!options_.api_key.empty() &&
      sha256(text_field(fields, "api_key")) != sha256(options_.api_key))
    throw HttpError(403, "api_key is missing or wrong");
  // LibreTranslate's own page sends a secret, which only guards its server.
  known.insert(known.end(), {"api_key", "secret"});
  for (const auto& [name, value] : fields.items()) {
    const bool is_unset =
        value.empty() || (value.is_string() && value.get_ref<const std::string&>().empty());
    if (is_unset || std::ranges::count(known, name) > 0) continue;
    refuse("tolk does not apply the field '{:.40}'; leave it out", name);
  }
}

}  // namespace tolk
