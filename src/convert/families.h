#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "config/settings.h"
#include "store/model_folder.h"
#include "store/safetensors.h"

// What the families of Hugging Face models have in common.
namespace tolk::hf {

// A model of theirs, with its config.json.
struct Checkpoint {
  Path folder;
  nlohmann::json config;
  SafetensorsFile weights;

  TokenizerFile file(const char* name) const { return {read_file(folder / name), folder / name}; }
};

struct Family {
  std::string model_type;
  std::string name;
  std::vector<std::string> files;  // to download, besides the configuration and the weights
  void (*read)(const Checkpoint& theirs, const Path& out);
  // Adds the options that this family has no place for.
  void (*find_misfits)(const ModelFolder& ours, std::set<std::string>& misfits);
  void (*write)(const ModelFolder& ours, const Path& out);
};

const Family& marian_family();
const Family& t5_family();

// One of our tensors.
struct Link {
  std::string ours;
  std::vector<std::string> theirs;  // ours is these, one below the other
  std::vector<int64_t> shape;       // of each of theirs

  Tensor read(const SafetensorsFile& file) const;
  void write(const Tensor& joined, NamedTensors& tensors) const;
};

// A tied matrix is saved under any one of its names. Gives the first if the file has none.
std::string first_present(const SafetensorsFile& file, const std::vector<std::string>& names);

constexpr const char* kPadPiece = "<pad>";  // their BOS

// Their vocabulary with the special tokens first, as Vocabulary has them.
struct Reordered {
  Reordered(std::map<std::string, int64_t> ids, int64_t size, const Path& file);

  TokenizerFile vocabulary;
  Tensor rows;  // their id for each of ours
  int64_t their_size;
};

// Without its nulls, which stand for defaults.
nlohmann::json read_object(const Path& file, bool required);
void write_json(const Path& file, const nlohmann::ordered_json& json);

// Pairs of our key and theirs. Adds the settings that `from`, read from `file`, has.
void take_settings(const std::vector<std::pair<const char*, const char*>>& keys,
                   const nlohmann::json& from, const Path& file, Settings& settings);

}  // namespace tolk::hf
