#include <algorithm>

#include "cli/runs.h"

namespace tolk::test {
namespace {

std::string in_capitals(std::string text) {
  std::ranges::transform(text, text.begin(), [](char sign) { return std::toupper(sign); });
  return text;
}

// English to German, and a smaller corpus to a language that is English in capitals.
struct Multilingual : TinyRun {
  Multilingual() {
    config = scratch.write("multi.yaml", R"(
extends: tiny.yaml
data:
  hold_out: 5
  corpora:
    capitals: {src: few.en, tgt: few.fr}
)");
    scratch.write("few.en", first_lines(sample("test.en"), 100));
    scratch.write("few.fr", in_capitals(read_file(scratch / "few.en")));
  }

  static bool is_in_capitals(const std::string& text) {
    return 2 * std::ranges::count_if(text, [](char sign) { return sign >= 'A' && sign <= 'Z'; }) >
           std::ssize(text);
  }
};

}  // namespace

TEST_CASE_METHOD(Multilingual, "corpora with several target languages make a model for all") {
  const std::string model = scratch / "run";
  CHECK_THAT(tolk(train("run", {"training.max_steps=300", "tokenizer.sampling=0.05"})).err,
             has("  en-de: loss") && has("  en-fr: loss"));
  const auto last = metrics("run", "valid_chrf").back();
  CHECK(last["valid_chrf"] == last["pairs"]["en-de"]["valid_chrf"].get<double>() / 2 +
                                  last["pairs"]["en-fr"]["valid_chrf"].get<double>() / 2);
  CHECK_THAT(succeeds({"info", model}), has("to German (de), English (en) to French (fr)"));

  const std::string line = "The dog finds the goats. Why does the woman stay?\n";
  const std::string capitals = succeeds({"translate", model, "--to", "fr"}, line);
  CHECK(is_in_capitals(capitals));
  CHECK_FALSE(is_in_capitals(succeeds({"translate", model, "--to", "German"}, line)));
  CHECK(succeeds({"translate", model, "--to", "de"}, ">>fr<< " + line) == capitals);
  CHECK_THAT(refuses({"translate", model}, line), has("--to") && has(">>de<< >>fr<<"));
  CHECK_THAT(refuses({"translate", model, "--to", "es"}, line), has("de, fr"));

  const auto evaluate = [&](const std::string& language) {
    return nlohmann::json::parse(
        succeeds({"evaluate", model, "--to", language, "--json", "--perplexity", "--src",
                  scratch / "valid.en", "--ref", scratch / "valid.de"}));
  };
  CHECK(evaluate("de")["chrf"] == last["pairs"]["en-de"]["valid_chrf"]);
  CHECK(evaluate("de")["perplexity"] < evaluate("fr")["perplexity"]);
}

TEST_CASE_METHOD(Multilingual, "a multilingual run resumes exactly") {
  succeeds(train("whole", {"training.max_steps=40"}));
  succeeds(train("resumed"));
  succeeds(train("resumed", {"training.max_steps=40"}));
  CHECK((weights("resumed") == weights("whole")));
}

TEST_CASE_METHOD(Multilingual, "a small language pair is sampled more often") {
  const auto corpora = [&](const std::string& temperature) {
    return nlohmann::json::parse(succeeds({"data", "check", config, "--json", "data.hold_out=0",
                                           "data.sampling_temperature=" + temperature}))["corpora"];
  };
  const auto drawn = [](const nlohmann::json& corpus) {
    return corpus["weight"].get<double>() * corpus["kept"].get<double>();
  };
  CHECK(corpora("1")[1]["weight"] == 1);
  const auto balanced = corpora("2");
  CHECK(std::abs((drawn(balanced[0]) / drawn(balanced[1])) - std::sqrt(2)) < 1e-9);
  CHECK(std::abs(drawn(balanced[0]) + drawn(balanced[1]) - 300) < 1e-9);
}

TEST_CASE_METHOD(Multilingual, "a corpus among several languages must name its own") {
  scratch.write("more.txt", read_file(scratch / "few.fr"));
  const Arguments more{"data.corpora.more.src=" + (scratch / "few.en").string(),
                       "data.corpora.more.tgt=" + (scratch / "more.txt").string()};
  CHECK_THAT(refuses(train("run", more)), has("data.corpora.more.tgt_lang"));
  CHECK_THAT(tolk(train("run", more + Arguments{"data.corpora.more.tgt_lang=fra"})).err,
             has("en-fr:") && !has("en-fra"));
  CHECK_THAT(tolk(train("one", more + Arguments{"data.tgt_lang=de"})).err,
             has("Finished") && !has("en-de:"));
}

TEST_CASE_METHOD(Multilingual, "a bilingual model gains tags, and a multilingual one keeps them") {
  succeeds({"train", scratch / "tiny.yaml", "--out", scratch / "parent", "--threads", "1"});
  succeeds(train("both", {"--init", scratch / "parent", "training.init_vocabulary=keep",
                          "training.max_steps=300"}));
  CHECK(succeeds({"tokenize", scratch / "both"}, "The dog.\n") ==
        succeeds({"tokenize", scratch / "parent"}, "The dog.\n"));
  succeeds({"train", "--init", scratch / "both", "--src", scratch / "few.en", "--tgt",
            scratch / "few.fr", "--out", scratch / "tuned", "--threads", "1"});
  CHECK(is_in_capitals(succeeds({"translate", scratch / "tuned"}, "The dog finds the goats.\n")));
}

TEST_CASE_METHOD(Multilingual, "a model lacks the languages of the subwords that it borrows") {
  succeeds(train("both"));
  const std::string german = scratch / "german";
  succeeds({"train", scratch / "tiny.yaml", "--tokenizer", scratch / "both", "--out", german});
  succeeds({"translate", german, "--to", "de"}, "The dog.\n");
  CHECK_THAT(refuses({"translate", german, "--to", "fr"}, "The dog.\n"),
             has("translates to de, and not to fr"));
  CHECK_THAT(
      refuses(train("student", {"data.corpora.capitals.tgt=", "data.corpora.capitals.tgt_lang=fr",
                                "data.corpora.capitals.translate_with=" + german})),
      has("does not translate en to fr"));

  CHECK_THAT(refuses(train("dutch", {"--to", "nl"})), has("set the tgt_lang of the corpus"));
  const Arguments named{"--tokenizer", scratch / "both", "data.corpora.capitals.tgt_lang=nl"};
  succeeds(train("dutch", named + Arguments{"--to", "nl"}));
  succeeds(train("open", named));
  CHECK_THAT(refuses({"translate", scratch / "open"}, "The dog.\n"), has(">>de<< >>nl<<"));
}

TEST_CASE_METHOD(Multilingual, "tuning on unnamed languages takes the model's default, or asks") {
  const auto tune = [&](const std::string& parent, const std::string& out) {
    return Arguments{"train",
                     "--init",
                     scratch / parent,
                     "--out",
                     scratch / out,
                     "--src",
                     scratch.write("source.txt", read_file(scratch / "few.en")),
                     "--tgt",
                     scratch.write("target.txt", read_file(scratch / "few.fr")),
                     "training.max_steps=1"};
  };
  succeeds(train("open"));
  CHECK_THAT(refuses(tune("open", "asked")), has("name the corpus's with --to"));
  succeeds(tune("open", "asked") + Arguments{"--to", "fr"});
  succeeds(train("settled", {"--to", "fr"}));
  CHECK_THAT(tolk(tune("settled", "default")).err, has("taken as fr; --to names another"));
  for (const char* run : {"asked", "default"}) {
    const auto info = nlohmann::json::parse(succeeds({"info", scratch / run, "--json"}));
    CHECK(info["decoding"]["target_language"] == "fr");
  }
}

TEST_CASE_METHOD(Multilingual, "a sweep tests on held-out pairs too, whatever its seeds") {
  const std::string sweep = scratch.write("sweep.yaml", "base: multi.yaml\nseeds: [1, 2]\n");
  succeeds({"experiment", sweep, "--out", scratch / "sweep", "--threads", "1"});
  CHECK(split_lines(read_file(scratch / "sweep/test.src")).size() == 12 + 5);
}

TEST_CASE_METHOD(TinyRun, "a held-out pair is not trained on in reverse") {
  const std::string english = scratch / "train.en";
  const std::string german = scratch / "train.de";
  const Arguments both{"data.corpora.back.src=" + german, "data.corpora.back.tgt=" + english,
                       "data.valid.src=", "data.valid.tgt=", "data.hold_out=5"};
  CHECK_THAT(tolk(train("run", both)).err, has("380 training pairs"));
}

TEST_CASE_METHOD(TinyRun, "a corpus that names no language is told which it is taken for") {
  const std::string unnamed = scratch.write("more.txt", read_file(scratch / "train.de"));
  const Arguments more{"data.corpora.more.src=" + (scratch / "train.en").string(),
                       "data.corpora.more.tgt=" + unnamed};
  CHECK_THAT(tolk(train("run", more)).err,
             has("taken as de; if it is not, set data.corpora.more.tgt_lang"));
}

}  // namespace tolk::test
