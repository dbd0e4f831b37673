#include "train/plan/time_budget.h"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include "train/plan/calibration.h"

namespace tolk::test {
namespace {

struct Ending {
  int step = 0;
  double seconds = 0;
};

// A run of 1,000 seconds on a machine whose steps take `step_seconds` of the time so far.
Ending simulate(int planned, int limit, const std::function<double(double)>& step_seconds) {
  Ending run;
  while (run.step < planned) {
    ++run.step;
    run.seconds += step_seconds(run.seconds);
    planned = replan_steps({run.step, run.step, run.seconds, 1000 - run.seconds}, planned, limit);
  }
  return run;
}

TEST_CASE("a run ends with its time, whether it was planned too short or too long") {
  for (const int planned : {300, 700, 1000, 1400, 5000}) {
    CAPTURE(planned);
    CHECK(simulate(planned, 1'000'000, [](double) { return 1; }).step == 1000);
  }
}

TEST_CASE("a run that has grown still ends in time when the machine slows down") {
  for (const double from : {150, 450, 800}) {
    CAPTURE(from);
    const Ending run = simulate(700, 1'000'000, [&](double now) { return now < from ? 1 : 2; });
    CHECK(run.seconds == Catch::Approx(1000).margin(2));
  }
}

TEST_CASE("a run never grows beyond the steps that were asked for") {
  CHECK(simulate(700, 800, [](double) { return 1; }).step == 800);
  CHECK(simulate(700, 700, [](double) { return 1; }).step == 700);
}

TEST_CASE("a run never plans to choose between models on few sentences") {
  for (const double affordable : {0, 50, 399, 400, 1000, 2500, 1'000'000}) {
    for (const double steps : {80, 1000}) {
      CAPTURE(affordable, steps);
      TrainingOptions options;
      options.max_steps = 5000;
      options.valid_steps = 100;
      const int each = fit_validations(options, 1000, affordable, steps, 1);
      CHECK((each >= 200 || options.valid_steps == options.max_steps));
      const int validations = 1 + (static_cast<int>(steps) / options.valid_steps);
      CHECK(0.9 * each * validations <= std::max(affordable, 16.0));
    }
  }
}

TEST_CASE("a run without a time keeps its steps") { CHECK(TimeBudget().replan(10, 700) == 700); }

}  // namespace
}  // namespace tolk::test
