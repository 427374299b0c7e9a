#include "orchestrator/api/routes.hpp"

#include <fmt/core.h>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/api/route_table.hpp"

namespace leadline::api {
namespace {

template <class Arguments>
Arguments arguments_from(const Json& json, Reading reading) {
  return from_json<Arguments>(json, reading);
}

template <>
CreateStudy arguments_from(const Json& json, Reading /*reading*/) {
  return {{json_text(json)}};
}

template <>
Amend arguments_from(const Json& json, Reading reading) {
  if (!json.is_object()) Place().reject_type("a part of a study", json);
  Json changes = json;
  Json envelope = Json::object();
  for (const char* key : {"by", "reason"}) {
    envelope[key] = changes[key];
    changes.erase(key);
  }
  envelope["changes"] = std::move(changes);
  return from_json<Amend>(envelope, reading);
}

Json arguments_json(const auto& arguments) { return to_json(arguments, Writing::kSparse); }
Json arguments_json(const CreateStudy& create) { return to_json(create.study); }

Json arguments_json(const Amend& amend) {
  Json json = to_json(amend.changes);
  json.update(to_json(Amend{.by = amend.by, .reason = amend.reason}));
  return json;
}

template <class Arguments>
void add_spelling(Route& route) {
  route.read_arguments = [](const Json& json, bool from_query) -> std::any {
    return arguments_from<Arguments>(json, from_query ? Reading::kQuery : Reading::kRequest);
  };
  route.write_arguments = [](const std::any& held) { return arguments_json(std::any_cast<const Arguments&>(held)); };
  route.check_arguments = [](const std::any& held) { check_texts(std::any_cast<const Arguments&>(held)); };
  if constexpr (requires { &Arguments::table; }) {
    route.upload = [](std::any& held) { return &std::any_cast<Arguments&>(held).table; };
  }
  using Reply = typename Arguments::Reply;
  if constexpr (!std::is_same_v<Reply, File>) {
    route.read_reply = [](const Json& json) -> std::any { return from_json<Reply>(json, Reading::kReply); };
    route.write_reply = [](const std::any& held) { return to_json(std::any_cast<const Reply&>(held)); };
  }
}

}  // namespace

std::span<const Route> routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> list;
    for_each_route([&]<class Arguments>(std::type_identity<Arguments>, auto... place) {
      add_spelling<Arguments>(list.emplace_back(Route{place..., typeid(Arguments)}));
    });
    return list;
  }();
  return all;
}

const Route& route_of(const Call& call) {
  const auto route = std::ranges::find(routes(), std::type_index(call.arguments.type()), &Route::arguments);
  if (route == routes().end()) throw std::logic_error("A call is missing from the table of routes.");
  return *route;
}

void check_access(const Route& route, const Caller& caller) {
  if (route.access == Access::kOwner && caller.role != Role::kOwner) {
    throw forbidden(fmt::format("{} {} needs the owner's token.", route.method, route.path));
  }
}

}  // namespace leadline::api
