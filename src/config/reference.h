#pragma once

#include <string>

namespace tolk {

// Every key with its default, range and meaning.
std::string options_as_text();
std::string options_as_markdown();

}  // namespace tolk
