#include "store/pickle.h"

#include <map>

#include "base/error.h"

namespace tolk {

// The opcodes of protocols 2 to 4 that a dict of tensors needs.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::string_view& bytes) : pickle_(pickle), bytes_(bytes) {}

  size_t run() {
    constexpr size_t kMostOpcodes = 1 << 22;
    for (size_t count = 0; count < kMostOpcodes; ++count) {
      const auto opcode = static_cast<unsigned char>(take(1)[0]);
      if (opcode == '.') return pop();
      if (!push_constant(opcode) && !combine(opcode) && !run_stack_opcode(opcode)) {
        pickle_.refuse_file(fmt::format("its pickle has the opcode {:#x}", opcode));
      }
    }
    pickle_.refuse_file("its pickle is too long");
  }

 private:
  bool push_constant(int opcode) {
    switch (opcode) {
      case 'N':
        return push({Kind::other});
      case 'G':
        return push({Kind::other, 0, take(8)});
      case 0x88:
        return push({Kind::number, 1});
      case 0x89:
        return push({Kind::number, 0});
      case 'K':
        return push({Kind::number, number(1)});
      case 'M':
        return push({Kind::number, number(2)});
      case 'J':
        return push({Kind::number, static_cast<int32_t>(number(4))});
      case 0x8a:
        return push({Kind::number, number(number(1))});
      case 'X':
      case 'T':
        return push({Kind::text, 0, take(number(4))});
      case 'U':
      case 0x8c:
        return push({Kind::text, 0, take(number(1))});
      case ')':
      case ']':
      case '}':
        return push({Kind::sequence});
      case 'c': {
        const std::string_view module = line();
        return push({Kind::global, 0, line(), module});
      }
      default:
        return false;
    }
  }

  bool combine(int opcode) {
    switch (opcode) {
      case 0x85:
      case 0x86:
      case 0x87:
        return push({.kind = Kind::sequence, .items = pop_many(opcode - 0x84)});
      case 't':
        return push({.kind = Kind::sequence, .items = pop_to_mark()});
      case 'R':
        return push({.kind = Kind::call, .items = pop_many(2)});
      case 'Q':
        return push({.kind = Kind::persistent, .items = pop_many(1)});
      case 0x93: {
        const auto names = pop_many(2);
        return push(
            {Kind::global, 0, pickle_.values_[names[1]].text, pickle_.values_[names[0]].text});
      }
      case 'a':
        return extend(pop_many(1));
      case 's':
        return extend(pop_many(2));
      case 'e':
      case 'u':
        return extend(pop_to_mark());
      default:
        return false;
    }
  }

  bool run_stack_opcode(int opcode) {
    switch (opcode) {
      case 0x80:
        take(1);
        break;  // the protocol
      case 0x95:
        take(8);
        break;  // a frame's length
      case 'b':
        pop();
        break;  // an object's attributes
      case '(':
        marks_.push_back(stack_.size());
        break;
      case 'q':
        remember(number(1));
        break;
      case 'r':
        remember(number(4));
        break;
      case 0x94:
        remember(std::ssize(memo_));
        break;
      case 'h':
        recall(number(1));
        break;
      case 'j':
        recall(number(4));
        break;
      default:
        return false;
    }
    return true;
  }

  void require(bool holds) const {
    if (!holds) pickle_.refuse_file("its pickle is damaged");
  }

  std::string_view take(size_t count) {
    require(count <= bytes_.size());
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

  // Little-endian. Of a longer one, only the first eight bytes count.
  int64_t number(size_t size) {
    int64_t value = 0;
    take(size).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }

  bool push(Value value) {
    stack_.push_back(pickle_.values_.size());
    pickle_.values_.push_back(std::move(value));
    return true;
  }

  size_t top() const {
    require(!stack_.empty());
    return stack_.back();
  }

  size_t pop() { return pop_many(1).front(); }

  std::vector<size_t> pop_many(size_t count) {
    require(count <= stack_.size());
    std::vector<size_t> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<size_t> pop_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_many(count);
  }

  bool extend(const std::vector<size_t>& more) {
    std::vector<size_t>& items = pickle_.values_[top()].items;
    items.insert(items.end(), more.begin(), more.end());
    return true;
  }

  void remember(int64_t key) { memo_[key] = top(); }

  void recall(int64_t key) {
    require(memo_.contains(key));
    stack_.push_back(memo_[key]);
  }

  Pickle& pickle_;
  std::string_view& bytes_;
  std::vector<size_t> stack_;
  std::vector<size_t> marks_;
  std::map<int64_t, size_t> memo_;
};

Pickle::Pickle(std::string_view& bytes, fs::path file)
    : file_(std::move(file)), root_(Machine(*this, bytes).run()) {}

const Pickle::Value& Pickle::item(const Value& of, size_t index, Kind kind) const {
  if (index >= of.items.size() || values_[of.items[index]].kind != kind)
    refuse_file("it holds something else");
  return values_[of.items[index]];
}

void Pickle::refuse_file(std::string_view cause) const {
  refuse("{}: not a whole dict of tensors as PyTorch saves it ({})", file_, cause);
}

}  // namespace tolk
