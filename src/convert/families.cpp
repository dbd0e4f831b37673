#include "convert/families.h"

#include "base/error.h"

namespace tolk::hf {

Tensor Link::read(const SafetensorsFile& file) const {
  std::vector<Tensor> parts;
  parts.reserve(theirs.size());
  for (const std::string& part : theirs) parts.push_back(read_tensor(file, part, shape));
  return at::cat(parts);
}

void Link::write(const Tensor& joined, NamedTensors& tensors) const {
  const auto parts = joined.chunk(std::ssize(theirs));
  for (size_t i = 0; i < parts.size(); ++i) tensors[theirs[i]] = parts[i];
}

Reordered::Reordered(std::map<std::string, int64_t> ids, int64_t size, const Path& file)
    : their_size(size) {
  std::vector<std::string> pieces{"<unk>", kPadPiece, "</s>"};
  std::vector<int64_t> order;
  for (const std::string& special : pieces) {
    if (!ids.contains(special)) refuse("{}: has no {}", file, special);
    order.push_back(ids.extract(special).mapped());
  }
  std::map<int64_t, std::string> rest;
  for (const auto& [piece, id] : ids) {
    if (!piece.empty()) rest.emplace(id, piece);
  }
  for (const auto& [id, piece] : rest) {
    order.push_back(id);
    pieces.push_back(piece);
  }
  if (std::ranges::min(order) < 0 || std::ranges::max(order) >= size) {
    refuse("{}: has ids outside the model's {} rows", file, size);
  }
  vocabulary = {nlohmann::json(pieces).dump(), file};
  rows = index_tensor(order, at::kCPU);
}

nlohmann::json read_object(const Path& file, bool required) {
  if (!required && !fs::exists(file)) return nlohmann::json::object();
  const auto json = nlohmann::json::parse(read_file(file), nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) refuse("{}: not a JSON object", file);
  auto object = nlohmann::json::object();
  for (const auto& [key, value] : json.items()) {
    if (!value.is_null()) object[key] = value;
  }
  return object;
}

std::string first_present(const SafetensorsFile& file, const std::vector<std::string>& names) {
  const auto found =
      std::ranges::find_if(names, [&](const auto& name) { return file.find(name) != nullptr; });
  return found == names.end() ? names.front() : *found;
}

void write_json(const Path& file, const nlohmann::ordered_json& json) {
  write_file(file, json.dump(2) + '\n');
}

void take_settings(const std::vector<std::pair<const char*, const char*>>& keys,
                   const nlohmann::json& from, const Path& file, Settings& settings) {
  for (const auto& [key, their_key] : keys) {
    if (!from.contains(their_key)) continue;
    const auto& value = from[their_key];
    settings.push_back(
        {key, value.is_string() ? value.get<std::string>() : value.dump(), file, {}});
  }
}

}  // namespace tolk::hf
