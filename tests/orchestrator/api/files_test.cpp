#include "orchestrator/api/files.hpp"

#include <csignal>
#include <future>

#include <catch2/catch.hpp>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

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

TEST_CASE("A process that is killed while it writes a file leaves the old one, and nothing else") {
  const test::TempFolder folder;
  const std::filesystem::path file = folder.write("export.csv", "old");
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
    const rlimit half_way{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &half_way);
    write_file(file, std::string(2000, 'x'));
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(test::read_file(file) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

}  // namespace leadline
