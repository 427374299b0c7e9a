#pragma once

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
/// the service gave. Use from one thread at a time.
class Client : public Operations {
 public:
  explicit Client(Address address);
  ~Client() override;

  std::any perform(Call call) override;

 private:
  struct Link;
  Address address_;
  std::unique_ptr<Link> link_;
};

}  // namespace leadline
