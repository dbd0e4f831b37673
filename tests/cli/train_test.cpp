#include <csignal>

#include "cli/runs.h"

namespace tolk::test {

TEST_CASE_METHOD(TinyRun, "a run leaves its files, and the same command gives the same weights") {
  const Arguments command{"train", config, "--threads", GENERATE("1", "3"), "--out"};
  CHECK(succeeds(command + Arguments{scratch / "a"}).empty());
  succeeds(command + Arguments{scratch / "b"});
  succeeds(command + Arguments{scratch / "c", "training.seed=2"});
  CHECK((weights("a") == weights("b")));
  CHECK((weights("a") != weights("c")));

  const auto lines = metrics("a", "loss");
  REQUIRE(lines.size() == 4);
  CHECK(lines[3]["loss"] < lines[0]["loss"]);
  CHECK(lines[3]["target_tokens"] > 18 * 200);
  CHECK(lines[3]["target_tokens"] <= 20 * 256);
  CHECK_THAT(read_file(scratch / "a/train.log"), has("200 training pairs") && has("Finished"));
  const auto info = nlohmann::json::parse(succeeds({"info", scratch / "a", "--json"}));
  CHECK(info["tgt_lang"] == "de");
  CHECK(info["model"]["d_model"] == 32);
  CHECK(info["parameters"] > 500 * 32);
}

TEST_CASE_METHOD(TinyRun, "stopping in mid-epoch and going on changes nothing") {
  const Arguments recipe =
      Arguments{"training.checkpoint_steps=4", "training.average_checkpoints=3"} +
      GENERATE(Arguments{},
               Arguments{"training.optimizer=muon", "training.moving_average=0.9",
                         "training.r_drop=1", "tokenizer.sampling=0.1",
                         "training.softmax_share=0.3", "training.copy_augmentation=0.5"});
  succeeds(train("unbroken", recipe));
  succeeds(train("resumed", recipe + Arguments{"training.max_steps=10"}));
  const std::string halfway = weights("resumed");
  succeeds(train("resumed", recipe));
  CHECK((read_file(scratch / "resumed/model-step-10/model.safetensors") == halfway));
  CHECK((weights("resumed") == weights("unbroken")));
  CHECK(metrics("resumed", "loss") == metrics("unbroken", "loss"));
  CHECK(metrics("resumed", "valid_bleu").back() == metrics("unbroken", "valid_bleu").back());
}

TEST_CASE_METHOD(TinyRun, "patience stops a run, and carries over a resume") {
  // At this rate no weight changes, so the first score stays the best.
  const Arguments frozen{"training.learning_rate=1e-30", "training.valid_steps=3",
                         "training.patience=4"};
  succeeds(train("run", frozen + Arguments{"training.max_steps=9"}));
  CHECK_THAT(tolk(train("run", frozen)).err,
             has("Stopping early") && has("Finished at step 15") && has("holds step 3"));
}

TEST_CASE_METHOD(TinyRun, "a signal saves the run, and a second trainer is refused meanwhile") {
  Program first(train("run", {"training.max_steps=1000000"}));
  wait_until([&] {
    return fs::exists(scratch / "run/metrics.jsonl") &&
           fs::file_size(scratch / "run/metrics.jsonl") > 0;
  });
  CHECK_THAT(refuses(train("run")), has("another trainer"));
  first.signal(GENERATE(SIGINT, SIGTERM));
  const Outcome stopped = first.finish();
  CHECK(stopped.status == 1);
  CHECK_THAT(stopped.err, has("the same command resumes"));
  CHECK(split_lines(succeeds({"translate", scratch / "run"}, "A dog.\n")).size() == 1);
  const int more = metrics("run", "loss").back()["step"].get<int>() + 10;
  CHECK_THAT(tolk(train("run", {"training.max_steps=" + std::to_string(more)})).err,
             has("Resuming") && has("Finished") && !has("after step 0"));
}

TEST_CASE_METHOD(TinyRun, "a run that diverges stops with the cause") {
  const Outcome outcome = tolk(train("run", {"training.learning_rate=1e30"}));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, has("skipping this update") && has("lower training.learning_rate"));
}

TEST_CASE_METHOD(TinyRun, "a finished run is left alone, and a different one is refused") {
  succeeds(train("run"));
  const std::string before = weights("run");
  const Outcome again = tolk(train("run"));
  CHECK(again.status == 0);
  CHECK_THAT(again.err, has("already finished"));
  CHECK_THAT(refuses(train("run", {"model.d_model=64"})),
             has("model.d_model is 32 there and 64 here"));
  scratch.write("train.de", "Neu " + read_file(scratch / "train.de"));
  CHECK_THAT(refuses(train("run", {"training.max_steps=30"})), has("data changed"));
  CHECK_THAT(refuses(train("run")), has("data changed"));
  CHECK((weights("run") == before));
  CHECK_THAT(refuses(train(".")), has("not a tolk run"));
}

TEST_CASE_METHOD(TinyRun, "bad input is refused before anything is written") {
  const auto [arguments, cause] = GENERATE(table<Arguments, std::string>({
      {{"--tgt", sample("train.de")}, "has 4000 lines"},
      {{"data.max_tokens=1"}, "200 too long"},
      {{"tokenizer.vocab_size=100"}, "at least"},
      {{"model.heads=7"}, "does not divide"},
      {{"model.d_model=1000000"}, "GB of memory"},
      {{"training.sed=1"}, "training.seed"},
      {{"--time", "soon"}, "not a duration"},
      {{"--device", "cuda:99"}, "no such GPU"},
      {{"--frobnicate"}, "--frobnicate"},
  }));

  CHECK_THAT(refuses(train("run", arguments)), has(cause));
  CHECK_FALSE(fs::exists(scratch / "run"));
}

TEST_CASE_METHOD(TinyRun, "a corpus from a pipe, in gzip or in Latin-1 trains the same model") {
  succeeds(train("clean"));
  succeeds(train("piped", {"--src", "-"}), gzipped(read_file(scratch / "train.en")));
  CHECK((weights("piped") == weights("clean")));

  std::string latin1 = read_file(scratch / "train.de");
  for (size_t at = 0; (at = latin1.find('\xC3', at)) != std::string::npos; ++at) {
    latin1.replace(at, 2, 1, static_cast<char>(latin1[at + 1] + 0x40));
  }
  const Arguments command = train("latin", {"--tgt", scratch.write("latin.de", latin1)});
  CHECK_THAT(refuses(command), has("latin.de:") && has("--encoding"));
  succeeds(command + Arguments{"--encoding", "latin-1"});
  CHECK((weights("latin") == weights("clean")));
}

TEST_CASE_METHOD(TinyRun,
                 "without a configuration, tolk chooses, holds out, and resumes its choice") {
  const Arguments command{
      "train", "--src",         scratch / "train.en", "--tgt", scratch / "train.de",
      "--out", scratch / "run", "--threads",          "1"};
  CHECK_THAT(tolk(command + Arguments{"training.max_steps=5"}).err,
             has("Chose tokenizer.vocab_size=") && has("20 held out") && has("BLEU"));
  CHECK_THAT(tolk(command + Arguments{"training.max_steps=8"}).err,
             has("Resuming") && has("Finished at step 8"));
  CHECK_THAT(tolk(command).err, has("already finished"));
  CHECK_THAT(refuses(command + Arguments{"model.encoder_layers=6"}), has("is 2 there and 6 here"));
}

TEST_CASE_METHOD(TinyRun, "copying is taught unless the corpus changes its numbers") {
  const bool copies = GENERATE(true, false);
  std::string source;
  std::string target;
  for (int count = 10; count < 99; ++count) {
    source += fmt::format("I see {} dogs.\n", count);
    target += fmt::format("Ich sehe {} Hunde.\n", copies ? std::to_string(count) : "viele");
  }
  const std::string log =
      tolk({"train", "--src", scratch.write("dogs.en", source), "--tgt",
            scratch.write("dogs.de", target), "--out", scratch / "run", "training.max_steps=1"})
          .err;
  CHECK_THAT(log, has("Finished at step 1"));
  CHECK((log.find("copy_augmentation=") != std::string::npos) == copies);
}

TEST_CASE_METHOD(TinyRun,
                 "a weak model gets minimum Bayes risk decoding where that scores better") {
  const auto train_for = [&](const std::string& run, const Arguments& more) {
    const auto result = tolk(
        Arguments{"train", "--src", sample("train.en"), "--tgt", sample("train.de"), "--out",
                  scratch / run, "--threads", "1", "model.d_model=32", "training.batch_tokens=256",
                  "data.valid.src=" + sample("valid.en"), "data.valid.tgt=" + sample("valid.de")} +
        more);
    CHECK(result.status == 0);
    return result.err;
  };
  const auto evaluate = [&](const std::string& run, const Arguments& more = {}) {
    return nlohmann::json::parse(
               succeeds(Arguments{"evaluate", scratch / run, "--json", "--src", sample("valid.en"),
                                  "--ref", sample("valid.de")} +
                        more))["chrf"]
        .get<double>();
  };
  CHECK_THAT(train_for("weak", {"training.max_steps=30"}), has("--beam 4 turns it off"));
  const double with_beam = metrics("weak", "valid_chrf").back()["valid_chrf"];
  CHECK(evaluate("weak") > with_beam + 1);
  CHECK(evaluate("weak", {"--beam", "4"}) == with_beam);

  CHECK_THAT(train_for("hurried", {"training.max_steps=30", "--time", "0.1s"}),
             !has("turns it off"));
  CHECK_THAT(train_for("hurried", {"training.max_steps=30", "--time", "1h"}),
             has("With decoding.mbr_samples=16"));

  CHECK_THAT(train_for("given", {"training.max_steps=30", "decoding.beam=4"}), !has("mbr"));
  CHECK(evaluate("given") == with_beam);
  // What was chosen for weak weights does not outlast them.
  const std::string weak = scratch / "weak";
  CHECK_THAT(
      train_for("tuned", {"--init", weak, "training.max_steps=300", "training.learning_rate=0.01"}),
      !has("mbr"));
  CHECK(evaluate("tuned") == evaluate("tuned", {"--beam", "4"}));
  CHECK_THAT(train_for("weak", {"training.max_steps=31", "decoding.beam=4"}), !has("mbr"));
  CHECK_THAT(train_for("weak", {"training.max_steps=150", "training.try_mbr=true"}), !has("mbr"));
  CHECK(evaluate("weak") == evaluate("weak", {"--beam", "4"}));
}

TEST_CASE_METHOD(TinyRun, "a time budget becomes a step count that is stored with the run") {
  const Arguments command = train("run", {"--time", "4s", "training.max_steps=100000000"});
  succeeds(command);
  const int steps = metrics("run", "loss").back()["step"];
  CHECK_THAT(read_file(scratch / "run/config.yaml"),
             has("max_steps: " + std::to_string(steps) + "\n"));
  CHECK_THAT(tolk(command).err, has("already finished"));
}

TEST_CASE_METHOD(TinyRun, "a hurried run that goes on warns of its small validation sample") {
  scratch.write("valid.en", first_lines(sample("valid.en"), 60));
  scratch.write("valid.de", first_lines(sample("valid.de"), 60));
  CHECK_THAT(tolk(train("run", {"--time", "0.1s"})).err, has("Validating on 16 of 60"));
  CHECK_THAT(tolk(train("run", {"--time", "1h"})).err, has("few to choose a model by"));
  CHECK_THAT(tolk(train("new", {"--init", scratch / "run", "--time", "1h"})).err,
             has("Finished") && !has("Validating on"));
}

TEST_CASE_METHOD(TinyRun, "a new model has a length cap and a shortlist from its corpus") {
  scratch.write("free.yaml", read_file(config).substr(0, read_file(config).find("decoding:")));
  config = scratch / "free.yaml";
  for (const std::string file : {"train.en", "train.de"})
    scratch.write(file, first_lines(sample(file), 1100));
  const auto decoding_of = [&](const std::string& run) {
    return nlohmann::json::parse(succeeds({"info", scratch / run, "--json"}))["decoding"];
  };
  succeeds(train("learned", {"training.max_steps=1"}));
  const nlohmann::json learned = decoding_of("learned");
  CHECK(learned["max_extra_tokens"] < 30);
  CHECK(learned["max_length_ratio"] > 1);
  succeeds(train("learned", {"training.max_steps=2"}));
  CHECK(decoding_of("learned") == learned);
  CHECK_THAT(tolk(train("learned", {"training.max_steps=3", "decoding.max_extra_tokens=50"})).err,
             has("holds a different run"));
  succeeds(train("set", {"training.max_steps=1", "decoding.max_extra_tokens=50"}));
  CHECK(decoding_of("set")["max_length_ratio"] == 1);

  INFO("max_extra_tokens alone still counts from the source's length");
  const auto steps = [&](const std::string& run, const Arguments& more) {
    const Arguments forced{"translate", scratch / run, "--stats", "decoding.min_output_tokens=999"};
    return nlohmann::json::parse(
        tolk(forced + more, "A dog runs through the park.\n").err)["decoder_steps"];
  };
  CHECK(steps("learned", {"decoding.max_extra_tokens=50"}) == steps("set", {}));
  CHECK(steps("learned", {"--shortlist"}) < steps("set", {}));

  succeeds({"export", scratch / "learned", "--format", "int8", "--out", scratch / "int8"});
  succeeds({"translate", scratch / "int8", "--shortlist"}, "A dog.\n");
  succeeds(train(
      "tuned", {"--init", scratch / "learned", "training.max_steps=1", "decoding.shortlist=true"}));
  succeeds({"translate", scratch / "tuned"}, "A dog.\n");
  CHECK_THAT(refuses({"translate", scratch / "tuned", "--shortlist"}), has("has no shortlist"));
}

}  // namespace tolk::test
