#include "orchestrator/api/codec.hpp"

#include <catch2/catch.hpp>

#include "orchestrator/api/http.hpp"

namespace leadline::api {

TEST_CASE("A struct's fields are its keys, and inline ones stand among their parent's") {
  Status status{.name = "s", .state = State::kPaused};
  status.calibration = {.source = "manual", .abilities = {.typed = true}, .max_mm = 3000};
  const Json json = to_json(status);
  CHECK((json["state"] == "paused" && json["typed"] == true && json["max_mm"] == 3000));
  CHECK_FALSE((json.contains("reason") || json.contains("verdict") || json.contains("classes")));

  const auto read = from_json<Status>(json, Reading::kReply);
  CHECK((read.calibration->abilities.typed && !read.calibration->figures && !read.labeling));
  CHECK(to_json(MapModel{.class_ = "a"}, Writing::kSparse) == Json{{"class", "a"}});
  CHECK(name_of(IdleReason::kWindowClosed) == "window_closed");
}

TEST_CASE("A wrong key or value is named, with what would be right") {
  const auto [body, message] = GENERATE(table<const char*, const char*>({
      {R"({"lable": "a"})", "Unknown key `lable`; did you mean `label`?"},
      {R"({"request": 1.5})", "`request` must be a whole number, not 1.5."},
      {R"({"request": 18446744073709551615})", "`request` must be from"},
      {R"({"readings_mm": [1, "2"]})", "`readings_mm[1]` must be a number"},
      {R"({"outcome": "skiped"})", "did you mean `skipped`?"},
      {R"({"robot": 1})", "true or false"},
      {"[1]", "must be a table"},
  }));
  CHECK_THROWS_WITH(from_json<Tell>(Json::parse(body)), Catch::Contains(message));
}

TEST_CASE("Any text survives the way through a URL") {
  const std::string awkward = "a+b &c=d/é%20?#";
  const HttpCall sent = to_http({"s", ImportItems{.table = {"x\n1\n"}, .source = awkward, .held_out = true}});
  const Target target = parse_target(sent.target);
  const Call call = read_call(find_route(sent.method, target), target, sent.body, {});
  const auto& arrived = std::any_cast<const ImportItems&>(call.arguments);
  CHECK((call.study == "s" && arrived.source == awkward && arrived.held_out && arrived.table.bytes == "x\n1\n"));
}

}  // namespace leadline::api
