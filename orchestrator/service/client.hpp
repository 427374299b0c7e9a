#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>

#include "orchestrator/api/address.hpp"
#include "orchestrator/api/http.hpp"

namespace leadline {

/// No service listens at the address. Nothing was sent, so the call is safe to make again.
struct NoService : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A lab's operations over HTTP, on one connection that is opened as needed. A failure comes back as the Refusal that
/// the service gave. A call may take any time, but throws once the service shows no sign of life for `patience`.
/// Use from one thread at a time.
class Client : public Operations {
 public:
  explicit Client(Address address, std::chrono::seconds patience = std::chrono::seconds(15));
  ~Client() override;

  std::any perform(Call call) override { return send(call); }
  /// Takes the call's contents, unless it throws NoService.
  std::any send(Call& call);

 private:
  struct Link;

  /// Runs the link until what was started on it ends.
  void await(Link& link) const;

  Address address_;
  std::chrono::seconds patience_;
  std::unique_ptr<Link> link_;
};

}  // namespace leadline
