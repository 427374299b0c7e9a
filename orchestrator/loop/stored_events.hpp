#pragma once

#include <cstdint>
#include <functional>

#include "db/lab_file.hpp"
#include "orchestrator/loop/events.hpp"

// Entries as rows of the lab file's `log` table.
namespace leadline {

void write_entry(const Entry& entry, db::RowWriter& row);

/// The first `count` entries of a study, in order. `take` may use the lab file.
void read_entries(db::LabFile& file, std::int64_t study, const std::function<void(Entry)>& take,
                  std::int64_t count = api::kMaxNumber);

}  // namespace leadline
