#include "html/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "html/page.h"

namespace tolk::html {
namespace {

// From values to pixels.
struct Axis {
  double from;
  double to;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double operator()(double value) const {
    return from + ((to - from) * (value - low) / (high - low));
  }

  // Widens the range to round numbers, and returns those.
  std::vector<double> round_off() {
    const double span = high > low ? high - low : std::max(std::abs(high), 1.0);
    const double power = std::pow(10, std::floor(std::log10(span / 6)));
    double step = 10 * power;
    for (const int factor : {5, 2, 1}) {
      if (span / (factor * power) <= 6) step = factor * power;
    }
    const auto first = static_cast<int64_t>(std::floor(low / step));
    const auto last = std::max(first + 1, static_cast<int64_t>(std::ceil(high / step)));
    std::vector<double> ticks;
    for (int64_t i = first; i <= last; ++i) ticks.push_back(static_cast<double>(i) * step);
    low = ticks.front();
    high = ticks.back();
    return ticks;
  }
};

// Colours that stay apart for the colour-blind, and dashes once those run out.
std::string stroke(size_t style) {
  constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#7f7f7f", "#8856d0"};
  constexpr std::array kDashes{"none", "7 3", "2 3", "9 3 2 3"};
  return fmt::format(R"(color="{}" stroke-dasharray="{}")", kColours.at(style % kColours.size()),
                     kDashes.at(style / kColours.size() % kDashes.size()));
}

std::string line(const Chart::Series& series, const Axis& x, const Axis& y) {
  constexpr size_t kMostPoints = 400;  // beyond that, neighbours are averaged
  constexpr size_t kMostDots = 30;
  const auto& points = series.points;
  const size_t stride = 1 + (points.size() / kMostPoints);
  std::string path;
  std::string dots;
  for (size_t first = 0; first < points.size(); first += stride) {
    const size_t count = std::min(stride, points.size() - first);
    double left = 0;
    double top = 0;
    for (size_t i = first; i < first + count; ++i) {
      left += x(points[i].first) / static_cast<double>(count);
      top += y(points[i].second) / static_cast<double>(count);
    }
    path += fmt::format("{:.1f},{:.1f} ", left, top);
    if (points.size() <= kMostDots)
      dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", left, top);
  }
  return fmt::format(R"(<g class="series" {}><title>{}</title><polyline points="{}"/>{}</g>)",
                     stroke(series.style), escape(series.name), path, dots);
}

}  // namespace

std::string Chart::html() const {
  Axis x{56, 496};
  Axis y{256, 12};
  for (const Series& one : series) {
    for (const auto& [across, up] : one.points) {
      x.include(across);
      y.include(up);
    }
  }
  if (x.low > x.high) return "";
  std::string svg;
  const auto label_x = [&](double at, const std::string& text) {
    svg += fmt::format(R"(<text x="{:.1f}" y="274" text-anchor="middle">{}</text>)", x(at),
                       escape(text));
  };
  if (categories.empty()) {
    x.include(0);
    for (const double tick : x.round_off()) label_x(tick, fmt::format("{:.8g}", tick));
  } else {
    x.low -= 0.5;
    x.high += 0.5;
    for (size_t i = 0; i < categories.size(); ++i) label_x(static_cast<double>(i), categories[i]);
  }
  for (const double tick : y.round_off()) {
    svg += fmt::format(
        R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="48" y="{:.1f}" text-anchor="end">{:.6g}</text>)",
        x.from, y(tick), x.to, y(tick) + 4, tick);
  }
  for (const Series& one : series) svg += line(one, x, y);
  return fmt::format(
      R"(<figure class="card"><figcaption>{0}</figcaption><svg viewBox="0 0 520 300" role="img" aria-label="{0}">{1}
<text x="276" y="294" text-anchor="middle">{2}</text></svg></figure>
)",
      escape(title), svg, escape(x_label));
}

std::string legend(const std::vector<std::string>& names) {
  std::string html = R"(<ul class="legend">)";
  for (size_t i = 0; i < names.size(); ++i) {
    html += fmt::format(
        R"(<li><svg viewBox="0 0 28 8" class="series" {}><polyline points="0,4 28,4"/></svg>{}</li>)",
        stroke(i), escape(names[i]));
  }
  return html + "</ul>\n";
}

}  // namespace tolk::html
