#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "orchestrator/api/time.hpp"

namespace leadline {

/// The requests that are out: with whom, and until when.
class Leases {
 public:
  struct Lease {
    std::string holder;
    std::optional<Time> end;
  };

  /// Also renews.
  void lend(std::int64_t request, Lease lease);
  /// Does nothing for a request that is not out.
  void close(std::int64_t request);

  /// By request, oldest first.
  const std::map<std::int64_t, Lease>& open() const { return open_; }
  std::int64_t count() const { return std::ssize(open_); }
  std::vector<std::int64_t> held_by(const std::string& holder) const;
  std::vector<std::int64_t> expired(Time now) const;
  std::optional<Time> soonest_end() const;

 private:
  std::map<std::int64_t, Lease> open_;
  std::set<std::pair<Time, std::int64_t>> by_end_;
};

}  // namespace leadline
