#include <set>

#include <catch2/catch.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "orchestrator/lab/routes.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/service/raw_socket.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

/// Makes calls on a real service, and checks each against docs/openapi.json.
class Contract : public Operations {
 public:
  Reply call(const Call& given) override {
    const bool own = given.path == "service";
    const Json& described =
        operation(given.method, own ? "service" : find_route(given.method, given.path, {}).route->path);
    INFO(given.method << " " << given.path);
    exercised.insert(described["operationId"]);
    if (given.method == "POST" && given.content_type.empty()) {
      check(given.arguments.is_null() ? Json::object() : given.arguments, described.at("requestBody"));
    }
    Reply reply = served.client->call(given);
    const Json& success = described.at("responses").at("200");
    if (reply.content_type.empty()) {
      check(reply.json, success);
    } else {
      const std::string type = reply.content_type.substr(0, reply.content_type.find(';'));
      CHECK((success["content"].contains(type) || success["content"].contains(type.substr(0, type.find('/')) + "/*")));
    }
    return reply;
  }

  const Json& operation(std::string_view method, std::string_view path) const {
    return api.at("paths").at("/" + std::string(path)).at(method == "GET" ? "get" : "post");
  }

  void check(const Json& value, const Json& message) const {
    using valijson::adapters::NlohmannJsonAdapter;
    const Json root = {{"allOf", Json::array({message.at("content").at("application/json").at("schema")})},
                       {"components", api["components"]}};
    valijson::Schema schema;
    valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(root), schema);
    valijson::ValidationResults problems;
    const bool valid = valijson::Validator().validate(schema, NlohmannJsonAdapter(value), &problems);
    for (const auto& problem : problems) UNSCOPED_INFO(problem.context.back() << ": " << problem.description);
    CHECK(valid);
  }

  const Json api = Json::parse(read_file(source("docs/openapi.json")));
  ServedLab served;
  std::set<std::string> exercised;
};

void exercise_common_calls(Contract& lab, const std::string& study) {
  const Json request = lab.post(study + "/ask", {{"guess", true}})["requests"][0];
  lab.post(study + "/renew", {{"request", request["id"]}});
  lab.get(study + "/details");
  lab.post(study + "/release", {{"request", request["id"]}});
  lab.post(study + "/undo", {{"retake", true}});
  lab.post(study + "/withdraw", {{"samples", {2}}});
  lab.post(study + "/pause");
  lab.post(study + "/ask");
  lab.post(study + "/resume");
  lab.post(study + "/finish");
  for (const char* view : {"", "/samples", "/export", "/report", "/replay"}) lab.get(study + view);
  lab.get(study + "/export", {{"format", "model"}});
}

void exercise_calibration(Contract& lab) {
  lab.post("studies", calibration_study(R"({"camera": {"source": "simulated", "type": "t", "serial": "1"},
      "planner": {"rule": "random"}, "stop": {"tolerance_mm": 1, "max_samples": 30}})"));
  for (int step = 0; step < 10; ++step) {
    lab.post("studies/s/capture", {{"request", lab.post("studies/s/ask")["requests"][0]["id"]}});
  }
  lab.call({"POST", "studies/s/import", {{"unit", "mm"}}, "true,reading\n900,903\n900,904\n", "text/csv"});
  CHECK(lab.post("studies/s/predict", {{"distance_mm", {500}}}).contains("conformal"));
  exercise_common_calls(lab, "studies/s");

  lab.post("studies", calibration_study(R"({"name": "again", "planner": null, "range": {"max_mm": 1200},
      "camera": {"source": "simulated", "type": "t", "serial": "1", "render": true}})"));
  lab.post("studies/again/capture", {{"true_mm", 800}});
  lab.get("studies/again/preview");
  lab.get("studies/again/frame", {{"sample", 1}});
  CHECK(lab.get("studies/again/details").contains("previous"));
}

void exercise_labeling(Contract& lab) {
  lab.post("studies",
           labeling_study(R"({"name": "pool", "requests": {"audit_share": 1}, "schedule": {"time_zone": "UTC",
      "windows": [{"who": "robots", "days": ["mon"], "from": "22:00", "to": "06:00", "budget": 5}]}})"));
  lab.served.folder.write("a.png", "a picture");
  std::string table = "id,object,x,y,image\n";
  for (int item = 0; item < 20; ++item) table += fmt::format("i{0},mug,{0},{1},a.png\n", item, item % 3);
  lab.call({"POST", "columns", {}, table, "text/csv"});
  lab.call({"POST", "studies/pool/items", {{"folder", lab.served.folder.path()}}, table, "text/csv"});
  const Json reply = lab.post("studies/pool/ask", {{"count", 12}});
  for (const Json& request : reply["requests"]) {
    lab.post("studies/pool/tell", {{"request", request["id"]}, {"label", request["features"]["x"] < 10 ? 0 : 1}});
  }
  lab.post("studies/pool/queue", {{"features", {50, 1}}});
  lab.get("studies/pool/picture", {{"item", "i1"}});
  CHECK(lab.post("studies/pool/predict", {{"features", {{1, 2}}}}).contains("conformal"));
  lab.post("studies/pool/map", {{"x", "x"}, {"y", "y"}, {"size", 4}});
  lab.post("studies/pool/robot", {{"command", {"false"}}, {"for_s", 0}});
  exercise_common_calls(lab, "studies/pool");
}

}  // namespace

TEST_CASE("The service has the calls of its OpenAPI file, no more and no fewer, and answers as that says",
          "[service]") {
  Contract lab;
  for (const Route& route : routes()) {
    CHECK(lab.operation(route.method, route.path)["tags"][0] ==
          (route.access == Access::kOwner ? "owner" : "any token"));
  }
  exercise_calibration(lab);
  exercise_labeling(lab);
  lab.post("tokens", {{"name", "arm"}, {"role", "robot"}});
  for (const char* path : {"service", "studies", "tokens", "cameras"}) lab.get(path);
  lab.post("revoke", {{"name", "arm"}});
  lab.post("backup", {{"path", lab.served.folder / "copy.db"}});
  if (RawSocket(lab.served.address).open_events() == 101) lab.exercised.insert("streamEvents");

  RawSocket failing(lab.served.address);
  failing.send_header("GET /v1/studies/absent");
  const std::string& failure = failing.read_until("}}");
  lab.check(Json::parse(failure.substr(failure.find('{'))), lab.api["components"]["responses"]["Failure"]);

  std::set<std::string> described;
  for (const Json& path : lab.api["paths"]) {
    for (const Json& operation : path) described.insert(operation["operationId"]);
  }
  CHECK(lab.exercised == described);
  CHECK(lab.served.stop() == 0);
}

}  // namespace leadline::test
