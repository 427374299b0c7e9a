#pragma once

#include <any>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>

#include "orchestrator/api/json.hpp"
#include "orchestrator/api/operations.hpp"

namespace leadline::api {

enum class Access { kAnyToken, kOwner };

/// A call's place in HTTP, and how its structs are spelt there.
struct Route {
  std::string_view method;
  std::string_view path;  ///< Below /v1/, with {name} for a study's name.
  Access access;
  std::string_view id;  ///< For code generators.
  std::string_view summary;

  std::type_index arguments;
  std::any (*read_arguments)(const Json&, bool from_query);
  Json (*write_arguments)(const std::any&);
  void (*check_arguments)(const std::any&);
  Upload* (*upload)(std::any&);  ///< Null unless the body is a table.

  std::any (*read_reply)(const Json&);  ///< These two are null where the reply is a File.
  Json (*write_reply)(const std::any&);
};

/// Every operation of a lab.
std::span<const Route> routes();

const Route& route_of(const Call& call);

/// Throws a 403 Refusal.
void check_access(const Route& route, const Caller& caller);

/// As docs/openapi.json holds it.
std::string openapi_text();

}  // namespace leadline::api
