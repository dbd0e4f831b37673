#include <map>
#include <ranges>

#include "model/cache_layout.h"
#include "model/slot_table.h"

namespace tolk {
namespace {

// A cache is [slots, width], and a row is a list of slots.
class SlotLayout final : public CacheLayout {
 public:
  explicit SlotLayout(const ops::Backend& backend) : backend_(backend) {}

  void begin_step(const Sequences* joining, const Tensor& positions) override {
    std::vector<int64_t> growth(positions.size(0) - (joining != nullptr ? joining->count() : 0), 0);
    for (int64_t i = 0; joining != nullptr && i < joining->count(); ++i) {
      growth.push_back(joining->length(i));
    }
    rows_ = growth.size();
    for (Table& table : tables_ | std::views::values) table.step.reset();
    Table& sources = tables_[kSource];
    sources.step = sources.slots.extend(growth, backend_.device());
  }

  void select(std::span<const int> parents) override {
    for (Table& table : tables_ | std::views::values) table.slots.select(parents);
  }

  void store(Tensor& cache, const Tensor& entries, Window window) override {
    const SlotTable::Step& step = step_of(window);
    // Pages cost nothing until they are written, and growing has to copy them all.
    constexpr int64_t kReserve = 8;
    if (!cache.defined()) cache = entries.new_empty({0, entries.size(1)});
    if (cache.size(0) < step.capacity) cache.resize_({kReserve * step.capacity, entries.size(1)});
    backend_.store_rows(cache, step.fresh, entries);
  }

  Tensor attend(const ops::AttentionInputs& inputs, Window window) override {
    const SlotTable::Step& step = step_of(window);
    return backend_.cached_attention(inputs, step.slots, step.sequences);
  }

 private:
  struct Table {
    SlotTable slots;
    std::optional<SlotTable::Step> step{};  // once a layer has asked for it in this step
  };

  const SlotTable::Step& step_of(Window window) {
    Table& table = tables_.try_emplace(window, Table{SlotTable(window + 1)}).first->second;
    if (!table.step)
      table.step = table.slots.extend(std::vector<int64_t>(rows_, 1), backend_.device());
    return *table.step;
  }

  const ops::Backend& backend_;
  size_t rows_ = 0;
  std::map<Window, Table> tables_;
};

}  // namespace

std::unique_ptr<CacheLayout> make_slot_layout(const ops::Backend& backend) {
  return std::make_unique<SlotLayout>(backend);
}

}  // namespace tolk
