#pragma once

#include <string>
#include <vector>

namespace tolk::html {

// Cells are plain text, and stay text in each form.
struct Table {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows{};

  // With its columns lined up, so that it also serves in a terminal.
  std::string markdown() const;
  std::string csv() const;
  std::string html() const;
};

}  // namespace tolk::html
