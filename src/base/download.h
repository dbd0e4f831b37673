#pragma once

#include <string>

#include "base/files.h"

namespace tolk {

struct HttpExchange {
  std::string token;  // sent as a bearer's, and not on to another host
  std::string wanted_header;
  bool wants_body = true;
  std::string header_value{};  // from the first answer that has it
};

// Appends to `into` what is at an http, https or file address, or at a path. False if nothing is
// there, or nothing without a login. Fails within seconds if the host cannot be reached. A
// transfer that stalls, breaks off or is put off is tried again.
bool download(const std::string& address, File& into, HttpExchange* exchange = nullptr);

}  // namespace tolk
