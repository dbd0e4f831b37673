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

TEST_CASE_METHOD(TinyParser, "what is no treebank or no parser is refused") {
  succeeds(train("plain"));
  CHECK_THAT(refuses({"translate", scratch / "plain", "decoding.grammar=tree"}, "a\n"),
             has("data.trees=true"));
  CHECK_THAT(refuses(train("early", {"decoding.grammar=tree"})), has("data.trees=true"));
  scratch.write("train.en", "Dogs bark\nDogs\n");
  scratch.write("train.de", "(S XX XX )S\n(S XX XX )S\n");
  CHECK_THAT(refuses(train("run", {"data.trees=true"})), has("train.de:2: the tree's leaves"));
}

}  // namespace tolk::test
