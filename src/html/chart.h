#pragma once

#include <string>
#include <vector>

namespace tolk::html {

// Lines, as inline SVG.
struct Chart {
  struct Series {
    std::string name;
    size_t style;  // its place in the legend
    std::vector<std::pair<double, double>> points;
  };

  std::string title;
  std::string x_label;
  std::vector<std::string> categories{};  // if given, the names of x = 0, 1 and so on
  std::vector<Series> series{};

  // Empty if there are no points.
  std::string html() const;
};

std::string legend(const std::vector<std::string>& names);

}  // namespace tolk::html
