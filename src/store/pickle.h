#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace tolk {

// One of Python's pickles, as data: what it would import or call is only written down.
class Pickle {
 public:
  enum class Kind {
    other,   // None or a float
    number,  // or a truth value
    text,
    sequence,    // a tuple, a list, or a dict's keys and values by turns
    global,      // with a module, and its name as the text
    call,        // its items are the function, the arguments, and then any keys and values
    persistent,  // its item is the id of something that is stored elsewhere
  };
  struct Value {
    Kind kind;
    int64_t number = 0;
    std::string_view text{};
    std::string_view module{};
    std::vector<size_t> items{};
  };

  // Takes it off the front of `bytes`, which must outlive it.
  Pickle(std::string_view& bytes, fs::path file);

  const Value& root() const { return values_[root_]; }
  // Refuses unless it is there, and of that kind.
  const Value& item(const Value& of, size_t index, Kind kind) const;
  [[noreturn]] void refuse_file(std::string_view cause) const;

 private:
  class Machine;

  fs::path file_;
  std::vector<Value> values_;
  size_t root_ = 0;
};

}  // namespace tolk
