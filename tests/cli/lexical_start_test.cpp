#include "cli/runs.h"

namespace tolk::test {
namespace {

Arguments lexical() {
  return {"training.initialization=lexical", "model.norm=pre", "model.positions=rotary"};
}

}  // namespace

TEST_CASE_METHOD(TinyRun, "lexical starting weights learn sooner, and their run resumes exactly") {
  succeeds(train("random", lexical() + Arguments{"training.initialization=random"}));
  succeeds(train("lexical", lexical()));
  const auto loss = [&](const std::string& run) {
    return metrics(run, "valid_loss").back()["valid_loss"].get<double>();
  };
  CHECK(loss("lexical") < loss("random") - 0.3);

  succeeds(train("whole", lexical() + Arguments{"training.max_steps=30"}));
  succeeds(train("lexical", lexical() + Arguments{"training.max_steps=30"}));
  CHECK((weights("lexical") == weights("whole")));
}

TEST_CASE_METHOD(TinyRun, "any architecture can have lexical starting weights") {
  const Arguments change = GENERATE(
      Arguments{"model.positions=learned", "model.norm=post"}, Arguments{"model.biases=false"},
      Arguments{"tokenizer.joint=false", "model.tied_embeddings=none"},
      Arguments{"model.d_k=2", "model.d_v=40", "model.encoder_layers=2"},
      Arguments{"model.encoder_attention=latent", "model.decoder_attention=delta"},
      Arguments{"model.pruned_heads=encoder.0.0,decoder.0.0,cross.0.1"});
  CAPTURE(change);
  succeeds(train("run", lexical() + change));
  CHECK(metrics("run", "valid_loss").back()["valid_loss"].get<double>() < 6);
}

}  // namespace tolk::test
