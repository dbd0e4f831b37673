#include "store/safetensors_header.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tolk {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kChecksumKey = "crc32";

[[noreturn]] void refuse_file(const fs::path& file, std::string_view cause) {
  refuse("{}: not a whole safetensors file ({}); restore it from a copy", file, cause);
}

File open_regular(const fs::path& path) {
  if (!fs::is_regular_file(path)) refuse("{}: missing or unreadable", path);
  return {path, O_RDONLY};
}

TensorEntry parse_entry(const std::string& name, const Json& json, const fs::path& file) {
  static const std::map<std::string, uint64_t> element_bytes{
      {"F32", 4}, {"F16", 2}, {"BF16", 2}, {"I8", 1}, {"I32", 4}};
  TensorEntry entry{.name = name, .type = json.at("dtype"), .shape = {}, .begin = 0, .end = 0};
  if (!element_bytes.contains(entry.type))
    refuse("{}: {:.100} has the type {:.20}, which tolk does not read", file, name, entry.type);
  const auto count = [&](const Json& number) {
    if (!number.is_number_unsigned() || number > INT64_MAX) refuse_file(file, "a size is wrong");
    return number.get<int64_t>();
  };
  entry.begin = count(json.at("data_offsets").at(0));
  entry.end = count(json.at("data_offsets").at(1));
  uint64_t bytes = element_bytes.at(entry.type);
  for (const Json& size : json.at("shape")) {
    entry.shape.push_back(count(size));
    if (__builtin_mul_overflow(bytes, entry.shape.back(), &bytes)) refuse_file(file, "too large");
  }
  if (entry.end < entry.begin || entry.end - entry.begin != bytes) {
    refuse_file(file, "a tensor's shape does not match its bytes");
  }
  return entry;
}

std::string serialize(const SafetensorsHeader& header) {
  Json json = Json::object();
  if (!header.metadata.empty()) json[kMetadataKey] = header.metadata;
  for (const TensorEntry& entry : header.entries) {
    json[entry.name] = {
        {"dtype", entry.type}, {"shape", entry.shape}, {"data_offsets", {entry.begin, entry.end}}};
  }
  std::string text = json.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligns the tensors
  const uint64_t size = text.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + text;
}

uint32_t add_to_checksum(uint32_t checksum, std::string_view bytes) {
  if (bytes.empty()) return checksum;  // zlib starts anew at a null pointer
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string as_text(uint32_t checksum) { return fmt::format("{:08x}", checksum); }

}  // namespace

SafetensorsHeader read_header(std::string_view& bytes, const fs::path& file) {
  const uint64_t size = bytes.size() >= sizeof(size) ? take_value<uint64_t>(bytes) : UINT64_MAX;
  if (size > bytes.size()) refuse_file(file, "the header is cut short");
  if (size > kMaxHeaderBytes) refuse_file(file, "the header is over 16 MiB");
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(size);

  SafetensorsHeader header;
  try {
    const Json json = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > 3) refuse_file(file, "the header is nested too deeply");
      return true;
    });
    for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) {
      if (name == kMetadataKey) {
        header.metadata = value.get<Metadata>();
      } else {
        header.entries.push_back(parse_entry(name, value, file));
      }
    }
  } catch (const Json::exception&) {
    refuse_file(file, "the header is damaged");
  }

  std::ranges::sort(header.entries, {},
                    [](const auto& entry) { return std::pair(entry.begin, entry.end); });
  uint64_t next = 0;
  for (const TensorEntry& entry : header.entries) {
    if (entry.begin != std::exchange(next, entry.end)) refuse_file(file, "tensors overlap");
  }
  const uint64_t present = bytes.size();
  if (next != present) refuse_file(file, fmt::format("{} bytes of tensors, not {}", present, next));
  return header;
}

SafetensorsFile::SafetensorsFile(fs::path name) : path(std::move(name)), file(open_regular(path)) {
  const MappedFile whole(file);
  std::string_view bytes = whole.bytes();
  header = read_header(bytes, path);
  first_byte = whole.bytes().size() - bytes.size();
}

MappedFile SafetensorsFile::map(const TensorEntry& entry) const {
  MappedFile part(file);
  if (part.bytes().size() < first_byte + entry.end) fail("{}: cut short while it was read", path);
  part.drop_last(part.bytes().size() - first_byte - entry.end);
  part.drop_first(first_byte + entry.begin);
  return part;
}

const TensorEntry* SafetensorsFile::find(const std::string& name) const {
  const auto entry = std::ranges::find(header.entries, name, &TensorEntry::name);
  return entry == header.entries.end() ? nullptr : &*entry;
}

void SafetensorsFile::verify() const {
  const auto stated = header.metadata.find(kChecksumKey);
  if (stated == header.metadata.end()) return;
  uint32_t checksum = 0;
  for (const TensorEntry& entry : header.entries)
    checksum = add_to_checksum(checksum, map(entry).bytes());
  if (as_text(checksum) != stated->second) refuse_file(path, "its checksum is wrong");
}

SafetensorsWriter::SafetensorsWriter(const fs::path& path, SafetensorsHeader header)
    : file_(path), header_(std::move(header)) {
  write_header();
}

void SafetensorsWriter::write(std::string_view bytes) {
  checksum_ = add_to_checksum(checksum_, bytes);
  file_.write(bytes);
}

void SafetensorsWriter::commit() {
  file_.partial().seek(0);
  write_header();  // which is as long as before
  file_.commit();
}

void SafetensorsWriter::write_header() {
  header_.metadata[kChecksumKey] = as_text(checksum_);
  file_.write(serialize(header_));
}

}  // namespace tolk
