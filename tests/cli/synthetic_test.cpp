#include "cli/runs.h"

namespace tolk::test {
namespace {

struct Synthetic : TinyRun {
  Synthetic() {
    succeeds(train("reverse", {"--src", scratch / "train.de", "--tgt", scratch / "train.en",
                               "data.valid.src=", "data.valid.tgt=", "training.max_steps=400",
                               "decoding.max_extra_tokens=30"}));
  }

  // The reverse model back-translates English, or as a teacher translates German.
  Arguments with(const std::string& side, const std::string& file) const {
    return {fmt::format("data.corpora.more.{}={}", side, file),
            "data.corpora.more.translate_with=" + (scratch / "reverse").string(),
            "data.cache=" + (scratch / "cache").string()};
  }
  fs::path translation() const {
    const fs::directory_iterator first(scratch / "cache/translated");
    return first->path();
  }
};

}  // namespace

TEST_CASE_METHOD(Synthetic, "a sweep with a synthetic corpus needs a validation set") {
  const Arguments sweep = Arguments{"experiment", scratch.write("sweep.yaml", "base: tiny.yaml"),
                                    "--out", scratch / "sweep", "data.hold_out=5"} +
                          with("tgt", scratch / "train.de");
  CHECK_THAT(refuses(sweep + Arguments{"data.valid.src=", "data.valid.tgt="}),
             has("a validation set: data.valid"));
  succeeds(sweep);
}

TEST_CASE_METHOD(Synthetic, "back-translation is sampled once, and goes on where it stopped") {
  const Arguments back = with("tgt", sample("train.de"));
  CHECK_THAT(tolk(train("first", back)).err, has("Translating 4000 lines"));
  const fs::path file = translation();
  const std::string sampled = read_file(file);
  CHECK(split_lines(sampled).size() == 4000);
  CHECK_THAT(tolk(train("second", back)).err, !has("Translating") && has("Finished"));
  CHECK((weights("second") == weights("first")));

  write_file(file.string() + ".unfinished", first_lines(file, 2100) + "half a li");
  fs::remove(file);
  CHECK_THAT(tolk(train("first", back + Arguments{"training.max_steps=30"})).err,
             has("after 2048 that are done") && has("Resuming"));
  CHECK((read_file(file) == sampled));

  INFO("the same pairs without their tag train another model");
  const Arguments plain{"data.corpora.more.src=" + file.string(),
                        "data.corpora.more.tgt=" + sample("train.de")};
  succeeds(train("untagged", plain));
  succeeds(train("tagged", plain + Arguments{"data.corpora.more.back_translated=true"}));
  CHECK((weights("untagged") != weights("second")));
  CHECK((weights("tagged") == weights("second")));
}

TEST_CASE_METHOD(Synthetic, "distillation takes the teacher's own translations") {
  succeeds(
      Arguments{"train", "--out", scratch / "student", "--threads", "1", "training.max_steps=2"} +
      with("src", sample("test.de")));
  const auto taught = split_lines(read_file(translation()));
  const auto wanted =
      split_lines(succeeds({"translate", scratch / "reverse"}, read_file(sample("test.de"))));
  REQUIRE(taught.size() == wanted.size());
  CHECK(std::ranges::count(taught, "") < 50);
  for (size_t i = 0; i < taught.size(); ++i) CHECK((taught[i].empty() || taught[i] == wanted[i]));
  CHECK_THAT(succeeds({"info", scratch / "student"}), has("German (de) to English (en)"));
}

TEST_CASE_METHOD(Synthetic,
                 "translate_with refuses a model that goes the wrong way, or two sides") {
  CHECK_THAT(refuses(train("run", with("src", sample("test.en")))),
             has("does not translate en to de"));
  CHECK_THAT(refuses(train("run", with("src", sample("test.en")) + with("tgt", sample("test.de")))),
             has("only the other"));
  CHECK_FALSE(fs::exists(scratch / "run"));
}

}  // namespace tolk::test
