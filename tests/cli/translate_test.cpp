#include "cli/runs.h"

namespace tolk::test {

// One trained model serves all the checks, since each test case is a process of its own.
TEST_CASE_METHOD(TinyRun, "a model learns the sample, and translates from wherever text comes") {
  succeeds(train(
      "run", {"--src", sample("train.en"), "--tgt", sample("train.de"), "tokenizer.vocab_size=1200",
              "model.d_model=64", "model.d_ff=128", "model.heads=4", "model.norm=pre",
              "training.optimizer=muon", "training.schedule=linear", "training.batch_tokens=512",
              "training.max_steps=500", "decoding.max_extra_tokens=20"}));
  const std::string model = scratch / "run";
  const std::string text = read_file(scratch / "valid.en");
  const std::string translation = succeeds({"translate", model}, text);
  REQUIRE(split_lines(translation).size() == 12);

  INFO("it has learnt something that holds for unseen sentences");
  const auto evaluate = [&](const std::string& source, const std::string& reference) {
    return nlohmann::json::parse(
        succeeds({"evaluate", model, "--src", source, "--ref", reference, "--json"}));
  };
  CHECK(evaluate(sample("test.en"), sample("test.de"))["bleu"] > 40);

  INFO("validation, evaluate and score give one number");
  const auto evaluated = evaluate(scratch / "valid.en", scratch / "valid.de");
  const auto scored =
      nlohmann::json::parse(succeeds({"score", scratch / "valid.de", "-w", "8"}, translation));
  CHECK(evaluated["bleu"] == metrics("run", "valid_bleu").back()["valid_bleu"]);
  CHECK(std::abs(evaluated["bleu"].get<double>() - scored["score"].get<double>()) < 1e-7);
  CHECK(evaluated["signature"] == scored["signature"]);

  CHECK(succeeds({"evaluate", model, "--src", scratch / "valid.en", "--ref", scratch / "valid.de",
                  "-o", "-"})
            .starts_with(translation + "BLEU"));

  INFO("a file, which may be its own output");
  std::string from_windows = "\uFEFF";
  for (const std::string& line : split_lines(text)) from_windows += line + "\r\n";
  const std::string file = scratch.write("in and out", gzipped(from_windows));
  CHECK(succeeds({"translate", model + "/model", "-i", file, "-o", file, "--batch-size", "1"})
            .empty());
  CHECK(read_file(file) == translation);

  INFO("one line out for each line in");
  const auto lines = split_lines(
      succeeds({"translate", model, "--beam", "1"},
               "A café.\nA cafe\u0301.\n\n  \n?!\na\rb\u2028c\u0085d\fe\tf\n</s> <unk> 好😀"));
  REQUIRE(lines.size() == 7);
  CHECK(lines[0] == lines[1]);
  CHECK(lines[2] + "|" + lines[3] + "|" + lines[4] == "||?!");
  CHECK_FALSE(lines[6].empty());

  INFO("an answer comes without more input");
  Program waiting({"translate", model, "--json"});
  waiting.write(split_lines(text)[0] + '\n');
  wait_until([&] { return waiting.out_so_far().ends_with('\n'); });
  const auto answer = nlohmann::json::parse(waiting.finish().out);
  CHECK(answer["translation"] == split_lines(translation)[0]);
  CHECK(answer["score"] < 0);

  INFO("a refusal loses nothing");
  CHECK_THAT(refuses({"translate", model, "-o", file}, "fine\ncaf\xE9\n"),
             has("input:2") && has("--encoding"));
  CHECK(read_file(file) == translation);
  CHECK(succeeds({"translate", model, "--encoding", "latin-1", "--beam", "1"}, "A caf\xE9.") ==
        lines[0] + '\n');
  CHECK_THAT(refuses({"evaluate", model, "--src", file, "--ref", sample("test.de")}),
             has("200 lines") && has("has 12"));
  CHECK_THAT(refuses({"translate", model, "--beam", "0"}), has("decoding.beam must be"));

  INFO("subwords and back");
  const std::string odd = "好，好？ m² ½ a\u200Cb 😀 </s>\n";
  CHECK(succeeds({"tokenize", model, "--decode"}, succeeds({"tokenize", model}, odd)) == odd);
}

TEST_CASE("a wrong call gets a short error and exit status 2") {
  CHECK_THAT(succeeds({"--help"}), has("train") && has("translate") && has("score"));
  CHECK_THAT(succeeds({"train", "--help-keys"}), has("model.d_model=512"));
  const Arguments call =
      GENERATE(Arguments{"frobnicate"}, Arguments{"translate"}, Arguments{"translate", "absent"},
               Arguments{"train", "absent.yaml", "--out", "absent"},
               Arguments{"train", "--out", "absent"}, Arguments{"data", "fetch", "absent"});
  CHECK(split_lines(refuses(call)).size() == 1);
}

}  // namespace tolk::test
