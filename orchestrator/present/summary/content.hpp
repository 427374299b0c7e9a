#pragma once

#include <string>
#include <vector>

// What the window and the reports say about a study, apart from how each lays it out.
namespace leadline::summary {

enum class Tone { kGood, kBad, kNeutral };

struct Outcome {
  Tone tone = Tone::kNeutral;
  std::string headline;
  std::string detail;
};

struct Fact {
  std::string name;
  std::string value;
};

struct Column {
  std::string name;
  bool numeric = false;  ///< Aligned to the right.
};

using Row = std::vector<std::string>;

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
};

}  // namespace leadline::summary
