#include "cli/runs.h"

namespace tolk::test {
namespace {

struct TinyParser : TinyRun {
  TinyParser() {
    std::string words;
    std::string trees;
    for (int i = 0; i < 30; ++i) {
      words += "We try to eat .\nDogs bark\n";
      trees += "(S (NP XX )NP (VP XX (S (VP XX XX )VP )S )VP . )S\n(S (NP XX ) (VP XX ) )\n";
    }
    for (const std::string set : {"train", "valid"}) {
      scratch.write(set + ".en", words);
      scratch.write(set + ".de", trees);
    }
  }
};

}  // namespace

TEST_CASE_METHOD(TinyParser, "a parser writes a tree over the words of any line") {
  const std::string joint = GENERATE("true", "false");
  succeeds(train("run", {"data.trees=true", "training.max_steps=150",
                         "decoding.max_extra_tokens=20", "tokenizer.joint=" + joint}));
  const std::string run = scratch / "run";
  CHECK(metrics("run", "valid_bleu").back()["valid_bleu"] > 99);
  CHECK(succeeds({"translate", run}, "Dogs bark\n\n") == "(S (NP Dogs )NP (VP bark )VP )S\n\n");

  const std::string lines =
      "1989\n...\nOne ( two). Three %s WWW.A.ORG <b>\n(NP 狗 )NP\nhttp://a.org\n";
  const std::string flat =
      scratch.write("flat", "(X a )X\n(X a )X\n(X a a a a a a a )X\n(X a a a )X\n(X a )X\n");
  for (const std::string search : {"--beam=1", "--beam=21", "--temperature=2", "--shortlist"}) {
    const std::string trees = succeeds({"translate", run, search}, lines);
    CHECK_THAT(trees, has(" two-RRB-. ") && has(" 狗 "));
    CHECK_THAT(succeeds({"score", flat, "-m", "brackets"}, trees), has("malformed = 0 of 5"));
  }
  CHECK_THAT(
      refuses({"translate", run, "--glossary", scratch.write("terms.tsv", "Dogs\tHunde\n")}, "a\n"),
      has("no glossary"));
}

TEST_CASE_METHOD(TinyParser, "a parser is scored and fine-tuned on a treebank's own lines") {
  const Arguments parser{"data.trees=true", "training.max_steps=150",
                         "decoding.max_extra_tokens=20"};
  succeeds(train("run", parser));
  const std::string run = scratch / "run";
  const auto scores =
      nlohmann::json::parse(succeeds({"evaluate", run, "--src", scratch / "valid.en", "--ref",
                                      scratch / "valid.de", "--perplexity", "--json"}));
  CHECK((scores["bleu"] > 99 && scores["perplexity"] < 2));

  scratch.write("train.en", "Dogs bark\n");
  scratch.write("train.de", "(S (NOUN XX )NOUN XX )S\n");
  fs::copy_file(scratch / "train.en", scratch / "valid.en", fs::copy_options::overwrite_existing);
  fs::copy_file(scratch / "train.de", scratch / "valid.de", fs::copy_options::overwrite_existing);
  succeeds(train("tuned", {"--init", run, "training.max_steps=100"}));
  CHECK(succeeds({"translate", scratch / "tuned"}, "Dogs bark\n") ==
        "(S (NOUN Dogs )NOUN bark )S\n");
  CHECK_THAT(tolk(train("kept", {"--init", run, "training.init_vocabulary=keep"})).err,
             has("such as (NOUN") && has("Finished"));
}

TEST_CASE_METHOD(TinyParser, "a parser may start from a model that is none, or from its subwords") {
  succeeds(train("plain"));
  for (const std::string flag : {"--init", "--tokenizer"}) {
    succeeds(train("run" + flag, {"data.trees=true", flag, scratch / "plain"}));
    const std::string stored = read_file(scratch / ("run" + flag) / "model/config.yaml");
    CHECK_THAT(stored, has(flag == "--init" ? "grammar: tree" : "grammar: none"));
  }
}

TEST_CASE_METHOD(TinyParser, "a sentence too long for one tree is parsed in parts") {
  succeeds(train("run", {"data.trees=true", "model.max_positions=32"}));
  std::string line;
  for (int i = 0; i < 40; ++i) line += "Dogs ";
  const std::string trees = succeeds({"translate", scratch / "run"}, line + '\n');
  CHECK(std::ranges::count(trees, 'D') == 40);
  CHECK(std::ranges::count(trees, '(') == std::ranges::count(trees, ')'));
}

TEST_CASE_METHOD(TinyParser, "what is no treebank or no parser is refused") {
  succeeds(train("plain"));
  CHECK_THAT(refuses({"translate", scratch / "plain", "decoding.grammar=tree"}, "a\n"),
             has("data.trees=true"));
  CHECK_THAT(refuses(train("early", {"decoding.grammar=tree"})), has("data.trees=true"));
  CHECK_THAT(refuses(train("joined", {"data.trees=true", "training.join_pairs=0.5"})),
             has("training.join_pairs=0"));
  succeeds(train("joined", {"data.trees=true", "training.join_pairs=0"}));
  scratch.write("train.en", "Dogs bark\nDogs\n");
  scratch.write("train.de", "(S XX XX )S\n(S XX XX )S\n");
  CHECK_THAT(refuses(train("run", {"data.trees=true"})), has("train.de:2: the tree's leaves"));
}

}  // namespace tolk::test
