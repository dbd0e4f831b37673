#pragma once

namespace tolk {

// The intra-op threads of the calling thread's operations. Other threads keep theirs.
void set_own_threads(int count);

// The same for as long as it lives, on a thread that is someone else's.
class OwnThreads {
 public:
  explicit OwnThreads(int count);
  OwnThreads(const OwnThreads&) = delete;
  OwnThreads& operator=(const OwnThreads&) = delete;
  ~OwnThreads() { set_own_threads(before_); }

 private:
  int before_;
};

}  // namespace tolk
