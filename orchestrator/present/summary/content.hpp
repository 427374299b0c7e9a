#pragma once

#include <string>
#include <vector>

// What the window, the terminal and the reports say about a study, apart from how each lays it out.
namespace leadline::summary {

enum class Tone { kGood, kBad, kNeutral };

struct Banner {
  Tone tone = Tone::kNeutral;
  std::string headline;
  std::string detail;
};

struct Fact {
  std::string name;
  std::string value;
};

using Row = std::vector<std::string>;

/// Rows of text under headings.
struct Grid {
  struct Heading {
    std::string name;
    bool numeric = false;  ///< Its column is aligned to the right.
  };

  std::vector<Heading> columns;
  std::vector<Row> rows;
};

}  // namespace leadline::summary
