#include "train/parallel/gradient_reducer.h"

#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/utils/lambda_post_hook.h>
#include <torch/csrc/autograd/variable.h>

#include <ranges>

namespace tolk {

GradientReducer::GradientReducer(const std::vector<Parameters*>& replicas,
                                 const std::vector<size_t>& first_owned, Ranks* ranks)
    : groups_(replicas.size()), ranks_(ranks) {
  for (int group = 0; group < std::ssize(groups_); ++group) {
    groups_[group].gradients = replicas[group]->allocate_gradients();
    size_t index = 0;
    for (const Parameter& parameter : *replicas[group]) {
      if (parameter.is_frozen()) continue;
      if (group == 0) offsets_.push_back(parameter.value.grad().storage_offset());
      // Within one process there is no message to hide, and summing can wait for the end.
      if (ranks_ != nullptr) watch(group, index++, parameter.value);
    }
  }
  offsets_.push_back(groups_.front().gradients.numel());

  // A CPU's buckets stay in its cache. A GPU's are large enough to be worth a launch.
  const int64_t bucket_floats = groups_.front().gradients.is_cpu() ? 1 << 18 : 1 << 22;
  for (int owner = static_cast<int>(first_owned.size()) - 2; owner >= 0; --owner) {
    const int64_t begin = offsets_[first_owned[owner]];
    for (int64_t end = offsets_[first_owned[owner + 1]]; end > begin; end -= bucket_floats) {
      buckets_.push_back({std::max(begin, end - bucket_floats), end, owner});
    }
  }
}

GradientReducer::~GradientReducer() {
  for (const Group& group : groups_) {
    for (const auto& remove : group.hook_removers) remove();
  }
}

// Autograd runs a parameter's accumulator after all its uses, even those that added in place.
void GradientReducer::watch(int group, size_t index, const Tensor& parameter) {
  using torch::autograd::variable_list;
  const auto accumulator = torch::autograd::impl::grad_accumulator(parameter);
  const uintptr_t key =
      accumulator->add_post_hook(std::make_unique<torch::autograd::utils::LambdaPostHook>(
          [this, group, index](const variable_list& outputs, const variable_list& /*inputs*/) {
            if (groups_[group].is_in_last_pass) mark_final(group, index);
            return outputs;
          }));
  // This also keeps the accumulator alive, which the parameter does not.
  groups_[group].hook_removers.emplace_back(
      [accumulator, key] { accumulator->del_post_hook(key); });
}

void GradientReducer::begin_step() {
  if (ranks_ != nullptr) ranks_->barrier();
  for (size_t i = 0; i < groups_.size(); ++i) {
    groups_[i].is_in_last_pass = false;
    groups_[i].final_from = offsets_.size() - 1;
    groups_[i].is_final.assign(groups_[i].final_from, false);
    groups_[i].next_bucket = i;
  }
  for (Bucket& bucket : buckets_) bucket.is_summed = false;
  next_to_send_ = 0;
}

void GradientReducer::begin_last_pass(int group) { groups_[group].is_in_last_pass = true; }

bool GradientReducer::restart(int group) {
  Group& own = groups_[group];
  own.is_in_last_pass = false;
  own.is_final.assign(own.is_final.size(), false);
  return own.final_from == own.is_final.size();
}

void GradientReducer::mark_final(int group, size_t index) {
  std::unique_lock lock(mutex_);
  Group& own = groups_[group];
  own.is_final[index] = true;
  while (own.final_from > 0 && own.is_final[own.final_from - 1]) --own.final_from;
  advanced_.notify_all();
  sum_buckets(group, lock, /*waits=*/false);
  ranks_->advance_reduces();
}

void GradientReducer::finish(int group) {
  std::unique_lock lock(mutex_);
  groups_[group].final_from = 0;
  advanced_.notify_all();
  sum_buckets(group, lock, /*waits=*/true);
}

void GradientReducer::end_step() {
  if (ranks_ != nullptr) ranks_->finish_reduces();
}

bool GradientReducer::is_ready(const Bucket& bucket) const {
  return std::ranges::all_of(
      groups_, [&](const Group& group) { return offsets_[group.final_from] <= bucket.begin; });
}

void GradientReducer::sum_buckets(int group, std::unique_lock<std::mutex>& lock, bool waits) {
  const auto part = [](const Group& of, const Bucket& bucket) {
    return of.gradients.slice(0, bucket.begin, bucket.end);
  };
  for (size_t& next = groups_[group].next_bucket; next < buckets_.size(); next += groups_.size()) {
    Bucket& bucket = buckets_[next];
    if (!waits && !is_ready(bucket)) return;
    advanced_.wait(lock, [&] { return is_ready(bucket); });
    lock.unlock();
    for (const Group& other : groups_ | std::views::drop(1)) {
      part(groups_.front(), bucket).add_(part(other, bucket));
    }
    lock.lock();
    bucket.is_summed = true;
    // All ranks must send in one order.
    while (ranks_ != nullptr && next_to_send_ < buckets_.size() &&
           buckets_[next_to_send_].is_summed) {
      const Bucket& to_send = buckets_[next_to_send_++];
      ranks_->start_reduce(part(groups_.front(), to_send), to_send.owner);
    }
  }
}

}  // namespace tolk
