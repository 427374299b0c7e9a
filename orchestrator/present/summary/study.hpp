#pragma once

#include <span>
#include <string>
#include <variant>

#include "orchestrator/api/details.hpp"
#include "orchestrator/present/summary/content.hpp"

// What is said alike of every kind of study.
namespace leadline::summary {

/// The defaults where `study` is empty, as it is for all but the owner.
template <class Spec>
Spec spec_of(const api::Document& study) {
  return study.json.empty() ? Spec{} : std::get<Spec>(api::parse_spec(study));
}

/// Who issued a finished study's result and when, as a sentence. Empty for any other study.
std::string issue_text(const api::Status& status);

Grid amendments_grid(std::span<const api::Amendment> amendments);

}  // namespace leadline::summary
