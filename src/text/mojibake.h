#pragma once

#include <string_view>

namespace tolk {

// Whether the text went through a wrong encoding: it has U+FFFD, or is UTF-8 that was read in a
// one-byte code page, as "GrÃ¼ÃŸe" is. It must not have been normalised.
bool is_mojibake(std::string_view text);

}  // namespace tolk
