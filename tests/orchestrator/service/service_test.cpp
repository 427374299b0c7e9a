#include <future>
#include <latch>
#include <list>
#include <set>

#include <catch2/catch.hpp>

#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/service/raw_socket.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

using Catch::Contains;

int reply_status(const Address& address, std::string_view line, std::string_view fields = "",
                 std::string_view host = "localhost") {
  RawSocket socket(address);
  socket.send_header(line, fields, host);
  return socket.status();
}

int post_status(const Address& address, const std::string& body) {
  RawSocket socket(address);
  socket.post("studies", body);
  CHECK_THAT(socket.read_until("}}"), Contains(R"({"error":{"code":)"));
  return socket.status();
}

}  // namespace

TEST_CASE("The service wants a token, its own Host and no foreign Origin", "[service]") {
  ServedLab served;
  const Address& owner = served.address;
  CHECK(reply_status(owner, "GET /v1/studies") == 200);
  CHECK(reply_status({owner.url, "wrong"}, "GET /v1/studies") == 401);
  CHECK(reply_status({owner.url, ""}, "GET /v1/events") == 401);
  CHECK(reply_status(owner, "GET /v1/studies", "", "other.example") == 403);
  CHECK(reply_status(owner, "GET /v1/studies", "Origin: http://other.example\r\n") == 403);
  CHECK(reply_status(owner, "GET /v1/nothing") == 404);
  for (const char* ending : {".token", ".address"}) {
    CHECK(std::filesystem::status(served.file + ending).permissions() == std::filesystem::perms(0600));
  }

  const Address labeler = served.address_for("labeler-1");
  CHECK(Scripted<Client>(labeler).get("service")["caller"]["name"] == "labeler-1");
  CHECK(reply_status(labeler, "POST /v1/studies") == 403);
  served.client->post("revoke", {{"name", "labeler-1"}});
  CHECK(reply_status(labeler, "GET /v1/studies") == 401);
  CHECK(served.stop() == 0);
  CHECK_THAT(read_file(served.file), !Contains(labeler.token));
  CHECK_FALSE(std::filesystem::exists(served.file + ".address"));
}

TEST_CASE("HEAD is GET without a body, and a 405 says what is allowed", "[service]") {
  ServedLab served;
  RawSocket socket(served.address);
  for (const char* line : {"HEAD /v1/studies", "HEAD /v1/studies/absent", "HEAD /v1/backup", "DELETE /v1/studies"}) {
    socket.send_header(line);
  }
  const std::string replies = socket.read_until("}}");
  CHECK_THAT(replies, Catch::StartsWith("HTTP/1.1 200") && Contains("Content-Length: 14\r\n\r\nHTTP/1.1 404") &&
                          Contains("Allow: POST\r\n\r\nHTTP/1.1 405") && Contains("Allow: GET, HEAD, POST\r\n"));
  CHECK(replies.find('{') == replies.rfind("\r\n\r\n") + 4);
  CHECK(reply_status(served.address, "POST /v1/events") == 405);
}

TEST_CASE("Input past a limit is refused without being read", "[service]") {
  ServedLab served;
  CHECK(reply_status(served.address, "POST /v1/studies/s/predict", "Content-Length: 33554433\r\n") == 413);
  CHECK(reply_status(served.address, "POST /v1/studies/s/tell", "Content-Length: 4194305\r\n") == 413);
  CHECK(reply_status(served.address, "POST /v1/studies/s/ask", "Content-Length: 65537\r\n") == 413);
  CHECK(reply_status(served.address, "POST /v1/studies/s/items", "Content-Length: 268435457\r\n") == 413);
  CHECK(reply_status(served.address, "GET /v1/studies", "Padding: " + std::string(20'000, 'x') + "\r\n") == 400);
  CHECK(post_status(served.address, std::string(1'000'000, '[')) == 400);
  CHECK(post_status(served.address, "{\"name\": \xff") == 400);
  CHECK(post_status(served.address, "[1e999]") == 400);

  RawSocket chunked(served.address);
  chunked.send_header("POST /v1/studies", "Transfer-Encoding: chunked\r\n");
  chunked.send("2000001\r\n");
  CHECK(chunked.status() == 413);

  std::list<RawSocket> crowd;
  for (int client = 0; client < 512; ++client) {
    crowd.emplace_back(served.address).send_header("GET /v1/studies");
    REQUIRE(crowd.back().status() == 200);
  }
  CHECK(reply_status(served.address, "GET /v1/studies") == 503);
  crowd.clear();
  CHECK(eventually([&] { return reply_status(served.address, "GET /v1/studies") == 200; }));
  CHECK(served.stop() == 0);
}

TEST_CASE("Events arrive as they happen, and a listener that never reads is dropped", "[service]") {
  ServedLab served;
  RawSocket deaf(served.address, 2048);
  REQUIRE(deaf.open_events() == 101);
  {
    RawSocket listener(served.address);
    REQUIRE(listener.open_events() == 101);
    served.client->post("studies", calibration_study());
    served.client->post("studies/s/tell", {{"true_mm", 900}, {"reading_mm", 904}});
    CHECK_THAT(listener.read_until(R"("type":"sample")"),
               Contains(R"("type":"created")") && Contains(R"("samples":1)"));
  }
  // Each import makes 900 events, whose long names soon fill the socket's buffers.
  int imports = 0;
  for (; imports < 40 && served.client->get("service")["listeners"] > 0; ++imports) {
    std::string table = "true_mm,reading_mm\n";
    for (int row = 0; row < 900; ++row) table += fmt::format("{},{}\n", 400 + row, 400 + row + imports);
    served.client->upload("studies/s/import", table, {{"by", std::string(2000, 'x')}, {"as_new", true}});
  }
  CHECK(served.client->get("service")["listeners"] == 0);
  CHECK(served.client->get("studies/s")["samples"] == 1 + 900 * imports);
  CHECK(served.stop() == 0);
}

TEST_CASE("Two hundred clients, some stalling or vanishing, lose and double nothing", "[service]") {
  ServedLab served;
  served.client->post("studies", labeling_study(R"({"planner": {"rule": "random"}})"));
  served.client->upload("studies/s/items", line_pool(1000));
  std::list<RawSocket> stalled;
  for (int client = 0; client < 40; ++client) {
    stalled.emplace_back(served.address).send("POST /v1/stud");
    RawSocket vanishing(served.address);
    vanishing.send_header("POST /v1/studies/s/tell", "Content-Length: 100\r\n");
    vanishing.send(R"({"item": "i1", "label": "fail"})");
  }
  std::vector<std::future<std::string>> clients(120);
  std::latch all_connected(std::ssize(clients));
  for (auto& client : clients) {
    client = std::async(std::launch::async, [&] {
      Scripted<Client> own(served.address);
      const Json request = own.post("studies/s/ask")["requests"][0];
      all_connected.arrive_and_wait();
      for (int attempt = 0; attempt < 2; ++attempt)
        own.post("studies/s/tell", {{"request", request["id"]}, {"label", "fail"}});
      return request["item"].get<std::string>();
    });
  }
  std::set<std::string> items;
  for (auto& client : clients) items.insert(client.get());
  CHECK(items.size() == 120);
  CHECK(served.client->get("studies/s")["samples"] == 120);
  CHECK(served.stop() == 0);
}

TEST_CASE("A second service on a lab file is refused, and commands go through the first", "[service]") {
  ServedLab served;
  served.client->post("studies", calibration_study());
  const Finished second = run(leadline({"serve", "--db", served.file, "--port", "0"}));
  CHECK(second.status == 3);
  CHECK_THAT(second.err, Contains(served.address.url));
  CHECK(run(leadline({"tell", "s", "--db", served.file, "--true-mm", "900", "--reading-mm", "903"})).status == 0);
  CHECK(run(leadline({"backup", served.folder / "copy.db", "--db", served.file})).status == 0);
  CHECK(served.client->get("studies/s")["samples"] == 1);

  served.stop(SIGKILL);  // Leaves its address behind.
  for (const std::string& file : {served.file, (served.folder / "copy.db").string()}) {
    CHECK(Json::parse(run(leadline({"status", "s", "--db", file, "--json"})).out)["samples"] == 1);
  }
}

}  // namespace leadline::test
