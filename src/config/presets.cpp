#include "config/presets.h"

#include <fmt/ranges.h>

#include <map>

#include "base/error.h"
#include "base/process.h"

namespace tolk {
namespace {

// An installation has them under share/, and a build folder has a link beside the program.
std::map<std::string, Path> presets() {
  const Path programs = own_binary().parent_path();
  std::map<std::string, Path> found;
  for (const Path& folder : {programs / "configs", programs / "../share/tolk/configs"}) {
    if (!fs::is_directory(folder)) continue;
    for (const Path& file : fs::recursive_directory_iterator(fs::canonical(folder))) {
      if (file.extension() == ".yaml") found.emplace(file.stem(), file);
    }
  }
  return found;
}

}  // namespace

Path find_config(const Path& name, const Path& folder) {
  // A run is often named after its preset.
  const bool is_there = fs::exists(folder / name) && !fs::is_directory(folder / name);
  if (is_there || name.has_parent_path()) return folder / name;
  const auto known = presets();
  const auto preset = known.find(name.extension() == ".yaml" ? name.stem() : name);
  if (preset != known.end()) return preset->second;
  if (name.has_extension() || known.empty()) return folder / name;
  const auto names_in = [&](bool of_sweeps) {
    std::vector<std::string> names;
    for (const auto& [own, file] : known) {
      const Path home = file.parent_path().filename();
      if (home != "v1" && (home == "sweeps") == of_sweeps) names.push_back(own);
    }
    return fmt::format("{}", fmt::join(names, ", "));
  };
  refuse("{}: no such file or preset; the presets are {}; the sweeps of tolk experiment are {}",
         name, names_in(false), names_in(true));
}

}  // namespace tolk
