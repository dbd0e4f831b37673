#include "cli/runs.h"

namespace tolk::test {

TEST_CASE_METHOD(TinyRun, "a corpus in one file, or in two halves, trains the same model") {
  const auto sources = split_lines(read_file(scratch / "train.en"));
  const auto targets = split_lines(read_file(scratch / "train.de"));
  std::string table = "id\tde\ten\n";
  std::string records;
  for (size_t i = 0; i < 100; ++i) {
    table += fmt::format("{}\t{}\t{}\n", i, targets[i], sources[i]);
    records += nlohmann::json{{"en", sources[100 + i]}, {"de", targets[100 + i]}}.dump() + '\n';
  }
  const Arguments first{"--langs", "en,de", "--corpus", scratch.write("a.tsv.gz", gzipped(table))};
  succeeds(train("plain"));
  succeeds(train("halves", first + Arguments{"--corpus", "-"}), records);
  CHECK((weights("halves") == weights("plain")));
  CHECK_THAT(refuses(train("halves", first)), has("other corpora"));

  const Arguments cached{"data.cache=" + (scratch / "cache").string()};
  CHECK_THAT(tolk(train("first", cached)).err, has("Learning"));
  CHECK_THAT(tolk(train("second", cached)).err, !has("Learning") && has("Finished"));
  CHECK((weights("second") == weights("plain")));

  INFO("a corpus that has changed is encoded again");
  scratch.write("train.de", "Neu " + read_file(scratch / "train.de"));
  CHECK_THAT(refuses(train("second", cached)),
             has("rebuilding") && has("the target text differs") && !has("source text"));
}

TEST_CASE_METHOD(TinyRun, "each language can have its own vocabulary") {
  succeeds(train("run", {"tokenizer.joint=false", "tokenizer.vocab_size=5000"}));
  const std::string model = scratch / "run";
  const auto info = nlohmann::json::parse(succeeds({"info", model, "--json"}));
  CHECK(info["source_vocab_size"] != info["vocab_size"]);
  const std::string german = first_lines(scratch / "train.de", 1);
  CHECK(succeeds({"tokenize", model, "--target"}, german).size() <
        succeeds({"tokenize", model}, german).size());
  CHECK(split_lines(succeeds({"translate", model}, "A dog.\n")).size() == 1);
  CHECK_THAT(refuses(train("tied", {"tokenizer.joint=false", "model.tied_embeddings=all"})),
             has("two vocabularies"));
}

TEST_CASE_METHOD(TinyRun,
                 "data check, training and evaluation report what is wrong with a corpus") {
  const auto add = [&](const std::string& name, const std::string& lines) {
    scratch.write(name, read_file(scratch / name) + lines);
  };
  add("train.en", "same\nlost\n" + first_lines(scratch / "valid.en", 2));
  add("train.de", "same\n\nein Hund\nein Haus\n");
  const Arguments check{"data", "check", config, "data.drop_untranslated=true",
                        "data.max_ratio=99"};
  CHECK_THAT(succeeds(check), has("Kept 202 of 204") && has("train.en:202: lost |") &&
                                  has("Dropped 1 untranslated") && has("median") &&
                                  has("2 of the 12 validation"));
  const auto report =
      nlohmann::json::parse(succeeds(check + Arguments{"--json", "--test", scratch / "valid.en"}));
  CHECK(report["test"]["in_training_data"] == 2);
  int in_buckets = 0;
  for (const auto& bucket : report["lengths"]) in_buckets += bucket["target"].get<int>();
  CHECK(in_buckets == 202);

  CHECK_THAT(tolk(train("run")).err, has("warning: 2 of the 12 validation"));
  CHECK_THAT(tolk({"evaluate", scratch / "run/model", "--src", scratch / "valid.en", "--ref",
                   scratch / "valid.de"})
                 .err,
             has("warning: 2 of the 12 test"));
}

TEST_CASE_METHOD(TinyRun, "fine-tuning takes new steps from a model's weights and subwords") {
  succeeds(train("parent", {"training.max_steps=100"}));
  const Arguments tune{"--init", scratch / "parent",  "--src", scratch / "valid.en",
                       "--tgt",  scratch / "valid.de"};
  const Arguments fifty{"training.max_steps=50", "tokenizer.vocab_size=400", "model.dropout=0"};
  succeeds(train("tuned", tune + fifty));
  CHECK(metrics("tuned", "loss").size() == 10);
  CHECK(metrics("tuned", "loss").back()["step"] == 50);
  CHECK(metrics("tuned", "valid_loss").back()["valid_loss"] <
        metrics("parent", "valid_loss").back()["valid_loss"]);
  CHECK((read_file(scratch / "tuned/model/tokenizer.model") ==
         read_file(scratch / "parent/model/tokenizer.model")));

  succeeds(train("frozen", tune + Arguments{"training.learning_rate=1e-30"}));
  CHECK((weights("frozen") == weights("parent")));
  CHECK_THAT(tolk(Arguments{"train", "--out", scratch / "chosen"} + tune).err,
             has("d_model=32") && has("optimizer=adam") && has("Finished"));
  CHECK_THAT(refuses(train("wider", tune + Arguments{"model.d_model=64"})), has("cannot change"));

  INFO("a run that has begun no longer needs its parent");
  fs::remove_all(scratch / "parent");
  CHECK_THAT(tolk(train("tuned", tune + fifty + Arguments{"training.max_steps=55"})).err,
             has("Finished at step 55"));
}

}  // namespace tolk::test
