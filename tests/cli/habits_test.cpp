// What people do to their files and runs, and the advice that they then get.
#include <csignal>

#include "cli/runs.h"

namespace tolk::test {
namespace {

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void zero_second_half(const fs::path& file) {
  const uintmax_t size = fs::file_size(file);
  fs::resize_file(file, size / 2);
  fs::resize_file(file, size);
}

}  // namespace

TEST_CASE_METHOD(TinyRun, "a run whose checkpoints are damaged or deleted keeps its model") {
  succeeds(train("run"));
  const std::string model = weights("run");
  const auto lines = metrics("run", "step");
  zero_second_half(scratch / "run/checkpoints/step-00000020.safetensors");
  CHECK_THAT(refuses(train("run", {"training.max_steps=30"})),
             has("step-00000020") && has("checksum"));
  fs::remove_all(scratch / "run/checkpoints");
  const Outcome repeated = tolk(train("run"));
  CHECK(repeated.status == 0);
  CHECK_THAT(repeated.err, has("already finished") && has("--init"));
  CHECK_THAT(refuses(train("run", {"training.max_steps=30"})), has("--init"));
  CHECK((weights("run") == model));
  CHECK(metrics("run", "step") == lines);
  succeeds(train("further", {"--init", scratch / "run"}));
  CHECK(metrics("further", "loss").front()["loss"] < metrics("run", "loss").front()["loss"]);
}

TEST_CASE_METHOD(TinyRun, "no command replaces what it reads, or leaves half a file") {
  succeeds(train("run"));
  const std::string run = scratch / "run";
  const std::string source = scratch / "valid.en";
  const std::string reference = scratch / "valid.de";
  const std::string text = read_file(reference);
  fs::create_symlink(reference, scratch / "link");
  for (const Arguments& command : {Arguments{"evaluate", run, "--src", source, "--ref", reference},
                                   Arguments{"rescore", run, "--src", source, "--tgt", reference},
                                   Arguments{"translate", run, "--prefixes", reference}}) {
    CHECK_THAT(refuses(command + Arguments{"-o", scratch / "link"}), has("would replace it"));
  }
  CHECK(read_file(reference) == text);
  for (const char* part : {"/model/model.safetensors", "/model/tokenizer.model", "/metrics.jsonl"})
    CHECK_THAT(refuses({"translate", run, "-i", source, "-o", run + part}),
               has("would replace it"));

  INFO("a trainer leaves another command's partial file alone");
  const auto before = names_in(run);
  Program writing({"translate", run, "-o", run + "/test.out"});
  wait_until([&] { return names_in(run) != before; });
  succeeds(train("run"));
  writing.write("2031\n");
  CHECK(writing.finish().status == 0);
  CHECK(read_file(run + "/test.out") == "2031\n");

  INFO("a signal leaves nothing");
  const auto files = names_in(scratch.path());
  for (const Arguments& command :
       {Arguments{"translate", run, "-o", scratch / "out"},
        Arguments{"prune", run, "--src", sample("train.en"), "--ref", sample("train.de"), "--share",
                  "0.5", "--out", scratch / "out"}}) {
    Program program(command, {"env", "--default-signal=INT"});
    wait_until([&] { return names_in(scratch.path()) != files; });
    program.signal(SIGINT);
    CHECK(program.finish().status == -SIGINT);
    CHECK(names_in(scratch.path()) == files);
  }
}

TEST_CASE_METHOD(TinyRun, "what would fail at the end is found before the work") {
  const auto refusal_under = [&](const Arguments& variables) {
    const Outcome outcome = Program(train("run"), Arguments{"env"} + variables).finish();
    CHECK(outcome.status == 2);
    CHECK_FALSE(fs::exists(scratch / "run"));
    return outcome.err;
  };
  CHECK_THAT(refuses(train("tiny.yaml/run")), has("cannot make this folder") && !has("Learning"));
  const std::string temporary = "TMPDIR=" + (scratch / "absent").string();
  CHECK_THAT(refusal_under({temporary}), has("TMPDIR") && has("make that folder"));
  CHECK_THAT(refusal_under({"SLURM_STEP_NUM_TASKS=2"}),
             has("--mpi=pmi2") && has("SLURM_STEP_NUM_TASKS=1"));
  fs::create_directory(scratch / "absent");
  REQUIRE(Program(train("run"),
                  {"env", temporary, "SLURM_STEP_NUM_TASKS=1", "SLURM_NTASKS=2", "PMIX_RANK=0"})
              .finish()
              .status == 0);

  fs::rename(scratch / "train.de", scratch / "moved.de");
  const Arguments prune{"prune", scratch / "run",      "--src",   scratch / "valid.en",
                        "--ref", scratch / "valid.de", "--share", "0.2",
                        "--out", scratch / "pruned"};
  CHECK_THAT(refuses(prune + Arguments{"--fine-tune", "2"}),
             has("train.de: missing") && has("leave out --fine-tune"));
  succeeds(prune);
}

TEST_CASE_METHOD(TinyRun, "a fine-tuned model has the languages of its own corpus") {
  succeeds(train("run"));
  const auto languages = [&](const std::string& source, const std::string& target) {
    const std::string out = "to " + target;
    succeeds(train(out, {"--init", scratch / "run", "training.max_steps=1", "--src",
                         scratch.write("new." + source, read_file(scratch / "train.en")), "--tgt",
                         scratch.write("new." + target, read_file(scratch / "train.de"))}));
    return split_lines(succeeds({"info", scratch / out})).front();
  };
  CHECK(languages("es", "bzd") == "languages: Spanish (es) to bzd");
  CHECK(languages("hch", "trg") == "languages: hch to unknown");
  CHECK(languages("src", "tgt") == "languages: English (en) to German (de)");
}

TEST_CASE_METHOD(TinyRun, "a model that was taught numbers translates them") {
  std::string numbers;
  std::string words;
  for (int i = 0; i < 200; ++i) {
    numbers += fmt::format("{}\n", i);
    words += "a number\n";
  }
  scratch.write("train.en", numbers);
  scratch.write("train.de", words);
  succeeds(train("run", {"training.max_steps=60"}));
  CHECK(succeeds({"translate", scratch / "run", "--text", "77"}) == "a number\n");
}

TEST_CASE_METHOD(TinyRun, "a newcomer's slips get advice that works") {
  CHECK_THAT(refuses({"trian"}), has("did you mean 'train'"));
  CHECK_THAT(refuses({"data", "fech", "multi30k"}), has("did you mean 'fetch'"));
  const std::string help = succeeds({"train", "--help"});
  CHECK_THAT(help, has("Examples:") && has("--help-keys"));
  CHECK(split_lines(help).size() < 70);

  succeeds(train("run"));
  const std::string run = scratch / "run";
  const std::string file = scratch.write("page.txt", "A dog runs.\n");
  CHECK_THAT(refuses({"translate", run, "A dog runs."}), has("in quotes after --text"));
  CHECK_THAT(refuses({"translate", run, file}), has("-i '" + file + "'"));
  CHECK(succeeds({"translate", run, "--text", "A dog runs."}) ==
        succeeds({"translate", run, "-i", file}));

  const double bleu = metrics("run", "valid_bleu").back()["valid_bleu"];
  const auto info = split_lines(succeeds({"info", run}));
  CHECK_THAT(info[1], has("size: 0.0") && has("million parameters"));
  CHECK_THAT(info[2], has(fmt::format("score: BLEU {:.2f}", bleu)));

  const Arguments short_cap{
      "translate", run,  "-i", file, "decoding.max_length_ratio=0", "decoding.max_extra_tokens=2",
      "--prefix",  "Der"};
  CHECK_THAT(tolk(short_cap + Arguments{"--length-penalty", "10"}).err,
             has("line 1 reached the length cap") && has("decoding.max_extra_tokens=102"));
}

TEST_CASE_METHOD(TinyRun, "scores say when they would mean nothing") {
  const std::string thai = scratch.write("thai", "แมวของฉันชอบนอนบนเก้าอี้\nวันนี้อากาศดีมาก\n");
  const Outcome scored = tolk({"score", thai, "-i", thai});
  CHECK_THAT(scored.out, has("tok:13a"));
  CHECK_THAT(scored.err, has("try -tok char"));
  CHECK(succeeds({"score", thai, "-i", thai, "-tok", "char", "-b"}) == "100.0\n");

  CHECK_THAT(tolk(train("run", {"data.valid.src=" + thai, "data.valid.tgt=" + thai,
                                "model.max_positions=30"}))
                 .err,
             has("-tok char"));
  const Outcome evaluated =
      tolk({"evaluate", scratch / "run", "--src", thai, "--ref", thai, "--perplexity"});
  CHECK_THAT(evaluated.out, has("tok:char") && !has("perplexity"));
  CHECK_THAT(evaluated.err, has("-tok char") && has("2 of the 2 pairs"));
}

TEST_CASE("a stored run goes on with the corpus as it read it, and in fp32") {
  const Scratch scratch;
  fs::copy(source_file("tests/stored/format-3"), scratch.path(), fs::copy_options::recursive);
  CHECK_THAT(
      tolk({"train", scratch / "tiny.yaml", "--out", scratch / "run", "training.max_steps=301"})
          .err,
      has("in fp32 on cpu") && has("Finished"));
  CHECK_THAT(read_file(scratch / "run/config.yaml"), has("reader_version: 1"));
  CHECK_THAT(
      refuses({"train", scratch / "tiny.yaml", "--out", scratch / "run", "data.reader_version=2"}),
      has("is 1 there and 2 here"));
}

}  // namespace tolk::test
