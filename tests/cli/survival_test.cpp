#include <csignal>
#include <thread>

#include "base/random.h"
#include "cli/runs.h"

namespace tolk::test {

TEST_CASE_METHOD(TinyRun, "killed at 30 random moments, a run ends as if undisturbed") {
  // Much of this run's time goes into saving, where a kill could do harm.
  const Arguments recipe{"training.max_steps=400",      "training.checkpoint_steps=2",
                         "training.valid_steps=10",     "training.average_checkpoints=3",
                         "training.moving_average=0.9", "tokenizer.sampling=0.1"};
  Random random(1);
  int run_number = 0;
  std::vector<std::string> runs{"killed 0"};
  for (int kills = 0; kills < 30;) {
    Program program(train(runs.back(), recipe));
    // Loading LibTorch would take most of the moments, so they count from the first message.
    wait_until([&] { return !program.err_so_far().empty(); });
    std::this_thread::sleep_for(
        std::chrono::microseconds(random.below(kills < 5 ? 40'000 : 200'000)));
    program.signal(SIGKILL);
    const Outcome outcome = program.finish();
    INFO(outcome.err);
    REQUIRE((outcome.status == -SIGKILL || outcome.status == 0));
    kills += outcome.status == 0 ? 0 : 1;
    if (fs::exists(scratch / runs.back() / "model/config.yaml"))
      succeeds({"info", scratch / runs.back()});
    // A fast machine finishes before it has been killed often enough.
    if (outcome.err.find("inished") != std::string::npos)
      runs.push_back(fmt::format("killed {}", ++run_number));
  }
  succeeds(train("undisturbed", recipe));
  for (const std::string& run : runs) {
    succeeds(train(run, recipe));
    CHECK((weights(run) == weights("undisturbed")));
    CHECK(metrics(run, "step") == metrics("undisturbed", "step"));
    for (const auto& file : fs::recursive_directory_iterator(scratch / run)) {
      CHECK(file.path().extension() != ".tolk-partial");
    }
  }
}

TEST_CASE_METHOD(TinyRun, "without validation too, a run that diverges keeps its last good model") {
  const Arguments recipe{"data.valid.src=", "data.valid.tgt=", "training.checkpoint_steps=1"};
  succeeds(train("run", recipe));
  const std::string good = weights("run");
  // From here on, each update ruins the weights.
  std::string stored = read_file(scratch / "run/config.yaml");
  const std::string rate = "learning_rate: 0.01";
  scratch.write("run/config.yaml",
                stored.replace(stored.find(rate), rate.size(), "learning_rate: 1e30"));
  const Outcome outcome = tolk(
      train("run", recipe + Arguments{GENERATE("training.max_steps=21", "training.max_steps=30")}));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, has("not finite"));
  CHECK((weights("run") == good));
  CHECK(fs::exists(scratch / "run/checkpoints/step-00000020.safetensors"));
}

TEST_CASE("a model that an earlier format holds in int8 opens whole") {
  const Scratch scratch;
  const fs::path stored = source_file("tests/stored/format-3");
  succeeds({"export", stored / "run", "--format", "int8", "--bits", "7", "--out", scratch / "now"});
  // Two threads would share the sentences by chance, and the batch rounds a score's last digits.
  const Arguments flags{"-i", stored / "valid.en", "--json", "--threads=1"};
  CHECK(succeeds(Arguments{"translate", stored / "int8"} + flags) ==
        succeeds(Arguments{"translate", scratch / "now"} + flags));
}

TEST_CASE("a run of each format translates as it did, and trains on as it would have") {
  const Scratch scratch;
  const std::string format = GENERATE("format-1", "format-2", "format-3", "format-4");
  CAPTURE(format);
  fs::copy(source_file("tests/stored") / format, scratch.path(), fs::copy_options::recursive);
  CHECK(succeeds({"translate", scratch / "run", "-i", scratch / "valid.en"}) ==
        read_file(scratch / "translations.de"));
  const Outcome resumed = tolk({"train", scratch / "tiny.yaml", "--out", scratch / "run",
                                "training.max_steps=310", "--threads", "1"});
  REQUIRE_THAT(resumed.err, has("after step 300") && has("Finished at step 310"));
  const auto last_loss = [](const fs::path& file) {
    const auto lines = split_lines(read_file(file));
    return nlohmann::json::parse(lines.at(lines.size() - 2))["loss"].get<double>();
  };
  CHECK(std::abs(last_loss(scratch / "run/metrics.jsonl") -
                 last_loss(scratch / "continued.jsonl")) < 1e-3);
}

}  // namespace tolk::test
