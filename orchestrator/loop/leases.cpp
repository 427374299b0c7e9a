#include "orchestrator/loop/leases.hpp"

namespace leadline {

void Leases::lend(std::int64_t request, Lease lease) {
  close(request);
  if (lease.end) by_end_.emplace(*lease.end, request);
  open_.emplace(request, std::move(lease));
}

void Leases::close(std::int64_t request) {
  const auto closed = open_.extract(request);
  if (closed && closed.mapped().end) by_end_.erase({*closed.mapped().end, request});
}

std::vector<std::int64_t> Leases::held_by(const std::string& holder) const {
  std::vector<std::int64_t> requests;
  for (const auto& [request, lease] : open_) {
    if (lease.holder == holder) requests.push_back(request);
  }
  return requests;
}

std::vector<std::int64_t> Leases::expired(Time now) const {
  std::vector<std::int64_t> requests;
  for (auto next = by_end_.begin(); next != by_end_.end() && next->first <= now; ++next) {
    requests.push_back(next->second);
  }
  return requests;
}

std::optional<Time> Leases::soonest_end() const {
  return by_end_.empty() ? std::nullopt : std::optional(by_end_.begin()->first);
}

}  // namespace leadline
