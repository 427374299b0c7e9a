#pragma once

#include <span>
#include <string>
#include <string_view>

#include "orchestrator/api/operations.hpp"

namespace leadline {

class Lab;

enum class Access { kAnyToken, kOwner };

enum class Traffic {
  kJson,
  kTable,   ///< The body is a table, and the arguments are in the query.
  kCamera,  ///< Waits for a camera with the study unlocked, so it need not queue behind the study's other calls.
};

/// What a route's handler works on.
struct Errand {
  Lab& lab;
  const Call& call;
  const std::string& study;
};

struct Route {
  std::string_view method;
  std::string_view path;  ///< With {name} for a study's name.
  Access access;
  Reply (*handle)(const Errand&);
  Traffic traffic = Traffic::kJson;
};

struct Destination {
  const Route* route = nullptr;
  std::string study;  ///< Empty for a call on the lab as a whole.
};

/// Every operation of a lab.
std::span<const Route> routes();

/// Throws a 403, 404 or 405 Refusal.
Destination find_route(std::string_view method, std::string_view path, const Caller& caller);

}  // namespace leadline
