#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

// Self-contained HTML. What is not made here is in assets/, which is compiled into the program.
namespace tolk::html {

std::string_view asset(const std::string& name);
std::string escape(std::string_view text);

// `body` is HTML.
std::string page(std::string_view title, std::string_view body);

// The page of assets/NAME.html and NAME.js, whose script finds `data` in the element #data.
std::string application(std::string_view title, const std::string& name,
                        const nlohmann::ordered_json& data);

}  // namespace tolk::html
