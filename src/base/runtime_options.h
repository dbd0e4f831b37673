#pragma once

#include <string>

namespace tolk {

struct RuntimeOptions {
  std::string device = "cpu";  // "cpu", "cuda" or "cuda:N"
  int threads = 0;             // 0: the cores that this process may use
};

}  // namespace tolk
