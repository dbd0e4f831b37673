#pragma once

#include <map>

#include "store/run_files.h"

namespace tolk {

// A TensorBoard event file. Each start of a run has its own.
class EventLog {
 public:
  // TensorBoard forgets what earlier files say of `first_step` and later, which will come again.
  EventLog(const RunFiles& run, int first_step);

  void add(int step, const std::map<std::string, double>& scalars);

 private:
  void write_event(int step, const std::string& fields);

  File file_;
};

}  // namespace tolk
