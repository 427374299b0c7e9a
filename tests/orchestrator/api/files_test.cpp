#include "orchestrator/api/files.hpp"

#include <future>

#include <catch2/catch.hpp>
#include <sys/stat.h>

#include "tests/support/files.hpp"

namespace leadline {

TEST_CASE("Writing a file keeps a link a link, and a pipe a pipe") {
  const test::TempFolder folder;
  std::filesystem::create_symlink(folder.write("real.json", "old"), folder / "link.json");
  write_file(folder / "link.json", "new");
  CHECK(test::read_file(folder / "real.json") == "new");

  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  auto piped = std::async(std::launch::async, [&] { return read_file(folder / "pipe", 100); });
  write_file(folder / "pipe", "through");
  CHECK(piped.get() == "through");
  CHECK(std::filesystem::is_fifo(folder / "pipe"));
}

}  // namespace leadline
