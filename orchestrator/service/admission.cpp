#include "orchestrator/service/admission.hpp"

#include <fmt/core.h>

#include "orchestrator/api/address.hpp"
#include "orchestrator/formats/secrets.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

constexpr int kMaxCallsPerSecond = 5000;  // For each named token.

/// The port is ignored, since a tunnel changes it.
std::string host_name(std::string_view host) {
  return fold_case(host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
}

}  // namespace

Refusal unauthorized() { return {401, "unauthorized", "Send a valid token, as `Authorization: Bearer TOKEN`."}; }

AdmissionControl::AdmissionControl(const ServiceOptions& options, const Tokens& tokens)
    : tokens_(tokens), owner_digest_(digest(options.owner_token)), hosts_{"localhost", "127.0.0.1", "::1"} {
  hosts_.insert(fold_case(machine_name()));
  for (const std::string& host : options.allowed_hosts) hosts_.insert(host_name(host));
}

std::optional<api::Caller> AdmissionControl::identify(std::string_view authorization) const {
  constexpr std::string_view kScheme = "bearer";
  if (authorization.size() <= kScheme.size() || fold_case(authorization.substr(0, kScheme.size())) != kScheme) {
    return std::nullopt;
  }
  // Comparing digests tells an eavesdropper's stopwatch nothing about the token.
  const std::string presented = digest(authorization.substr(kScheme.size() + 1));
  return presented == owner_digest_ ? api::Caller() : tokens_.holder_of(presented);
}

api::Caller AdmissionControl::admit(const Credentials& credentials) {
  // A web page can reach loopback through a name of its own, or from another origin.
  const std::string host = host_name(credentials.host);
  if (!hosts_.contains(host) && host != credentials.local_address) {
    throw forbidden("The Host header does not name this service; add the name with --allow-host.");
  }
  const std::string& origin = credentials.origin;
  if (!origin.empty() && origin != "http://" + credentials.host && origin != "https://" + credentials.host) {
    throw forbidden("Calls from another origin are refused.");
  }
  const std::optional<api::Caller> caller = identify(credentials.authorization);
  if (!caller) throw unauthorized();
  if (caller->role == api::Role::kOwner) return *caller;

  Allowance& allowance = allowances_[caller->name];
  const auto now = std::chrono::steady_clock::now();
  if (now - allowance.since >= std::chrono::seconds(1)) allowance = {now};
  if (++allowance.calls > kMaxCallsPerSecond) {
    throw Refusal(429, "too_many", fmt::format("A token may make {} calls a second; slow down.", kMaxCallsPerSecond));
  }
  return *caller;
}

}  // namespace leadline
