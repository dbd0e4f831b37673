#include "cli/runs.h"

namespace tolk::test {
namespace {

// A language whose every e is a letter that the parent has never seen.
struct NewLanguage : TinyRun {
  NewLanguage() {
    succeeds(train("parent", {"training.max_steps=200"}));
    for (const std::string set : {"train", "valid"}) {
      std::string text;
      for (const char sign : read_file(scratch / (set + ".de")))
        text += sign == 'e' ? "ě" : std::string(1, sign);
      scratch.write(set + ".cs", text);
    }
  }

  Arguments transfer(const std::string& out, const Arguments& more = {}) const {
    return train(out, Arguments{"--tgt", scratch / "train.cs",
                                "data.valid.tgt=" + (scratch / "valid.cs").string()} +
                          more);
  }
  std::string pieces(const std::string& run) const {
    return succeeds({"tokenize", scratch / run}, "děr Hund\n");
  }
};

}  // namespace

TEST_CASE_METHOD(NewLanguage, "a new language gets new subwords, and what the parent knew") {
  const Arguments init{"--init", scratch / "parent"};
  CHECK_THAT(tolk(transfer("child", init)).err, has("Replacing the model's vocabulary"));
  CHECK_THAT(pieces("child"), !has("<0x"));
  succeeds(transfer("scratch"));
  CHECK(metrics("child", "valid_loss").back()["valid_loss"].get<double>() <
        metrics("scratch", "valid_loss").back()["valid_loss"].get<double>() - 1);

  succeeds(transfer("whole", init + Arguments{"training.max_steps=40"}));
  succeeds(transfer("child", init + Arguments{"training.max_steps=40"}));
  CHECK((weights("child") == weights("whole")));

  succeeds(transfer("kept", init + Arguments{"training.init_vocabulary=keep"}));
  CHECK_THAT(pieces("kept"), has("<0x"));
  CHECK_THAT(tolk(train("same", init)).err, !has("Replacing") && has("Finished"));
}

TEST_CASE_METHOD(TinyRun, "a word of an unrelated language starts near its translation") {
  config = scratch.write("words.yaml", "extends: tiny.yaml\ntokenizer: {vocab_size: 1200}\n");
  succeeds(train("parent", {"training.max_steps=100", "training.initialization=lexical",
                            "model.d_model=64", "model.norm=pre", "model.positions=rotary"}));
  // German in Cyrillic letters, of which spelling tells the parent nothing.
  for (const std::string set : {"train", "valid"}) {
    std::string text;
    for (const char sign : read_file(scratch / (set + ".de"))) {
      const int letter = std::tolower(static_cast<unsigned char>(sign)) - 'a';
      text += letter >= 0 && letter < 26 ? std::string{'\xD0', static_cast<char>(0x90 + letter)}
                                         : std::string(1, sign);
    }
    scratch.write(set + ".ru", text);
  }
  // The same lines give the same subwords, but out of step they show no translations.
  const std::string aligned = read_file(scratch / "train.ru");
  const std::string start = first_lines(scratch / "train.ru", 50);
  scratch.write("slipped.ru", aligned.substr(start.size()) + start);
  const auto starting_loss = [&](const std::string& name) {
    succeeds(
        train(name, {"--init", scratch / "parent", "--tgt", scratch / (name + ".ru"),
                     "training.max_steps=1", "data.valid.tgt=" + (scratch / "valid.ru").string()}));
    return metrics(name, "valid_loss").front()["valid_loss"].get<double>();
  };
  CHECK(starting_loss("train") < starting_loss("slipped") - 0.8);
}

TEST_CASE_METHOD(NewLanguage, "a run can take another model's subwords") {
  CHECK_THAT(tolk(transfer("run", {"--tokenizer", scratch / "parent"})).err, !has("Learning"));
  CHECK(pieces("run") == pieces("parent"));
  succeeds({"translate", scratch / "run", "--ensemble", scratch / "parent"}, "A dog.\n");
}

TEST_CASE_METHOD(TinyRun, "two seeds on one corpus can be ensembled, though pairs are held out") {
  for (const std::string seed : {"1", "2"}) {
    succeeds({"train", "--src", scratch / "train.en", "--tgt", scratch / "train.de", "--out",
              scratch / seed, "--threads", "1", "training.max_steps=2", "training.seed=" + seed});
  }
  CHECK((weights("1") != weights("2")));
  succeeds({"translate", scratch / "1", "--ensemble", scratch / "2"}, "A dog.\n");
  CHECK_THAT(tolk({"average", scratch / "1", scratch / "2", "--out", scratch / "mean"}).err,
             has("--ensemble"));
}

TEST_CASE_METHOD(TinyRun, "the mean of checkpoints is the one that training tries") {
  succeeds(train("run", {"training.checkpoint_steps=10", "training.average_checkpoints=2",
                         "data.valid.src=", "data.valid.tgt="}));
  const Arguments average{"average", scratch / "run/checkpoints/step-00000020.safetensors",
                          scratch / "run/checkpoints/step-00000010.safetensors", "--out"};
  CHECK_THAT(tolk(average + Arguments{scratch / "mean"}).err, !has("warning"));
  CHECK((read_file(scratch / "mean/model.safetensors") == weights("run")));
  CHECK_THAT(refuses(average + Arguments{scratch / "mean"}), has("mean"));

  succeeds({"average", scratch / "run", scratch / "mean", "--out", scratch / "again"});
  CHECK((read_file(scratch / "again/model.safetensors") == weights("run")));

  succeeds(train("wider", {"model.d_ff=64"}));
  CHECK_THAT(refuses({"average", scratch / "run", scratch / "wider", "--out", scratch / "no"}),
             has("model.d_ff=64"));
  CHECK_THAT(refuses({"average", scratch / "train.en", "--out", scratch / "no"}), has("neither"));
  CHECK_FALSE(fs::exists(scratch / "no"));
}

}  // namespace tolk::test
