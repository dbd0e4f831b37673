#pragma once

#include <string>

#include "base/files.h"

namespace tolk {

// Appends to `into` what is at an http, https or file address, or at a path. False if nothing is
// there, or nothing without a login. Fails within seconds if the host cannot be reached. A
// transfer that stalls, breaks off or is put off is tried again.
bool download(const std::string& address, File& into);

}  // namespace tolk
