#include "ops/kernels/attention.h"

#include "ops/cpu/operations.h"
#include "ops/cpu/support.h"

namespace tolk::ops::cpu {
namespace {

// Where one sentence lies among the queries, the keys and the saved attention weights.
struct Sentence {
  kernels::Range queries;
  kernels::Range keys;
  int64_t weights_at;
};

struct Layout : torch::CustomClassHolder {
  std::vector<Sentence> sentences;
  int64_t weights_size = 0;
  int64_t heads;
  bool causal;

  Layout(const Sequences& of_queries, const Sequences& of_keys, int64_t head_count, Mask mask)
      : heads(head_count), causal(mask == Mask::causal) {
    for (int64_t i = 0; i < of_queries.count(); ++i) {
      sentences.push_back({.queries = {of_queries.offset(i), of_queries.offset(i + 1)},
                           .keys = {of_keys.offset(i), of_keys.offset(i + 1)},
                           .weights_at = weights_size});
      weights_size += heads * of_queries.length(i) * kernels::padded_length(of_keys.length(i));
    }
  }

  void for_each(const auto& work) const {
    parallel_jobs(std::ssize(sentences), 4, [&](int64_t i) { work(sentences[i]); });
  }
};

kernels::AttentionRows rows_of(const Tensor& queries, const Tensor& keys, const Tensor& values,
                               const Tensor& output) {
  return {matrix_of(queries), matrix_of(keys), matrix_of(values), matrix_of(output)};
}

kernels::AttentionRows part_of(const kernels::AttentionRows& all, const Sentence& sentence) {
  return {all.queries.slice_rows(sentence.queries), all.keys.slice_rows(sentence.keys),
          all.values.slice_rows(sentence.keys), all.output.slice_rows(sentence.queries)};
}

struct Attention : torch::autograd::Function<Attention> {
  static Tensor forward(AutogradContext* context, const Tensor& queries, const Tensor& keys,
                        const Tensor& values, const c10::intrusive_ptr<Layout>& layout) {
    Tensor output = at::empty({queries.size(0), values.size(1)}, queries.options());
    const Tensor weights = at::empty({layout->weights_size}, queries.options());
    const kernels::AttentionRows all = rows_of(queries, keys, values, output);
    float* const all_weights = data(weights);
    layout->for_each([&](const Sentence& sentence) {
      kernels::attention(part_of(all, sentence), layout->heads, layout->causal,
                         all_weights + sentence.weights_at);
    });
    context->save_for_backward({queries, keys, values, weights});
    context->saved_data["layout"] = c10::IValue::make_capsule(layout);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const auto layout =
        c10::static_intrusive_pointer_cast<Layout>(context->saved_data["layout"].toCapsule());
    const Tensor d_output = with_dense_rows(gradients[0]);
    variable_list d_inputs(4);
    for (int i = 0; i < 3; ++i) d_inputs[i] = at::empty(saved[i].sizes(), saved[i].options());
    const kernels::AttentionRows all = rows_of(saved[0], saved[1], saved[2], d_output);
    const kernels::AttentionRows d_all = rows_of(d_inputs[0], d_inputs[1], d_inputs[2], d_output);
    float* const all_weights = data(saved[3]);
    layout->for_each([&](const Sentence& sentence) {
      kernels::attention_backward(part_of(all, sentence), part_of(d_all, sentence), layout->heads,
                                  all_weights + sentence.weights_at);
    });
    return d_inputs;
  }
};

}  // namespace

Tensor attention(const AttentionInputs& inputs, const Sequences& of_queries,
                 const Sequences& of_keys, Mask mask) {
  return Attention::apply(with_dense_rows(inputs.queries), with_dense_rows(inputs.keys),
                          with_dense_rows(inputs.values),
                          c10::make_intrusive<Layout>(of_queries, of_keys, inputs.heads, mask));
}

Tensor cached_attention(const AttentionInputs& inputs, const Tensor& slots,
                        const Sequences& of_slots) {
  const Tensor queries = with_dense_rows(inputs.queries);
  const Tensor keys = with_dense_rows(inputs.keys);
  const Tensor values = with_dense_rows(inputs.values);
  // Shared values are read by each head.
  Tensor output = empty({queries.size(0), values.size(1) * queries.size(1) / keys.size(1)});
  const kernels::AttentionRows all = rows_of(queries, keys, values, output);
  const kernels::Slots visible{slots.const_data_ptr<int64_t>(), of_slots.offsets().data()};
  parallel_rows(queries.size(0), of_slots.longest() * keys.size(1),
                [&](int64_t begin, int64_t end) {
                  kernels::cached_attention(all, inputs.heads, visible, {begin, end});
                });
  return output;
}

void store_rows(const Tensor& cache, const Tensor& slots, const Tensor& rows) {
  const Tensor dense = with_dense_rows(rows);
  const kernels::Matrix from = matrix_of(dense);
  const kernels::Matrix to = matrix_of(cache);
  const auto* slot = slots.const_data_ptr<int64_t>();
  for (int64_t i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.columns, to.row(slot[i]));
}

}  // namespace tolk::ops::cpu
