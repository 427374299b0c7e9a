#include "orchestrator/api/http.hpp"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>
#include <fmt/format.h>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/api/limits.hpp"

namespace leadline::api {
namespace {

constexpr std::string_view kNamePlace = "{name}";
/// For a study, or one item's features or one placement's readings.
constexpr std::size_t kMaxRecordBytes = std::size_t{4} << 20;
/// For a few numbers and names.
constexpr std::size_t kMaxPlainCallBytes = std::size_t{64} << 10;
/// What a body may take once parsed.
constexpr std::size_t kMaxParsedBytes = std::size_t{96} << 20;

bool has_json_body(const Route& route) { return route.method == "POST" && route.upload == nullptr; }

template <class... Arguments>
bool is_any_of(const Route& route) {
  return ((route.arguments == typeid(Arguments)) || ...);
}

/// nlohmann::json's destructor allocates as much again as a list holds, and ends the process if that fails.
/// This empties a large value first, without allocating.
struct LargeJson {
  ~LargeJson() { empty(value); }  // NOLINT(bugprone-exception-escape): `empty` throws for no kind of value.

  static void empty(Json& json) {
    if (!json.is_structured()) return;
    for (Json& element : json) empty(element);
    json.clear();
  }

  Json value;
};

}  // namespace

HttpCall to_http(Call call) {
  const Route& route = route_of(call);
  route.check_arguments(call.arguments);
  const Json arguments = route.write_arguments(call.arguments);
  boost::urls::url url("/v1");
  for (std::size_t start = 0; start < route.path.size();) {
    const std::string_view segment = route.path.substr(start, route.path.find('/', start) - start);
    url.segments().push_back(segment == kNamePlace ? call.study : segment);
    start += segment.size() + 1;
  }
  if (has_json_body(route)) return {route.method, url.c_str(), json_text(arguments)};
  for (const auto& [key, value] : arguments.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    url.encoded_params().append({key, boost::urls::encode(text, boost::urls::unreserved_chars)});
  }
  if (route.upload == nullptr) return {route.method, url.c_str()};
  return {route.method, url.c_str(), std::move(route.upload(call.arguments)->bytes), "text/csv"};
}

Target parse_target(std::string_view target) {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) throw std::invalid_argument("The URL is not sound; write other characters than ASCII's as %XX.");
  std::vector<std::string> segments(url->segments().begin(), url->segments().end());
  if (segments.size() < 2 || segments[0] != "v1") throw not_found("Every call is under /v1/.");
  Target parsed;
  if (segments.size() > 2 && segments[1] == "studies") parsed.study = std::exchange(segments[2], kNamePlace);
  parsed.path = fmt::format("{}", fmt::join(segments.begin() + 1, segments.end(), "/"));
  boost::urls::encoding_opts as_forms_do;
  as_forms_do.space_as_plus = true;
  for (const auto& parameter : url->encoded_params()) {
    if (parameter.key.empty()) continue;
    parsed.query.emplace_back(parameter.key.decode(as_forms_do), parameter.value.decode(as_forms_do));
  }
  return parsed;
}

const Route& find_route(std::string_view method, const Target& target) {
  for (const Route& route : routes()) {
    if (route.path == target.path && route.method == (method == "HEAD" ? "GET" : method)) return route;
  }
  const std::string allowed = allowed_methods(target);
  if (allowed.empty()) throw not_found(fmt::format("There is no call {:.200}.", target.path));
  throw Refusal(405, "method_not_allowed", fmt::format("Use {} for {}.", allowed, target.path));
}

std::string allowed_methods(const Target& target) {
  std::vector<std::string_view> methods;
  for (const Route& route : routes()) {
    if (route.path == target.path) methods.push_back(route.method == "GET" ? "GET, HEAD" : route.method);
  }
  if (target.path == kEventsPath) methods.emplace_back("GET");
  return fmt::format("{}", fmt::join(methods, ", "));
}

std::size_t max_body_bytes(const Route& route) {
  if (route.upload != nullptr) return kMaxTableBytes;
  if (is_any_of<Predict, Withdraw>(route)) return kMaxJsonBytes;
  return is_any_of<Tell, Queue, CreateStudy, Amend, OrderRobot>(route) ? kMaxRecordBytes : kMaxPlainCallBytes;
}

Call read_call(const Route& route, const Target& target, std::string body, Caller caller) {
  Call call{.study = target.study, .caller = std::move(caller)};
  if (has_json_body(route) && !body.empty()) {
    if (!target.query.empty()) throw std::invalid_argument("Give the arguments in the body alone, not in the URL.");
    const LargeJson json{parse_json(body, "The body", kMaxParsedBytes)};
    std::string().swap(body);
    call.arguments = route.read_arguments(json.value, false);
    return call;
  }
  Json query = Json::object();
  for (const auto& [key, value] : target.query) query[key] = value;
  call.arguments = route.read_arguments(query, true);
  if (route.upload != nullptr) route.upload(call.arguments)->bytes = std::move(body);
  return call;
}

File write_reply(const Route& route, std::any reply) {
  if (route.write_reply == nullptr) return std::any_cast<File>(std::move(reply));
  const LargeJson json{route.write_reply(reply)};
  reply.reset();
  return {json_text(json.value), kJsonType};
}

std::any read_reply(const Route& route, File reply) {
  if (route.read_reply == nullptr) return reply;
  return route.read_reply(Json::parse(reply.bytes));
}

std::string write_event(const Event& event) { return json_text(to_json(event)); }
Event read_event(std::string_view text) { return from_json<Event>(Json::parse(text), Reading::kReply); }

std::string write_refusal(const Refusal& refusal) {
  return json_text(to_json(FailureReply{{refusal.code, refusal.what()}}));
}

Refusal read_refusal(int status, std::string_view body) {
  const Json json = Json::parse(body, nullptr, false);
  if (!fits<FailureReply>(json))
    return {status, "internal", fmt::format("The service answered with status {}.", status)};
  const Failure failure = from_json<FailureReply>(json, Reading::kReply).error;
  return {status, failure.code, failure.message};
}

}  // namespace leadline::api
