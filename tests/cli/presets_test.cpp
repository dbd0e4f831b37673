#include "cli/runs.h"

namespace tolk::test {
namespace {

// `mine.yaml` extends a preset, which starts as the tiny configuration.
struct ChangingPreset : TinyRun {
  std::string mine = scratch.write("mine.yaml", "extends: preset.yaml\ntraining: {seed: 3}\n");

  ChangingPreset() { scratch.write("preset.yaml", "extends: tiny.yaml\n"); }

  void change_preset() const {
    fs::create_directory(scratch / "v1");
    scratch.write("v1/preset-v1.yaml", "extends: " + config + "\n");
    scratch.write("preset.yaml",
                  "extends: tiny.yaml\nmodel: {positions: rotary}\n"
                  "training: {learning_rate: 0.02, max_steps: 15}\n");
  }
  Arguments train_mine(const std::string& out, const Arguments& more = {}) const {
    return Arguments{"train", mine, "--out", scratch / out, "--threads", "1"} + more;
  }
  bool is_rotary(const std::string& run) const {
    return read_file(scratch / run / "config.yaml").find("rotary") != std::string::npos;
  }
};

}  // namespace

TEST_CASE_METHOD(ChangingPreset, "a run resumes under the preset that it began with") {
  succeeds(train_mine("unbroken"));
  succeeds(train_mine("old", {"training.max_steps=10"}));
  change_preset();
  CHECK_THAT(tolk(train_mine("old")).err, has("earlier version") && has("Finished at step 20"));
  CHECK((weights("old") == weights("unbroken")));
  CHECK_THAT(tolk(train_mine("old", {"model.heads=4"})).err, has("heads is 2 there and 4 here.\n"));

  succeeds(train_mine("new", {"training.max_steps=10"}));
  CHECK_THAT(tolk(train_mine("new")).err, !has("earlier version") && has("Finished at step 15"));
  CHECK(is_rotary("new"));
}

TEST_CASE_METHOD(ChangingPreset, "settings that only the replaced preset takes still work") {
  change_preset();
  succeeds(train_mine("odd", {"model.d_k=5"}));
  CHECK_FALSE(is_rotary("odd"));
  CHECK_THAT(tolk(train_mine("wrong", {"model.d_k=x"})).err, has("model.d_k must be"));
}

TEST_CASE_METHOD(ChangingPreset, "a copy of a changed preset is the user's own file") {
  change_preset();
  const std::string text = read_file(scratch / "preset.yaml");
  scratch.write("mine.yaml", text);
  succeeds(train_mine("run", {"training.max_steps=10"}));
  CHECK_THAT(tolk(train_mine("run")).err, has("Finished at step 15"));
  CHECK_THAT(refuses(train_mine("odd", {"model.d_k=5"})), has("set an even model.d_k"));
}

TEST_CASE_METHOD(ChangingPreset, "a slip in an edited preset is refused") {
  change_preset();
  scratch.write("preset.yaml", "extends: tiny.yaml\nmodel: {haeds: 4}\n");
  CHECK_THAT(refuses(train_mine("run")), has("model.haeds"));
}

TEST_CASE_METHOD(ChangingPreset, "a sweep's later runs take the preset of its first") {
  const auto sweep = [&](const std::string& out, const std::string& seeds) {
    succeeds({"experiment", scratch.write("sweep.yaml", "base: preset.yaml\nseeds: " + seeds),
              "--out", scratch / out, "--threads", "1"});
  };
  sweep("old", "[1]");
  change_preset();
  sweep("old", "[1, 2]");
  sweep("new", "[1]");
  CHECK_FALSE(is_rotary("old/runs/base/seed-2"));
  CHECK(is_rotary("new/runs/base/seed-1"));
}

TEST_CASE_METHOD(ChangingPreset, "a sweep that has changed goes on as its folder began") {
  const auto sweep = [&](const std::string& out, const Arguments& more = {}) {
    return Arguments{"experiment", scratch / "sweep.yaml", "--out", scratch / out, "--threads=1"} +
           more;
  };
  const std::string former = "base: " + config + "\nvariants: {former: {model.heads: 1}}\n";
  scratch.write("sweep.yaml", former);
  const std::string table = succeeds(sweep("old"));
  fs::create_directory(scratch / "v1");
  scratch.write("v1/sweep-v1.yaml", former);
  scratch.write("sweep.yaml", "base: {extends: tiny.yaml, model.positions: rotary}\n");
  CHECK(succeeds(sweep("old")) == table);
  CHECK_THAT(succeeds(sweep("odd", {"model.d_k=5"})), has("former"));
  for (int pass = 0; pass < 2; ++pass) CHECK_THAT(succeeds(sweep("new")), !has("former"));
  CHECK(is_rotary("new/runs/base/run"));

  scratch.write("sweep.yaml", "base: {extends: tiny.yaml, model.haeds: 4}\n");
  CHECK_THAT(refuses(sweep("slip")), has("model.haeds"));
}

}  // namespace tolk::test
