#include <regex>
#include <sstream>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "planner/numeric/random.hpp"
#include "tests/support/identities.hpp"
#include "tests/support/process.hpp"

namespace leadline::test {
namespace {

namespace fs = std::filesystem;

/// The two guides come first, since the other pages use the studies that they make.
std::vector<fs::path> manual_pages() {
  std::vector<fs::path> pages = {source("docs/calibrating.md"), source("docs/campaigns.md"), source("README.md")};
  for (const fs::path& page : fs::directory_iterator(source("docs"))) {
    if (page.extension() == ".md" && std::ranges::count(pages, page) == 0) pages.push_back(page);
  }
  std::sort(pages.begin() + 3, pages.end());
  return pages;
}

/// The tables that the manual assumes its reader has.
void write_readers_tables(const TempFolder& folder) {
  planner::Random random(1);
  std::string predictions = "probability,label\n";
  for (int row = 0; row < 200; ++row) {
    const double probability = random.uniform();
    predictions += fmt::format("{:.3f},{:d}\n", probability, random.chance(probability));
  }
  for (const char* name : {"predictions.csv", "new-predictions.csv"}) folder.write(name, predictions);
  for (const char* name : {"views.csv", "gallery.csv", "queries.csv"})
    folder.write(name, views_csv(gaussian_identities(8, 4, 6, 1)));
}

}  // namespace

// A block marked `console` needs hardware, root, a window or minutes, and is not run.
TEST_CASE("Every sh block of the manual runs") {
  const TempFolder folder;
  fs::copy(source("examples"), folder / "examples", fs::copy_options::recursive);
  fs::create_directory_symlink(built(""), folder / "build");
  write_readers_tables(folder);
  const std::string prelude =
      fmt::format("cd '{}'; export PATH=$PWD/build:$PATH LEADLINE_DB=lab.db\n", folder.path().string());

  int blocks_run = 0;
  for (const fs::path& page : manual_pages()) {
    std::istringstream lines(read_file(page));
    std::string save_as;
    for (std::string line; std::getline(lines, line);) {
      if (std::smatch name; std::regex_search(line, name, std::regex("Save this as `([^`]+)`"))) save_as = name[1];
      if (!line.starts_with("```")) continue;
      std::string block;
      for (std::string inside; std::getline(lines, inside) && inside != "```";) block += inside + "\n";
      if (!save_as.empty()) folder.write(std::exchange(save_as, ""), block);
      if (line != "```sh") continue;
      const Finished finished = run({"bash", "-e", "-o", "pipefail", "-c", prelude + block});
      INFO(page.filename() << "\n" << block << finished.err);
      CHECK(finished.status == 0);
      ++blocks_run;
    }
  }
  CHECK(blocks_run > 15);
}

TEST_CASE("Every link between the manual's files leads somewhere") {
  const std::regex link(R"(\]\((?!http|#)([^)#]+))");
  for (const fs::path& page : manual_pages()) {
    const std::string text = read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page.filename() << " links to " << (*found)[1]);
      CHECK(fs::exists(page.parent_path() / (*found)[1].str()));
    }
  }
}

}  // namespace leadline::test
