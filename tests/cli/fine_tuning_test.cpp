#include "cli/runs.h"

namespace tolk::test {
namespace {

// A model to start from. It is then fine-tuned on the validation set itself.
struct Parent : TinyRun {
  Parent() { succeeds(train("parent", {"training.max_steps=100"})); }

  Arguments tune(const std::string& out, const Arguments& more) const {
    return train(out, Arguments{"--init", scratch / "parent", "--src", scratch / "valid.en",
                                "--tgt", scratch / "valid.de"} +
                          more);
  }
  std::string bleu(const std::string& run, const std::string& set) const {
    const auto scores = nlohmann::json::parse(
        succeeds({"evaluate", scratch / run, "--json", "--src", scratch / (set + ".en"), "--ref",
                  scratch / (set + ".de")}));
    return fmt::format("{:.2f}", scores["bleu"].get<double>());
  }
};

}  // namespace

TEST_CASE_METHOD(Parent, "fine-tuning says what it gained and what it forgot") {
  const Arguments general{"data.general.src=" + (scratch / "train.en").string(),
                          "data.general.tgt=" + (scratch / "train.de").string()};
  const std::string log = tolk(tune("tuned", general + Arguments{"training.max_steps=100"})).err;
  CHECK_THAT(log,
             has(fmt::format(
                 "Validation: BLEU {} before and {} after, on 12 sentences: a significant gain",
                 bleu("parent", "valid"), bleu("tuned", "valid"))));
  CHECK_THAT(log, has(fmt::format("General text: BLEU {} before and {} after, on 200",
                                  bleu("parent", "train"), bleu("tuned", "train"))));
  CHECK(metrics("tuned", "valid_bleu").front()["step"] == 0);
  CHECK_THAT(refuses(train("scratch", general)), has("give --init"));
  CHECK_THAT(refuses(train("scratch", {"training.freeze=encoder"})), has("give --init"));
  CHECK_THAT(refuses(train("scratch", {"training.keep_start=0.5"})), has("give --init"));
}

TEST_CASE_METHOD(Parent, "fine-tuning that does harm keeps the starting model") {
  CHECK_THAT(tolk(tune("ruined", {"training.learning_rate=3"})).err,
             has("holds the starting model") && has("Fine-tuning did not help"));
  CHECK((weights("ruined") == weights("parent")));
}

TEST_CASE_METHOD(Parent, "a handful of sentences gives no verdict of significance") {
  CHECK_THAT(tolk(tune("tuned", {"training.valid_sentences=3"})).err,
             has("too few sentences") && !has("significant"));
}

TEST_CASE_METHOD(Parent, "guarded fine-tuning resumes exactly, without its parent") {
  const Arguments recipe{"training.keep_start=0.2", "training.relative_rate=true",
                         "training.learning_rate=0.05", "training.freeze=embeddings"};
  const Arguments longer = recipe + Arguments{"training.max_steps=40"};
  succeeds(tune("whole", longer));
  succeeds(tune("resumed", recipe));
  const std::string start = weights("parent");
  fs::remove_all(scratch / "parent");
  CHECK_THAT(tolk(tune("resumed", longer)).err, has("Validation: BLEU"));
  CHECK((weights("resumed") == weights("whole")));
  CHECK((weights("resumed") != start));
}

}  // namespace tolk::test
