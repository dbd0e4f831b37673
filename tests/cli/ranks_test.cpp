#include <csignal>

#include "cli/runs.h"

namespace tolk::test {
namespace {

Arguments mpirun(int ranks) {
  if (std::string_view(TOLK_MPIRUN).empty()) skip_for_lack_of("MPI");
  return {TOLK_MPIRUN, "-n", std::to_string(ranks)};
}

struct RankedRun : TinyRun {
  Outcome on_ranks(int ranks, const std::string& out, const Arguments& more) const {
    return Program(train(out, more), mpirun(ranks)).finish();
  }

  void check_same_steps(const std::string& run, const std::string& other) const {
    const auto lines = metrics(run, "loss");
    const auto expected = metrics(other, "loss");
    REQUIRE(lines.size() == expected.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      CHECK(lines[i]["target_tokens"] == expected[i]["target_tokens"]);
      for (const char* key : {"loss", "gradient_norm"}) {
        CHECK(std::abs((lines[i][key].get<double>() / expected[i][key].get<double>()) - 1) < 1e-4);
      }
    }
  }
};

}  // namespace

TEST_CASE_METHOD(RankedRun, "ranks take the steps of one process, and resume as more or fewer") {
  // With 3 batches in an epoch, the last a remainder; and with batches of one pair for all ranks.
  const Arguments recipe{"model.dropout=0", "training.log_steps=1", "training.learning_rate=0.002",
                         "training.precision=fp32",
                         GENERATE("training.batch_tokens=2000", "training.batch_tokens=1")};
  succeeds(train("alone", recipe));
  CHECK_THAT(on_ranks(2, "ranks", recipe + Arguments{"training.max_steps=7"}).err,
             has("2 ranks") && has("Finished at step 7"));
  CHECK(on_ranks(3, "ranks", recipe + Arguments{"training.max_steps=14"}).status == 0);
  succeeds(train("ranks", recipe));
  check_same_steps("ranks", "alone");
  CHECK_THAT(on_ranks(2, "ranks", recipe).err, has("already finished"));
}

TEST_CASE_METHOD(RankedRun,
                 "ranks with thread groups divide dropout and Muon as one process has them") {
  // Wide enough for several buckets on each rank.
  const Arguments recipe{"model.d_ff=6000",        "training.optimizer=muon",
                         "training.log_steps=1",   "training.learning_rate=0.002",
                         "training.clip_norm=0.5", "training.max_steps=6",
                         "training.precision=fp32"};
  succeeds(train("alone", recipe));
  const Arguments in_groups = Arguments{"train",
                                        config,
                                        "--out",
                                        scratch / "ranks",
                                        "--threads",
                                        "2",
                                        "training.thread_groups=2",
                                        "training.micro_batch_tokens=64"} +
                              recipe;
  CHECK(Program(in_groups + Arguments{"training.max_steps=3"}, mpirun(2)).finish().status == 0);
  succeeds(in_groups);
  check_same_steps("ranks", "alone");
}

TEST_CASE_METHOD(RankedRun, "when a rank dies the job fails, and it then resumes exactly") {
  const Arguments recipe{"training.max_steps=200", "training.checkpoint_steps=20",
                         "training.valid_steps=200"};
  // Each rank notes its process id.
  const std::string note_id = R"(echo $$ >"$0/rank-$PMI_RANK"; exec "$@")";
  Program job(train("run", recipe), mpirun(2) + Arguments{"sh", "-c", note_id, scratch.path()});
  wait_until([&] { return fs::exists(scratch / "run/model/config.yaml"); });
  const int signal = GENERATE(SIGKILL, SIGTERM);
  kill(std::stoi(read_file(scratch / "rank-1")), signal);
  const Outcome outcome = job.finish();
  CHECK(outcome.status != 0);
  if (signal == SIGTERM) CHECK_THAT(outcome.err, has("the run is saved"));

  CHECK_THAT(on_ranks(2, "run", recipe).err, has("Resuming") && has("Finished"));
  REQUIRE(on_ranks(2, "undisturbed", recipe).status == 0);
  CHECK((weights("run") == weights("undisturbed")));
}

TEST_CASE_METHOD(RankedRun, "ranks refuse bad input once, and do not hang") {
  const Outcome outcome = on_ranks(2, "run", {"--tgt", sample("train.de")});
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(split_lines(outcome.err).size() == 1);
  CHECK_THAT(on_ranks(2, "run", {"--src", "-"}).err, has("one pipe"));
}

}  // namespace tolk::test
