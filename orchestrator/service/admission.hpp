#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "orchestrator/api/refusal.hpp"
#include "orchestrator/lab/tokens.hpp"
#include "orchestrator/service/service.hpp"

namespace leadline {

/// What a request's header says about who sent it.
struct Credentials {
  std::string host;
  std::string origin;
  std::string authorization;
  std::string local_address;  ///< The address that the client connected to.
};

Refusal unauthorized();

/// Decides who may call, before any body is read.
class AdmissionControl {
 public:
  AdmissionControl(const ServiceOptions& options, const Tokens& tokens);

  /// Throws a 401, 403 or 429 Refusal. For the network thread alone.
  api::Caller admit(const Credentials& credentials);

  /// Whose token this is, unless it is wrong or revoked.
  std::optional<api::Caller> identify(std::string_view authorization) const;

 private:
  struct Allowance {
    std::chrono::steady_clock::time_point since;
    int calls = 0;
  };

  const Tokens& tokens_;
  std::string owner_digest_;
  std::set<std::string> hosts_;
  std::map<std::string, Allowance> allowances_;
};

}  // namespace leadline
