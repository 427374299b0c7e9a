#include "orchestrator/service/memory_reserve.hpp"

#include <array>
#include <atomic>
#include <exception>
#include <new>

#include <sys/mman.h>

namespace leadline {
namespace {

/// In pieces, so that several threads can each have some. Together they take apart the longest list that a call holds.
constexpr std::size_t kPieceBytes = std::size_t{16} << 20;
std::array<std::atomic<void*>, 16> reserve_pieces;

void on_failed_allocation() {
  if (std::uncaught_exceptions() > 0) {
    for (std::atomic<void*>& piece : reserve_pieces) {
      if (void* const start = piece.exchange(nullptr); start != nullptr && munmap(start, kPieceBytes) == 0) return;
    }
  }
  throw std::bad_alloc();
}

}  // namespace

void keep_memory_reserve() {
  std::set_new_handler(on_failed_allocation);
  for (std::atomic<void*>& piece : reserve_pieces) {
    if (piece != nullptr) continue;
    void* const start = mmap(nullptr, kPieceBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return;
    if (void* none = nullptr; !piece.compare_exchange_strong(none, start)) munmap(start, kPieceBytes);
  }
}

}  // namespace leadline
