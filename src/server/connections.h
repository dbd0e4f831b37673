#pragma once

#include <list>
#include <mutex>

#include "base/clock.h"

namespace tolk {

// A server's open connections. Each holds a thread, so one that waits for its client, to send a
// request or to read the answer, must not do so for ever.
class Connections {
  struct State {
    int socket;
    Stopwatch since{};
    bool is_working = false;
    bool is_shut = false;
  };

 public:
  // Lives on the thread that serves the socket, and ends before that is closed.
  class Open {
   public:
    Open(Connections& all, int socket);
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;
    ~Open();

    static Open& of_this_thread();
    // Either starts its clock anew.
    void work() { set_working(true); }
    void wait() { set_working(false); }

   private:
    void set_working(bool is_working);

    Connections& all_;
    std::list<State>::iterator state_;
  };

  // Shuts those that have waited for longer, the longest first, until `most` are shut.
  void shut_waiting(double seconds, size_t most = SIZE_MAX);

 private:
  std::mutex mutex_;
  std::list<State> states_;  // by their clocks, the oldest first
};

}  // namespace tolk
