#include "server/connections.h"

#include <sys/socket.h>

#include <algorithm>

namespace tolk {
namespace {

thread_local Connections::Open* own_connection = nullptr;

}  // namespace

Connections::Open::Open(Connections& all, int socket) : all_(all) {
  const std::scoped_lock lock(all_.mutex_);
  state_ = all_.states_.insert(all_.states_.end(), {socket});
  own_connection = this;
}

Connections::Open::~Open() {
  const std::scoped_lock lock(all_.mutex_);
  all_.states_.erase(state_);
  own_connection = nullptr;
}

Connections::Open& Connections::Open::of_this_thread() { return *own_connection; }

void Connections::Open::set_working(bool is_working) {
  const std::scoped_lock lock(all_.mutex_);
  state_->is_working = is_working;
  state_->since = Stopwatch();
  all_.states_.splice(all_.states_.end(), all_.states_, state_);
}

void Connections::shut_waiting(double seconds, size_t most) {
  const std::scoped_lock lock(mutex_);
  size_t shut = std::ranges::count_if(states_, &State::is_shut);
  for (State& state : states_) {
    if (shut >= most || state.since.seconds() < seconds) return;
    if (state.is_working || state.is_shut) continue;
    shutdown(state.socket, SHUT_RDWR);
    state.is_shut = true;
    ++shut;
  }
}

}  // namespace tolk
