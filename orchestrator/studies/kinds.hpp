#pragma once

#include <memory>

#include "orchestrator/loop/study.hpp"

// The kinds of study: which class serves each, and what may be amended in it.
namespace leadline {

/// Checks the study and stores it. Throws std::invalid_argument, naming the key, or db::NameTaken.
std::unique_ptr<Study> create_study(const StudyContext& context, const api::Document& study);

/// Under the row's current settings, with no entries applied yet. Throws std::invalid_argument for bad ones.
std::unique_ptr<Study> make_study(const StudyContext& context, const db::StudyRow& row);

/// Checks and logs the changes, unless there are none. The study must then be loaded anew. Throws a 409 Refusal for a
/// change that would falsify what is stored.
void record_amendment(Study& study, const api::Amend& call, const Actor& actor);

}  // namespace leadline
