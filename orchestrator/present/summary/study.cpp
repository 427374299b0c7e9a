#include "orchestrator/present/summary/study.hpp"

#include "orchestrator/present/summary/wording.hpp"

namespace leadline::summary {

std::string issue_text(const api::Status& status) {
  if (!status.issued) return {};
  return Wording::tr("Issued by {} on {}.", status.issued->software, time_text(status.issued->at));
}

Grid amendments_grid(std::span<const api::Amendment> amendments) {
  Grid grid{{{Wording::tr("When")}, {Wording::tr("By")}, {Wording::tr("Change")}, {Wording::tr("Reason")}}};
  for (const auto& [at, by, reason, changes] : amendments) {
    grid.rows.push_back({time_text(at), by, api::changes_text(changes), reason});
  }
  return grid;
}

}  // namespace leadline::summary
