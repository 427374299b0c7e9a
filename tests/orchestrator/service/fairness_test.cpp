// One client must not starve the others of turns, connections or memory.
#include <future>
#include <latch>
#include <list>

#include <catch2/catch.hpp>
#include <sys/resource.h>

#include "orchestrator/service/service.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/service/raw_socket.hpp"

namespace leadline::test {
namespace {

using namespace std::chrono_literals;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kOwnAllocator = false;
#else
constexpr bool kOwnAllocator = true;
#endif

/// A service in this process, whose study "s" is busy with a call until `release`.
struct BusyStudy {
  BusyStudy() {
    lab.post("studies", calibration_study());
    lab.post("studies", calibration_study(R"({"name": "other"})"));
    subscription = lab.listen({}, [this](const api::Event& event) {
      if (event.study != "s" || event.type != api::EventType::kSample) return;
      if (event.by == "blocker") blocked.count_down();
      released.wait();
      tellers.push_back(event.by);
    });
    blocker.post("studies/s/tell", R"({"true_mm": 900, "reading_mm": 901, "by": "blocker"})");
    blocked.wait();
  }
  ~BusyStudy() { release(); }

  void release() {
    if (!released.try_wait()) released.count_down();
  }
  Address address_for(const std::string& labeler) { return {service.url(), lab.call(api::IssueToken{labeler}).token}; }
  /// The service has read what was sent before.
  void catch_up() {
    for (int call = 0; call < 3; ++call) Client(owner).call(api::ListTokens{});
  }

  Scripted<Lab> lab{LabOptions{}};
  std::latch blocked{1};
  std::latch released{1};
  std::vector<std::string> tellers;
  Lab::Subscription subscription;
  Service service{lab, {.owner_token = "t"}};
  Address owner{service.url(), "t"};
  RawSocket blocker{owner};
};

constexpr std::string_view kPlacement = R"({"true_mm": 900, "reading_mm": 902})";

/// A line of /proc/PID/status, in bytes.
rlim_t memory_of(const ServedLab& served, const std::string& key) {
  const std::string status = read_file(fmt::format("/proc/{}/status", served.process->id()));
  return std::stoull(status.substr(status.find(key + ":") + key.size() + 1)) << 10;
}

std::string list_of(std::string_view key, std::string_view element, std::size_t count) {
  std::string body = fmt::format(R"({{"{}": [)", key);
  const std::size_t start = body.size();
  const std::size_t length = count * (element.size() + 1);
  (body += element) += ',';
  while (body.size() < start + length) body += body.substr(start, start + length - body.size());
  body.back() = ']';
  return body + "}";
}

int predict_status(const Address& address, const std::string& body) {
  RawSocket socket(address);
  socket.post("studies/s/predict", body);
  return socket.status();
}

void add_calibration(ServedLab& served) {
  served.client->post("studies", calibration_study());
  served.client->upload("studies/s/import", "true_mm,reading_mm\n500,501\n1500,1504\n2500,2510\n");
}

}  // namespace

TEST_CASE_METHOD(BusyStudy, "A token's backlog waits behind its own calls, not before others'", "[service]") {
  const Address flooder = address_for("flooder");
  std::list<RawSocket> waiting;
  for (int call = 0; call < 100; ++call) waiting.emplace_back(flooder).post("studies/s/tell", kPlacement);
  catch_up();
  waiting.emplace_back(address_for("careful")).post("studies/s/tell", kPlacement);
  catch_up();
  release();
  for (RawSocket& client : waiting) CHECK(client.status() == 200);
  CHECK(tellers.at(2) == "careful");
}

TEST_CASE_METHOD(BusyStudy, "A busy study holds up no other", "[service]") {
  std::list<RawSocket> waiting;
  for (int client = 0; client < 100; ++client) waiting.emplace_back(owner).send_header("GET /v1/studies/s");
  CHECK(Client(owner).call("other", api::GetStatus{}).name == "other");
  release();
  for (RawSocket& client : waiting) CHECK(client.status() == 200);
}

TEST_CASE_METHOD(BusyStudy, "Calls that wait when their token is revoked are refused", "[service]") {
  RawSocket waiting(address_for("leaver"));
  waiting.post("studies/s/tell", kPlacement);
  catch_up();
  lab.tokens().revoke("leaver", lab.now());
  release();
  CHECK(waiting.status() == 401);
}

TEST_CASE_METHOD(BusyStudy, "A client outwaits its patience for a service that is only busy", "[service]") {
  auto status = std::async(std::launch::async, [&] { return Client(owner, 2s).call("s", api::GetStatus{}); });
  CHECK(status.wait_for(4s) == std::future_status::timeout);
  release();
  CHECK(status.get().samples == 1);
}

TEST_CASE("One token's connections, and connections that show none, leave room for others", "[service]") {
  ServedLab served;
  const Address leaker = served.address_for("leaker");
  std::list<RawSocket> leaked;
  for (int connection = 0; connection < 130; ++connection) {
    leaked.emplace_back(leaker).send_header("GET /v1/studies");
    REQUIRE(leaked.back().status() == (connection < 128 ? 200 : 429));
  }
  for (int connection = 0; connection < 600; ++connection) leaked.emplace_back(leaker);
  CHECK(Client(served.address_for("careful")).call(api::GetService{}).caller.name == "careful");
  CHECK_FALSE(leaked.front().read_until("{\"studies\":[]}").empty());
  CHECK_FALSE(leaked.front().has_input());  // It is still open.
  CHECK(served.stop() == 0);
}

TEST_CASE("Junk bodies take little memory, however many come at once") {
  ServedLab served;
  add_calibration(served);
  const Address labeler = served.address_for("labeler-1");
  constexpr std::size_t kBytes = 30 << 20;
  for (const std::string_view element : {"0", "{}", R"("")"}) {
    const std::string junk = list_of("features", element, kBytes / (element.size() + 1));
    std::vector<std::future<int>> replies(element == "0" ? 8 : 1);
    for (auto& reply : replies) reply = std::async(std::launch::async, [&] { return predict_status(labeler, junk); });
    for (auto& reply : replies) CHECK(reply.get() == 413);
  }
  for (const char filler : {'\n', '7'}) CHECK(predict_status(labeler, std::string(kBytes, filler) + "x") == 413);
  CHECK(predict_status(labeler, '"' + std::string(kBytes, 'x')) == 413);
  if (kOwnAllocator) CHECK(memory_of(served, "VmHWM") < rlim_t{150} << 20);
}

TEST_CASE("A million distances are predicted in one call") {
  ServedLab served;
  add_calibration(served);
  CHECK(predict_status(served.address, list_of("distance_mm", "1234.5678901234567", 1'000'000)) == 200);
}

TEST_CASE("Running out of memory fails a call, and not the service") {
  if (!kOwnAllocator) {
    WARN("A sanitizer ends a process that runs out of memory.");
    return;
  }
  ServedLab served;
  add_calibration(served);
  const std::array bodies = {list_of("distance_mm", "900", 50'000), list_of("features", R"(["a",1])", 150'000)};
  int failures = 0;
  for (rlim_t room_mb = 0; room_mb < 40; room_mb += 2) {
    // A limit on address space would not bind the arenas that malloc has already reserved.
    const rlimit limit{memory_of(served, "VmData") + (room_mb << 20), RLIM_INFINITY};
    REQUIRE(prlimit(served.process->id(), RLIMIT_DATA, &limit, nullptr) == 0);
    for (const std::string& body : bodies) {
      RawSocket socket(served.address);
      socket.post("studies/s/predict", body);
      failures += socket.read_until("\r\n").starts_with("HTTP/1.1 500") ? 1 : 0;
    }
    const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
    REQUIRE(prlimit(served.process->id(), RLIMIT_DATA, &none, nullptr) == 0);
    served.client->post("studies/s/tell", Json::parse(kPlacement));
  }
  CHECK(failures > 0);
  CHECK(served.client->get("studies/s")["samples"] == 23);
  CHECK(served.stop() == 0);
}

}  // namespace leadline::test
