#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/present/summary/content.hpp"

namespace leadline::report {

using summary::Column;
using summary::Fact;
using summary::Row;
using summary::Tone;

/// One printable HTML page that loads nothing and runs nothing. Every string given is shown as text.
class Page {
 public:
  Page(std::string_view title, std::string_view subtitle);

  /// The outcome, for the top of the page.
  void banner(Tone tone, std::string_view headline, std::string_view detail);
  /// A few figures in large type.
  void figures(const std::vector<Fact>& figures);
  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void facts(const std::vector<Fact>& facts);
  void table(const std::vector<Column>& columns, const std::vector<Row>& rows);
  void table(const summary::Table& content) { table(content.columns, content.rows); }
  void chart(const chart::Chart& chart, int height = 320);
  /// Two to a row.
  void charts(const std::vector<chart::Chart>& charts);

  std::string html() const;

 private:
  void definitions(const char* style, const std::vector<Fact>& facts);

  std::string title_;
  std::string body_;
};

}  // namespace leadline::report
