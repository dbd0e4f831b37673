#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "config/architecture.h"
#include "config/tokens.h"

// Every option of tolk. Parsing, checks, --help and docs/configuration.md derive from this file.
namespace tolk {

using Path = std::filesystem::path;

enum class CorpusFormat { automatic, tsv, csv, tmx, jsonl, xliff, po };
constexpr auto names_of(CorpusFormat) {
  return std::array{"auto", "tsv", "csv", "tmx", "jsonl", "xliff", "po"};
}
enum class Quotes { automatic, text, cells };
constexpr auto names_of(Quotes) { return std::array{"auto", "text", "cells"}; }
enum class SubwordModel { bpe, unigram };
constexpr auto names_of(SubwordModel) { return std::array{"bpe", "unigram"}; }
enum class OptimizerKind { adam, muon };
constexpr auto names_of(OptimizerKind) { return std::array{"adam", "muon"}; }
enum class Schedule { inverse_sqrt, linear };
constexpr auto names_of(Schedule) { return std::array{"inverse_sqrt", "linear"}; }
enum class Frozen { nothing, embeddings, encoder, decoder };
constexpr auto names_of(Frozen) {
  return std::array{"nothing", "embeddings", "encoder", "decoder"};
}
enum class Initialization { random, lexical };
constexpr auto names_of(Initialization) { return std::array{"random", "lexical"}; }
enum class InitVocabulary { automatic, keep, replace };
constexpr auto names_of(InitVocabulary) { return std::array{"auto", "keep", "replace"}; }
enum class SelectBy { bleu, chrf, loss, automatic };
constexpr auto names_of(SelectBy) { return std::array{"bleu", "chrf", "loss", "auto"}; }
enum class OutputGrammar { none, tree };
constexpr auto names_of(OutputGrammar) { return std::array{"none", "tree"}; }
enum class Precision { automatic, fp32, bf16 };
constexpr auto names_of(Precision) { return std::array{"auto", "fp32", "bf16"}; }

// clang-format off
#define TOLK_CORPUS_OPTIONS(OPTION, SECTION) \
  OPTION(Path, src, {}, "Source text, one sentence a line", .adjustable = true) \
  OPTION(Path, tgt, {}, "Its translation, line for line", .adjustable = true) \
  OPTION(Path, file, {}, "In place of src and tgt, one file with both languages", .adjustable = true) \
  OPTION(std::string, src_lang, {}, "Its source language, where corpora differ; by default data.src_lang, or else the file's extension") \
  OPTION(std::string, tgt_lang, {}, "Its target language, likewise") \
  OPTION(CorpusFormat, format, CorpusFormat::automatic, "Format of that file; auto goes by its name, and then by its start", .adjustable = true) \
  OPTION(std::string, columns, {}, "Its source and target, as two headings, JSON keys or numbers from 1, such as 2,3; by default found by language", .adjustable = true) \
  OPTION(std::string, delimiter, {}, "The character between the cells of a CSV file; by default a comma, semicolon or tab, as fits", .adjustable = true) \
  OPTION(Quotes, quotes, Quotes::automatic, "Whether quotes in a table are text, or enclose cells as a spreadsheet writes them; auto is cells in CSV, and in TSV what its quotes show", .adjustable = true) \
  OPTION(int, skip_lines, 0, "Lines to leave out at the top of a TSV or CSV file", .min = 0, .adjustable = true)

struct CorpusOptions {
  TOLK_OPTIONS(TOLK_CORPUS_OPTIONS)

  bool is_given() const { return !src.empty() || !tgt.empty() || !file.empty(); }
  const Path& name() const { return file.empty() ? src : file; }
};

#define TOLK_TRAINING_CORPUS_OPTIONS(OPTION, SECTION) \
  OPTION(double, weight, 1, "Times that each of its pairs comes in an epoch; 0.5 draws a new half each time", .min = 0.001, .max = 1000) \
  OPTION(Path, translate_with, {}, "A model that writes the side that is not given: by back-translation from tgt, or by distillation from src", .adjustable = true) \
  OPTION(bool, back_translated, false, "Tag its sources as a model's output; translate_with sets it") \
  OPTION(Path, valid_src, {}, "A validation set in its languages, in place of held-out pairs", .adjustable = true) \
  OPTION(Path, valid_tgt, {}, "That set's translation", .adjustable = true)

struct TrainingCorpusOptions : CorpusOptions {
  TOLK_FIELDS(TOLK_TRAINING_CORPUS_OPTIONS)

  void describe(auto& visitor) {
    CorpusOptions::describe(visitor);
    TOLK_VISIT(TOLK_TRAINING_CORPUS_OPTIONS)
  }
};

#define TOLK_DATA_OPTIONS(OPTION, SECTION) \
  OPTION(std::string, dataset, {}, "A data set of `tolk data fetch`, used where no files are named", .adjustable = true) \
  OPTION(std::string, src_lang, {}, "Source language code; by default the file's extension") \
  OPTION(std::string, tgt_lang, {}, "Target language code; by default the file's extension") \
  SECTION(TrainingCorpusOptions, train) \
  SECTION(NamedSections<TrainingCorpusOptions>, corpora) \
  SECTION(CorpusOptions, valid) \
  SECTION(CorpusOptions, general) \
  OPTION(int, hold_out, 0, "Validate on this many training pairs, at most a tenth, of each language pair that has no validation files", .min = 0) \
  OPTION(double, sampling_temperature, 3, "A language pair's share of an epoch grows with its size to the power of one over this; 1 does not balance them", .min = 1) \
  OPTION(std::string, encoding, {}, "Encoding of files that are not UTF-8, such as windows-1252", .adjustable = true) \
  OPTION(int, reader_version, 2, "The rules by which corpora are read; a run keeps those that it began with", .min = 1, .max = 2) \
  OPTION(int, min_tokens, 1, "Drop pairs with a side of fewer subwords than this", .min = 1, .max = 65'000) \
  OPTION(int, max_tokens, 250, "Drop pairs with a side of more subwords than this", .min = 1, .max = 65'000) \
  OPTION(double, max_ratio, 9, "Drop pairs with one side this many times as long as the other", .min = 1) \
  OPTION(bool, drop_duplicates, false, "Drop pairs that repeat an earlier one, in any corpus") \
  OPTION(bool, drop_untranslated, false, "Drop pairs whose target is their source") \
  OPTION(bool, trees, false, "Targets are bracketed trees with a leaf for each source word. The words take the leaves' places, each bracket is one subword, and the model gets decoding.grammar=tree") \
  OPTION(Path, cache, {}, "Folder for encoded corpora; by default those over 8 MiB are kept in $TOLK_DATA_DIR/encoded", .adjustable = true)

struct DataOptions {
  TOLK_OPTIONS(TOLK_DATA_OPTIONS)

  // `train`, if it is given, and then `corpora` by name.
  std::vector<TrainingCorpusOptions> training_corpora() const;
  std::vector<Path> training_files() const;
  // With those of validation and data.general.
  std::vector<Path> all_files() const;
};

#define TOLK_TOKENIZER_OPTIONS(OPTION, SECTION) \
  OPTION(Path, from, {}, "Take this model's subwords, and learn none", .adjustable = true) \
  OPTION(int, vocab_size, 8000, "Subwords in a vocabulary", .min = 1, .max = 1'000'000) \
  OPTION(bool, joint, true, "One vocabulary for both languages, or else one for each") \
  OPTION(SubwordModel, type, SubwordModel::bpe, "SentencePiece's algorithm") \
  OPTION(double, character_coverage, 0.9999, "Share of the text whose characters get pieces; the rest falls back to bytes", .min = 0.98, .max = 1) \
  OPTION(bool, split_digits, false, "Make each digit a subword of its own, so that numbers are easier to copy") \
  OPTION(int, sample_pairs, 500'000, "Learn from a seeded sample of at most this many pairs", .min = 100) \
  OPTION(double, sampling, 0, "Subword regularisation, drawn anew each epoch: the rate of BPE-dropout, or unigram sampling's alpha; 0 is off", .min = 0, .max = 1)

struct TokenizerOptions {
  TOLK_OPTIONS(TOLK_TOKENIZER_OPTIONS)
};

#define TOLK_MODEL_OPTIONS(OPTION, SECTION) \
  OPTION(int, encoder_layers, 6, "The paper's N, for the encoder", .min = 1, .max = 1000) \
  OPTION(int, decoder_layers, 6, "The paper's N, for the decoder", .min = 1, .max = 1000) \
  OPTION(int, d_model, 512, "Width of the embeddings and of every layer's output", .min = 2, .max = 1 << 20) \
  OPTION(int, d_ff, 2048, "Inner width of the feed-forward layers", .min = 1, .max = 1 << 24) \
  OPTION(int, heads, 8, "Attention heads", .min = 1, .max = 1024) \
  OPTION(int, d_k, 0, "Width of a head's queries and keys; 0 is d_model / heads", .min = 0, .max = 1 << 16) \
  OPTION(int, d_v, 0, "Width of a head's values; 0 is d_k", .min = 0, .max = 1 << 16) \
  OPTION(double, dropout, 0.1, "Dropout on the embeddings and on each sub-layer's output", .min = 0, .max = 0.99) \
  OPTION(double, word_dropout, 0, "Share of the input tokens whose embedding is zeroed in training", .min = 0, .max = 0.99) \
  OPTION(NormPlacement, norm, NormPlacement::post, "Normalise after each residual sum, as in the paper, or before each sub-layer") \
  OPTION(NormKind, norm_kind, NormKind::layer, "LayerNorm or RMSNorm") \
  OPTION(double, norm_epsilon, 1e-5, "Added to the variance in a norm", .min = 1e-12, .max = 1) \
  OPTION(Positions, positions, Positions::sinusoidal, "Added to the embeddings; or rotary (RoPE) on self-attention's queries and keys; or relative, a learned bias on its scores as in T5; or alibi, a fixed penalty on them for distance") \
  OPTION(int, relative_buckets, 32, "Kinds of distance that relative positions tell apart", .min = 4, .max = 1024) \
  OPTION(int, relative_distance, 128, "From this distance on, they are all in one bucket", .min = 4, .max = 65'536) \
  OPTION(int, max_positions, 1024, "Longest sequence that the model can read or write", .min = 8, .max = 65'536) \
  OPTION(Tying, tied_embeddings, Tying::all, "Which embeddings share the output layer's matrix; with inputs, the two share another") \
  OPTION(Nonlinearity, activation, Nonlinearity::relu, "Activation function of the feed-forward layers") \
  OPTION(bool, gated_feed_forward, false, "Multiply those activations by a second projection (GLU)") \
  OPTION(bool, biases, true, "Give the layers' projections and norms biases") \
  OPTION(bool, output_bias, false, "Give the output layer a bias, as imported models have") \
  OPTION(bool, scale_scores, true, "Divide attention scores by the square root of d_k") \
  OPTION(std::vector<Mechanism>, encoder_attention, {Mechanism::standard}, "The encoder's self-attention: standard, window, local_global, routed or latent. A list is repeated over the layers") \
  OPTION(std::vector<Mechanism>, decoder_attention, {Mechanism::standard}, "The decoder's self-attention, likewise, or delta") \
  OPTION(int, window, 8, "How many positions a windowed head sees on each side", .min = 1, .max = 65'536) \
  OPTION(int, local_heads, 0, "Windowed heads of a local_global layer; 0 is half", .min = 0, .max = 1024) \
  OPTION(int, shared_heads, 1, "Heads of a routed layer that are always on", .min = 1, .max = 1024) \
  OPTION(int, routed_heads, 2, "How many of its other heads each token chooses", .min = 1, .max = 1024) \
  OPTION(double, balance_loss, 0.01, "Weight of the loss that spreads the tokens over routed heads", .min = 0) \
  OPTION(int, latent_width, 0, "Width of what latent attention caches; 0 is d_model / 4", .min = 0, .max = 1 << 20) \
  OPTION(std::vector<HeadId>, pruned_heads, {}, "Heads that the model lacks, such as encoder.0.3 cross.2.1; `tolk prune` sets it") \
  OPTION(std::string, prompt, {}, "Text that the encoder reads before each source, such as T5's task prefix; needs relative positions")

struct ModelOptions {
  TOLK_OPTIONS(TOLK_MODEL_OPTIONS)

  int key_width() const { return d_k > 0 ? d_k : d_model / heads; }
  int value_width() const { return d_v > 0 ? d_v : key_width(); }
  bool shares_inputs() const { return tied_embeddings == Tying::all || tied_embeddings == Tying::inputs; }
  int local_head_count() const { return local_heads > 0 ? local_heads : (heads + 1) / 2; }
};

#define TOLK_TRAINING_OPTIONS(OPTION, SECTION) \
  OPTION(int, max_steps, 100'000, "Updates to train for", .min = 1, .adjustable = true) \
  OPTION(std::string, time, {}, "Budget of the whole run, such as 10m; lowers max_steps to fit", .adjustable = true) \
  OPTION(Initialization, initialization, Initialization::random, "The starting weights of a new model: random, or lexical ones that already copy the corpus's word translations") \
  OPTION(Path, init, {}, "Fine-tune this model, with its architecture") \
  OPTION(InitVocabulary, init_vocabulary, InitVocabulary::automatic, "Keep that model's subwords, or learn new ones and carry its embeddings over; auto does that if they fit a new language badly") \
  OPTION(Frozen, freeze, Frozen::nothing, "What is not trained: the embeddings with the output layer, or those and one stack") \
  OPTION(double, keep_start, 0, "Guard against forgetting: the share of the starting weights in those that are validated and kept", .min = 0, .max = 0.99) \
  OPTION(int, seed, 1, "Seed of the weights, the order of the data and dropout", .min = 0) \
  OPTION(int, batch_tokens, 25'000, "Most source tokens, and most target tokens, in one update", .min = 1) \
  OPTION(int, micro_batch_tokens, 0, "About the most tokens that are in forward and backward passes at once; gradients accumulate up to the batch. 0 is the whole batch on a GPU and 512 or 1,024 for each thread of a CPU, or what fits in memory", .min = 0, .adjustable = true) \
  OPTION(int, thread_groups, 0, "Groups of threads that take passes of their own, each with a copy of the gradients; 0 chooses by the batch and the model's width", .min = 0, .adjustable = true) \
  OPTION(bool, group_by_length, false, "Batch sentences of like length, as the paper does; saves time on a GPU only") \
  OPTION(double, label_smoothing, 0.1, "Label smoothing: probability spread evenly over the vocabulary", .min = 0, .max = 0.99) \
  OPTION(double, softmax_share, 1, "Sampled softmax: a step computes the logits of its batch's target subwords and of this share of the others", .min = 0.01, .max = 1) \
  OPTION(double, copy_augmentation, 0, "Teaches copying: in this share of the pairs, a word that both sides spell alike becomes a made-up name or number, which may lengthen the batch", .min = 0, .max = 1) \
  OPTION(double, join_pairs, 0, "Teaches longer sentences than the corpus has: the chance that a pair is joined to the one before it in its batch", .min = 0, .max = 0.9) \
  OPTION(double, r_drop, 0, "Run each batch twice and add this times the passes' symmetric KL divergence; 0 is off", .min = 0) \
  OPTION(int, two_way_steps, 0, "For this many steps at first, half of the pairs are trained from target to source", .min = 0) \
  OPTION(OptimizerKind, optimizer, OptimizerKind::adam, "Adam for all, or Muon for the layers' matrices and Adam for the rest") \
  OPTION(double, learning_rate, 0, "Learning rate at the end of the warm-up; 0 is the paper's (d_model * warmup_steps)^-0.5", .min = 0) \
  OPTION(double, embedding_rate, 1, "Times the learning rate that the embeddings and the output layer have", .min = 0) \
  OPTION(bool, relative_rate, false, "Multiply each parameter's learning rate by the root mean square of its starting values") \
  OPTION(Schedule, schedule, Schedule::inverse_sqrt, "After the warm-up: the paper's decay, or a straight line to zero at max_steps") \
  OPTION(int, warmup_steps, 4000, "Steps over which the learning rate rises from zero", .min = 0) \
  OPTION(double, adam_beta1, 0.9, "Decay of Adam's mean gradient", .min = 0, .max = 0.9999) \
  OPTION(double, adam_beta2, 0.98, "Decay of Adam's mean squared gradient", .min = 0, .max = 0.99999) \
  OPTION(double, adam_epsilon, 1e-9, "Added to Adam's denominator", .min = 1e-30) \
  OPTION(double, weight_decay, 0, "Decoupled decay of the layers' matrices", .min = 0) \
  OPTION(double, clip_norm, 0, "Clip the gradient to this global norm; 0 is off", .min = 0) \
  OPTION(double, moving_average, 0, "Validate and keep an exponential moving average (EMA) of the weights with this decay; 0 is off", .min = 0, .max = 0.999999) \
  OPTION(Precision, precision, Precision::automatic, "Type of the matrix multiplications in training; auto is bf16 on an x86 CPU or a GPU that has it, and else fp32", .adjustable = true) \
  OPTION(int, valid_steps, 0, "Steps between validations; 0 is checkpoint_steps", .min = 0, .adjustable = true) \
  OPTION(int, valid_sentences, 0, "Validate on at most this many sentences; 0 is all", .min = 0) \
  OPTION(bool, try_mbr, false, "At the end, give a weak model decoding.mbr_samples if validation scores better with it, and there is time to find out", .adjustable = true) \
  OPTION(SelectBy, select_by, SelectBy::bleu, "The validation score that chooses the best model; auto is BLEU, or chrF where both models' BLEU is under 10") \
  OPTION(int, patience, 0, "Stop after this many validations without a better score; 0 never stops", .min = 0, .adjustable = true) \
  OPTION(int, checkpoint_steps, 1000, "Steps between checkpoints", .min = 1, .adjustable = true) \
  OPTION(int, average_checkpoints, 1, "Keep this many checkpoints, and end by trying their average", .min = 1, .adjustable = true) \
  OPTION(int, log_steps, 10, "Steps between lines of metrics.jsonl", .min = 1, .adjustable = true)

struct TrainingOptions {
  TOLK_OPTIONS(TOLK_TRAINING_OPTIONS)

  int steps_between_validations() const { return valid_steps > 0 ? valid_steps : checkpoint_steps; }
};

#define TOLK_DECODING_OPTIONS(OPTION, SECTION) \
  OPTION(std::string, target_language, {}, "The language to translate into, for a model that has several") \
  OPTION(int, beam, 4, "Beam size: hypotheses kept for each sentence; 1 is greedy search", .min = 1, .max = 1000) \
  OPTION(double, length_penalty, 0.6, "Log-probability is divided by ((5 + length) / 6) to this power", .min = 0, .max = 10) \
  OPTION(int, max_extra_tokens, 50, "A translation has at most this many subwords more than max_length_ratio times its source's. Training learns both from the corpus, unless one is set", .min = 0, .max = 65'536) \
  OPTION(double, max_length_ratio, 1, "See max_extra_tokens. It is 1 if only that is set", .min = 0, .max = 1000) \
  OPTION(int, min_output_tokens, 1, "A translation has at least this many subwords, unless a limit is lower", .min = 1, .max = 65'536) \
  OPTION(int, max_output_tokens, 0, "In place of max_extra_tokens, one limit for all translations; 0 is off", .min = 0, .max = 65'536) \
  OPTION(int, no_repeat_ngram, 0, "No n-gram of this many subwords comes twice in a translation; 0 is off", .min = 0, .max = 1000) \
  OPTION(OutputGrammar, grammar, OutputGrammar::none, "With tree, the search finds only well-formed trees over the source's words, whatever no_repeat_ngram and min_output_tokens say") \
  OPTION(int, mbr_samples, 0, "In place of beam search, draw this many samples, by default at temperature 0.5, and take the one with the highest chrF against the others (minimum Bayes risk); 0 is off. Giving beam, length_penalty or temperature turns a model's own off", .min = 0, .max = 1000) \
  OPTION(double, temperature, 0, "Sample each subword at this temperature, in place of beam search; 0 is off", .min = 0, .max = 100) \
  OPTION(int, seed, 1, "Seed of that sampling", .min = 0) \
  OPTION(bool, split_sentences, true, "Translate a line sentence by sentence; evaluation and validation never do") \
  OPTION(bool, copy_numbers, true, "Copy a line that has digits but no letters. Training turns this off for a corpus that translates such lines") \
  OPTION(bool, protect, true, "Keep placeholders, URLs, addresses, emoji and tags in plain text as they are, and translate a sentence in capitals as an ordinary one") \
  OPTION(bool, inflect_terms, false, "Let any glossary term take an ending in the translation, and not only one whose source is a plural") \
  OPTION(bool, guess_capitals, false, "Let an imported model begin a German word with a capital that its vocabulary lacks, and guess which. Importing T5 turns this on") \
  OPTION(int, max_source_tokens, 250, "A longer sentence is split between words and translated in parts", .min = 1) \
  OPTION(bool, shortlist, false, "Choose each sentence's subwords only from the model's vocabulary shortlist; faster with a large vocabulary") \
  OPTION(int, batch_size, 64, "Sentences that a thread searches at once", .min = 1, .adjustable = true)

struct DecodingOptions {
  TOLK_OPTIONS(TOLK_DECODING_OPTIONS)

  // 0 for beam search.
  double sampling_temperature() const {
    return temperature == 0 && mbr_samples > 0 ? 0.5 : temperature;
  }
  // What max_extra_tokens is added to.
  size_t scaled_length(size_t source_length) const {
    return static_cast<size_t>(max_length_ratio * static_cast<double>(source_length));
  }
};

#define TOLK_CONFIG(OPTION, SECTION) \
  SECTION(DataOptions, data) \
  SECTION(TokenizerOptions, tokenizer) \
  SECTION(ModelOptions, model) \
  SECTION(TrainingOptions, training) \
  SECTION(DecodingOptions, decoding)

struct Config {
  TOLK_OPTIONS(TOLK_CONFIG)

  double peak_learning_rate() const;
};

#define TOLK_MODEL_CONFIG(OPTION, SECTION) \
  OPTION(int, format_version, 4, "Version of the folder's layout", .min = 1) \
  OPTION(std::string, src_lang, {}, "Source language code") \
  OPTION(std::string, tgt_lang, {}, "Target language code") \
  OPTION(std::string, language_pairs, {}, "What a multilingual model was trained on, as es>gn es>nah") \
  OPTION(std::string, prompts, {}, "The model.prompt of each target language, as de=TEXT|fr=TEXT") \
  OPTION(std::string, tokenizer_sha256, {}, "Checksum of the tokenizer files that the weights belong to") \
  SECTION(ModelOptions, model) \
  SECTION(DecodingOptions, decoding)

// A model folder's config.yaml.
struct ModelConfig {
  TOLK_OPTIONS(TOLK_MODEL_CONFIG)
};
// clang-format on

}  // namespace tolk
