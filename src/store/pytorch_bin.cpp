#include "store/pytorch_bin.h"

#include <fcntl.h>

#include "store/pickle.h"
#include "store/safetensors_header.h"
#include "text/archive_reader.h"
#include "text/file_types.h"
#include "text/unicode.h"

namespace tolk {
namespace {

using Pickled = Pickle::Kind;

struct StorageType {
  std::string_view name;
  uint64_t bytes;
  std::string_view in_safetensors{};
};

constexpr std::array<StorageType, 7> kStorageTypes{{{"FloatStorage", 4, "F32"},
                                                    {"HalfStorage", 2, "F16"},
                                                    {"BFloat16Storage", 2, "BF16"},
                                                    {"LongStorage", 8},
                                                    {"IntStorage", 4},
                                                    {"BoolStorage", 1},
                                                    {"ByteStorage", 1}}};

// A view of a storage, counted in elements.
struct PickledTensor {
  std::string name;
  std::string storage;
  const StorageType* type;
  int64_t offset;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
};

std::vector<int64_t> small_numbers(const Pickle& pickle, const Pickle::Value& tuple) {
  constexpr size_t kMostDimensions = 8;
  if (tuple.items.size() > kMostDimensions) pickle.refuse_file("a tensor has too many dimensions");
  std::vector<int64_t> numbers(tuple.items.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = pickle.item(tuple, i, Pickled::number).number;
    if (numbers[i] < 0 || numbers[i] > INT32_MAX)
      pickle.refuse_file("a tensor's size is out of range");
  }
  return numbers;
}

// _rebuild_tensor_v2(storage, offset, shape, strides, ...), perhaps within _rebuild_parameter(...).
PickledTensor read_view(const Pickle& pickle, std::string_view name, const Pickle::Value* call) {
  if (pickle.item(*call, 0, Pickled::global).text == "_rebuild_parameter") {
    call = &pickle.item(pickle.item(*call, 1, Pickled::sequence), 0, Pickled::call);
  }
  const Pickle::Value& function = pickle.item(*call, 0, Pickled::global);
  if (function.module != "torch._utils" || function.text != "_rebuild_tensor_v2") {
    pickle.refuse_file("it asks to run other code");
  }
  const Pickle::Value& arguments = pickle.item(*call, 1, Pickled::sequence);
  const Pickle::Value& id =
      pickle.item(pickle.item(arguments, 0, Pickled::persistent), 0, Pickled::sequence);
  const auto* type = std::ranges::find(kStorageTypes, pickle.item(id, 1, Pickled::global).text,
                                       &StorageType::name);
  if (type == kStorageTypes.end()) pickle.refuse_file("a tensor has an unknown type");
  return {std::string(name),
          std::string(pickle.item(id, 2, Pickled::text).text),
          type,
          pickle.item(arguments, 1, Pickled::number).number,
          small_numbers(pickle, pickle.item(arguments, 2, Pickled::sequence)),
          small_numbers(pickle, pickle.item(arguments, 3, Pickled::sequence))};
}

std::vector<PickledTensor> read_views(const Pickle& pickle) {
  const Pickle::Value& dict = pickle.root();
  const bool is_ordered = dict.kind == Pickled::call;
  if (is_ordered && pickle.item(dict, 0, Pickled::global).text != "OrderedDict")
    pickle.refuse_file("it asks to run other code");
  std::vector<PickledTensor> views;
  for (size_t i = is_ordered ? 2 : 0; i < dict.items.size(); i += 2) {
    views.push_back(read_view(pickle, pickle.item(dict, i, Pickled::text).text,
                              &pickle.item(dict, i + 1, Pickled::call)));
  }
  return views;
}

// In bytes. No view is larger than its storage, or reaches outside it.
uint64_t checked_size(const Pickle& pickle, const PickledTensor& view, std::string_view storage) {
  const uint64_t elements = storage.size() / view.type->bytes;
  bool fits = view.shape.size() == view.strides.size() && std::cmp_less(view.offset, elements) &&
              view.offset >= 0;
  uint64_t count = 1;
  uint64_t last = view.offset;
  for (size_t i = 0; fits && i < view.shape.size(); ++i) {
    fits = view.shape[i] > 0 && std::cmp_less_equal(view.shape[i], elements / count);
    count *= view.shape[i];
    last += (view.shape[i] - 1) * view.strides[i];
    fits &= last < elements;
  }
  if (!fits) pickle.refuse_file("a tensor does not fit its storage");
  return count * view.type->bytes;
}

void append_elements(const PickledTensor& view, std::string_view storage, size_t axis, int64_t at,
                     std::string& into) {
  const size_t bytes = view.type->bytes;
  const bool is_run = axis + 1 == view.shape.size() && view.strides[axis] == 1;
  if (is_run || axis == view.shape.size()) {
    into += storage.substr(at * bytes, (is_run ? view.shape[axis] : 1) * bytes);
    return;
  }
  for (int64_t i = 0; i < view.shape[axis]; ++i)
    append_elements(view, storage, axis + 1, at + (i * view.strides[axis]), into);
}

using Storages = std::map<std::string, std::string_view>;

void write_views(const Pickle& pickle, std::vector<PickledTensor> views, Storages storages,
                 const fs::path& out) {
  std::erase_if(views, [](const PickledTensor& view) { return view.type->in_safetensors.empty(); });
  SafetensorsHeader header;
  uint64_t end = 0;
  for (const PickledTensor& view : views) {
    if (!is_valid_utf8(view.name)) pickle.refuse_file("a name is not UTF-8");
    const uint64_t begin =
        std::exchange(end, end + checked_size(pickle, view, storages[view.storage]));
    header.entries.push_back(
        {view.name, std::string(view.type->in_safetensors), view.shape, begin, end});
  }
  SafetensorsWriter writer(out, header);
  for (const PickledTensor& view : views) {
    std::string bytes;
    append_elements(view, storages[view.storage], 0, view.offset, bytes);
    writer.write(bytes);
  }
  writer.commit();
}

// NAME/data.pkl, and NAME/data/KEY for each storage.
void convert_zip(const fs::path& file, const fs::path& out) {
  std::vector<MappedFile> members;
  Storages storages;
  std::string_view pickled;
  for (ArchiveReader zip(file); const auto name = zip.next_member();) {
    const fs::path path = *name;
    members.push_back(map_temporary(out.parent_path(), [&](BufferedWriter& copy) {
      for (std::string chunk; zip.read(chunk); chunk.clear()) copy.write(chunk);
    }));
    if (path.filename() == "data.pkl") pickled = members.back().bytes();
    if (path.parent_path().filename() == "data") storages[path.filename()] = members.back().bytes();
  }
  const Pickle pickle(pickled, file);
  write_views(pickle, read_views(pickle), storages, out);
}

// Three pickles about the writer, the dict, the storages' keys, and each storage after its length.
void convert_stream(const fs::path& file, const fs::path& out) {
  const MappedFile mapped{File(file, O_RDONLY)};
  std::string_view rest = mapped.bytes();
  for (int i = 0; i < 3; ++i) const Pickle skipped(rest, file);
  const Pickle pickle(rest, file);
  const Pickle keys(rest, file);
  const std::vector<PickledTensor> views = read_views(pickle);
  Storages storages;
  for (size_t i = 0; i < keys.root().items.size(); ++i) {
    const std::string key(keys.item(keys.root(), i, Pickled::text).text);
    const auto view = std::ranges::find(views, key, &PickledTensor::storage);
    if (view == views.end() || rest.size() < sizeof(uint64_t))
      pickle.refuse_file("it is cut short");
    const auto elements = take_value<uint64_t>(rest);
    if (elements > rest.size() / view->type->bytes) pickle.refuse_file("it is cut short");
    storages[key] = rest.substr(0, elements * view->type->bytes);
    rest.remove_prefix(storages[key].size());
  }
  write_views(pickle, views, storages, out);
}

}  // namespace

void convert_to_safetensors(const fs::path& pytorch_bin, const fs::path& out) {
  (is_zip(pytorch_bin) ? convert_zip : convert_stream)(pytorch_bin, out);
}

}  // namespace tolk
