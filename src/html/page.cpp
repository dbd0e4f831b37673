#include "html/page.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "text/marked_text.h"
#include "text/unicode.h"

namespace tolk::html {

std::string_view asset(const std::string& name) {
  static const std::map<std::string, std::string_view> assets{
#include "assets.inc"
  };
  return assets.at(name);
}

std::string escape(std::string_view text) {
  return replace_all(replace_all(escape_markup(text), "\"", "&quot;"), "'", "&#39;");
}

std::string page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>tolk: {0}</title>
<style>
{1}</style>
</head>
<body>
<main>
<h1><span>tolk</span> {0}</h1>
{2}
</main>
</body>
</html>
)",
                     escape(title), asset("page.css"), body);
}

std::string application(std::string_view title, const std::string& name,
                        const nlohmann::ordered_json& data) {
  // Without a literal <, no text can end the element.
  const std::string json = replace_all(
      data.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace), "<", "\\u003c");
  return page(
      title,
      fmt::format(
          "{}<script id=\"data\" type=\"application/json\">{}</script>\n<script>\n{}</script>",
          asset(name + ".html"), json, asset(name + ".js")));
}

}  // namespace tolk::html
