#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "orchestrator/api/calls.hpp"

// Recognising a table that was imported before, and what has been done to it since.
namespace leadline {

/// A row that a study already has.
struct KnownRow {
  std::uint64_t fingerprint = 0;
  std::int64_t number = 0;  ///< The caller's own for it.
  bool withdrawn = false;
};

/// A table as it stands after all its imports.
struct KnownTable {
  std::string source;  ///< Its latest name.
  std::vector<KnownRow> rows;
};

struct TableEdits {
  /// For each row of the new table, the number of the known row that it repeats or changes.
  std::vector<std::optional<std::int64_t>> same_as;
  std::vector<std::size_t> changed;  ///< Rows of the new table, ascending.
  std::vector<std::int64_t> gone;    ///< Known rows.
  std::optional<std::int64_t> edit_of;
};

/// Whether a new row is a known one after an edit. `in_place` says that they have the same neighbour.
using IsEditOf = std::function<bool(std::size_t row, std::int64_t known, bool in_place)>;

/// A known table counts only if the new one shares much of it: rows that two sweeps share by chance are no repeats.
/// `known` is keyed by any number that rises with time.
TableEdits find_edits(std::span<const std::uint64_t> fingerprints, const std::string& source,
                      const std::map<std::int64_t, KnownTable>& known, const IsEditOf& is_edit_of);

/// Counts a row that changed or went, and names it while the notes are few.
void note_change(api::Imported& reply, const std::string& sentence);
void note_gone(api::Imported& reply, const std::string& sentence);

}  // namespace leadline
