#include <map>

#include "model/cache_layout.h"

namespace tolk {
namespace {

// Fused attention wants its masks aligned.
int64_t aligned(int64_t places) { return (places + 15) / 16 * 16; }

// At least this size in its first two dimensions, with `fill` in what is new.
Tensor grown(const Tensor& x, int64_t rows, int64_t places, int64_t fill = 0) {
  if (x.size(0) >= rows && x.size(1) >= places) return x;
  std::vector<int64_t> padding(2 * x.dim(), 0);  // from the last dimension to the first
  padding.end()[-1] = std::max<int64_t>(rows - x.size(0), 0);
  padding.end()[-3] = places > x.size(1) ? aligned(places * 3 / 2) - x.size(1) : 0;
  return at::constant_pad_nd(x, padding, fill);
}

// A cache is [lanes, places, width], and each sentence has a lane. Its hypotheses write their
// tokens into that one after another, and a mask shows each its own. So attention reads the cache
// where it lies, once for all of a sentence's hypotheses. The masks follow their rows on the
// device.
class LaneLayout final : public CacheLayout {
 public:
  explicit LaneLayout(const ops::Backend& backend)
      : device_(backend.device()),
        precision_(backend.options().precision),
        written_at_(at::empty({0, 0}, at::device(device_).dtype(at::kLong))) {}

  void begin_step(const Sequences* joining, const Tensor& positions) override {
    masks_.clear();
    new_lanes_.reset();
    if (joining != nullptr) give_lanes(*joining);
    place_rows();
    positions_ = positions.unsqueeze(1);
    written_at_ = grown(written_at_, positions.size(0), targets_.extent, kNever)
                      .scatter(1, targets_.places.unsqueeze(1), positions_);
  }

  void select(std::span<const int> parents) override {
    const std::vector<int64_t> before = std::exchange(lane_of_row_, {});
    for (const int parent : parents) lane_of_row_.push_back(before.at(parent));
    written_at_ = written_at_.index_select(0, indices({parents.begin(), parents.end()}));
  }

  void store(Tensor& cache, const Tensor& entries, Window window) override {
    const Side& side = window == kSource ? sources_ : targets_;
    if (!cache.defined()) cache = entries.new_zeros({0, 0, entries.size(1)}, precision_);
    cache = grown(cache, std::ssize(lanes_), side.extent);
    // A mask cannot hide a NaN that an earlier sentence left.
    if (new_lanes_.defined()) cache.index_fill_(0, new_lanes_, 0);
    cache.index_put_({side.lanes, side.places}, entries.to(precision_));
  }

  Tensor attend(const ops::AttentionInputs& inputs, Window window) override {
    Tensor mask = mask_of(window);
    const int64_t heads = inputs.heads;
    if (inputs.distance_bias.defined()) {
      const Tensor distances = (written_at_.slice(1, 0, targets_.extent) - positions_)
                                   .index_select(0, row_of_cell_)
                                   .view(mask.squeeze(1).sizes());
      mask = (mask +
              ops::bias_at(inputs.distance_bias, distances).to(precision_).permute({0, 3, 1, 2}))
                 .contiguous();
    }
    const bool is_shared = inputs.keys.size(2) != inputs.queries.size(1);
    const auto in_use = [&](const Tensor& cache) {  // [lanes, heads, places, width]
      return cache.slice(0, 0, mask.size(0))
          .slice(1, 0, mask.size(3))
          .unflatten(2, {is_shared ? 1 : heads, -1})
          .transpose(1, 2)
          .expand({-1, heads, -1, -1});
    };
    const Tensor queries = inputs.queries.to(precision_)
                               .index_select(0, row_of_cell_)
                               .view({mask.size(0), mask.size(2), heads, -1})
                               .transpose(1, 2);
    return at::scaled_dot_product_attention(queries, in_use(inputs.keys), in_use(inputs.values),
                                            mask)
        .transpose(1, 2)
        .reshape({row_of_cell_.size(0), -1})
        .index_select(0, cell_of_row_);
  }

 private:
  static constexpr int64_t kNever = -2 * ops::kNoWindow;

  struct Lane {
    int64_t source_length = 0;
    int64_t written = 0;  // target tokens
  };
  // Where this step's tokens go, and how many places any lane in use has filled.
  struct Side {
    Tensor lanes;
    Tensor places;
    int64_t extent = 0;
  };

  Tensor indices(const std::vector<int64_t>& values) const { return index_tensor(values, device_); }

  void give_lanes(const Sequences& joining) {
    std::vector<bool> is_taken(lanes_.size() + joining.count());
    for (const int64_t lane : lane_of_row_) is_taken[lane] = true;
    std::vector<int64_t> given;
    for (int64_t lane = 0; std::ssize(given) < joining.count(); ++lane) {
      if (is_taken[lane]) continue;
      if (lane == std::ssize(lanes_)) lanes_.emplace_back();
      lanes_[lane] = {.source_length = joining.length(std::ssize(given))};
      given.push_back(lane);
    }
    lane_of_row_.insert(lane_of_row_.end(), given.begin(), given.end());
    new_lanes_ = indices(given);
    sources_ = {joining.spread(new_lanes_), joining.positions()};
  }

  // The queries make a rectangle of cells, [lanes, most rows in a lane]. A spare cell repeats row
  // 0.
  void place_rows() {
    std::vector<int64_t> rows_in_lane(std::ranges::max(lane_of_row_) + 1);
    std::vector<int64_t> cells;
    std::vector<int64_t> places;
    std::vector<int64_t> source_lengths;
    for (const int64_t lane : lane_of_row_) {
      cells.push_back(rows_in_lane[lane]++);
      places.push_back(lanes_[lane].written++);
      source_lengths.push_back(lanes_[lane].source_length);
    }
    cells_in_lane_ = std::ranges::max(rows_in_lane);
    std::vector<int64_t> row_of_cell(rows_in_lane.size() * cells_in_lane_);
    for (int64_t row = 0; row < std::ssize(cells); ++row) {
      cells[row] += lane_of_row_[row] * cells_in_lane_;
      row_of_cell[cells[row]] = row;
    }
    row_of_cell_ = indices(row_of_cell);
    cell_of_row_ = indices(cells);
    source_lengths_ = indices(source_lengths).unsqueeze(1);
    sources_.extent = aligned(std::ranges::max(source_lengths));
    targets_ = {indices(lane_of_row_), indices(places), aligned(std::ranges::max(places) + 1)};
  }

  // [lanes, 1, cells, places], to be added to the scores.
  const Tensor& mask_of(Window window) {
    Tensor& mask = masks_[window];
    if (mask.defined()) return mask;
    const Tensor is_hidden =
        window == kSource ? at::arange(sources_.extent, written_at_.options()) >= source_lengths_
                          : written_at_.slice(1, 0, targets_.extent) < positions_ - window;
    return mask = at::zeros_like(is_hidden, precision_)
                      .masked_fill_(is_hidden, -INFINITY)
                      .index_select(0, row_of_cell_)
                      .view({-1, 1, cells_in_lane_, is_hidden.size(1)});
  }

  at::Device device_;
  at::ScalarType precision_;
  std::vector<Lane> lanes_;
  std::vector<int64_t> lane_of_row_;
  Tensor written_at_;  // [rows, places]: the position of the row's token there, or kNever

  // Of the present step.
  Side sources_;
  Side targets_;
  Tensor new_lanes_;
  Tensor positions_;       // [rows, 1]
  Tensor source_lengths_;  // [rows, 1]
  int64_t cells_in_lane_ = 0;
  Tensor row_of_cell_;
  Tensor cell_of_row_;
  std::map<Window, Tensor> masks_;
};

}  // namespace

std::unique_ptr<CacheLayout> make_lane_layout(const ops::Backend& backend) {
  return std::make_unique<LaneLayout>(backend);
}

}  // namespace tolk
