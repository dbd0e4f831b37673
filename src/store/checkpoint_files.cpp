#include "store/checkpoint_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace tolk {
namespace {

const char* prefix_of(CheckpointFiles::Kind kind) {
  return kind == CheckpointFiles::Kind::step ? "step" : "best";
}

}  // namespace

fs::path CheckpointFiles::file(Kind kind, int step) const {
  return folder_ / fmt::format("{}-{:08}.safetensors", prefix_of(kind), step);
}

std::vector<int> CheckpointFiles::steps(Kind kind) const {
  std::vector<int> found;
  if (!fs::is_directory(folder_)) return found;
  const std::regex pattern(fmt::format(R"({}-(\d{{8,9}})\.safetensors)", prefix_of(kind)));
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (std::smatch match; std::regex_match(name, match, pattern))
      found.push_back(std::stoi(match[1]));
  }
  std::ranges::sort(found, std::greater());
  return found;
}

}  // namespace tolk
