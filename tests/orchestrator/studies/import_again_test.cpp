#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

using Lines = std::vector<std::string>;

std::string sheet(const std::string& header, const Lines& rows) {
  return fmt::format("{}\n{}\n", header, fmt::join(rows, "\n"));
}

/// Added, changed and gone.
Json edits_in(const Json& reply) { return {reply["added"], reply["changed"], reply["gone"]}; }

Lines sweep_rows(double error_mm) {
  Lines rows;
  for (int mm = 400; mm < 2800; mm += 100) rows.push_back(fmt::format("{},{}", mm, mm + error_mm));
  return rows;
}

}  // namespace

TEST_CASE("An edited sheet of placements adds what is new, and names what changed or went") {
  TestLab lab(calibration_study());
  Lines rows = sweep_rows(3);
  const std::string later_name = GENERATE("sweep.csv", "sweep-final.csv");
  const auto import = [&] {
    return lab.send_table("import", sheet("true_mm,reading_mm", rows), {{"source", later_name}});
  };
  lab.send_table("import", sheet("true_mm,reading_mm", rows), {{"source", "sweep.csv"}});

  rows.insert(rows.begin() + 5, "850,853");
  CHECK(edits_in(import()) == Json{1, 0, 0});
  for (const char* typo : {"500,530", "500,503", "5000,503", "500,503"}) {
    rows[1] = typo;
    lab.restart();
    const Json reply = import();
    CHECK(edits_in(reply) == Json{0, 1, 0});
    CHECK_THAT(reply["notes"][0], Catch::Contains("Line 3"));
    CHECK(reply["samples"] == 25);
  }
  lab.post("withdraw", {{"samples", {4}}});
  std::ranges::reverse(rows);
  CHECK(edits_in(import()) == Json{0, 0, 0});
  rows.pop_back();
  const Json reply = import();
  CHECK(edits_in(reply) == Json{0, 0, 1});
  CHECK_THAT(reply["notes"][0], Catch::Contains("Sample 1,"));
  CHECK(reply["samples"] == 24);
}

TEST_CASE("A second sweep over the same marks is new, though some readings agree by chance") {
  TestLab lab(calibration_study());
  lab.send_table("import", sheet("true_mm,reading_mm", sweep_rows(3)));
  Lines second = sweep_rows(4);
  std::copy_n(sweep_rows(3).begin(), 6, second.begin());
  CHECK(edits_in(lab.send_table("import", sheet("true_mm,reading_mm", second))) == Json{24, 0, 0});
  CHECK(edits_in(lab.send_table("import", sheet("true_mm,reading_mm", second))) == Json{0, 0, 0});
  CHECK(lab.send_table("import", sheet("true_mm,reading_mm", second), {{"as_new", true}})["samples"] == 72);
}

TEST_CASE("An edited pool doubles no item and no label, with ids or without") {
  const bool has_ids = GENERATE(false, true);
  const bool held_out = GENERATE(false, true);
  TestLab lab(labeling_study());
  const auto row = [&](int id, const std::string& cells) { return (has_ids ? fmt::format("g{},", id) : "") + cells; };
  Lines rows;
  for (int id = 0; id < 20; ++id)
    rows.push_back(row(id, fmt::format("{},{},{}", id, 100 - id, id < 10 ? "fail" : "success")));
  const auto import = [&] {
    return lab.send_table("items", sheet(has_ids ? "id,x,y,label" : "x,y,label", rows), {{"held_out", held_out}});
  };
  import();

  rows.insert(rows.begin() + 3, row(50, "2.5,7,fail"));
  CHECK(edits_in(import()) == Json{1, 0, 0});
  rows[8] = row(7, "70,93,fail");
  CHECK(edits_in(import()) == Json{0, 1, 0});
  lab.restart();
  CHECK(edits_in(import()) == Json{0, 0, 0});
  rows[0] = row(0, "0,100,success");
  CHECK_THAT(import()["notes"][0], Catch::Contains("label of item"));
  rows.pop_back();
  CHECK(edits_in(import()) == Json{0, 0, 1});
  if (held_out) return;

  lab.post("withdraw", {{"samples", {5, 6}}});
  CHECK(import()["labels"] == 0);
  CHECK(lab.send_table("items", lab.exported("samples"))["labels"] == 0);
  const Json details = lab.details();
  CHECK((details["items"] == 21 && details["samples"] == 19));
  CHECK(details["class_counts"] == Json{8, 11});
  const Json x = lab.post("map", {{"x", "x"}, {"y", "y"}, {"size", 2}})["points"]["x"];
  CHECK(std::count(x.begin(), x.end(), 70) == 1);
}

}  // namespace leadline::test
