#include "orchestrator/present/input/placement.hpp"

#include <cmath>

#include "orchestrator/present/summary/wording.hpp"

namespace leadline::input {
namespace {

using summary::Wording;

/// Without its `problem`.
std::optional<Doubt> doubt_about(double typed_mm, double expected_mm, const LengthUnit& unit) {
  if (!far_from_asked(typed_mm, expected_mm)) return std::nullopt;
  // With decimals to spare, so that "1,52" taken for millimetres shows as typed.
  const LengthUnit fine{unit.symbol, unit.mm, unit.decimals + 2};
  const std::optional<double> meant_mm = unit_slip(typed_mm, expected_mm);
  return Doubt{.typed = format_distance(typed_mm, fine),
               .meant_mm = meant_mm,
               .meant = meant_mm ? format_distance(*meant_mm, fine) : ""};
}

}  // namespace

std::string placement_prompt(api::Purpose purpose) {
  if (purpose == api::Purpose::kCheck) return Wording::tr("To check the result, place the board at");
  if (purpose == api::Purpose::kDrift) return Wording::tr("To check for drift, place the board again at");
  return Wording::tr("Place the board at");
}

std::optional<Doubt> doubt_distance(double typed_mm, double asked_mm, const LengthUnit& unit) {
  std::optional<Doubt> doubt = doubt_about(typed_mm, asked_mm, unit);
  if (doubt) {
    doubt->problem = Wording::tr("{} is far from the {} asked for.", doubt->typed, format_distance(asked_mm, unit));
  }
  return doubt;
}

std::optional<Doubt> doubt_reading(double typed_mm, double true_mm, double origin_offset_mm, const LengthUnit& unit) {
  std::optional<Doubt> doubt = doubt_about(typed_mm, true_mm + origin_offset_mm, unit);
  if (doubt) {
    doubt->problem = Wording::tr("A reading of {} is far from the {} that the camera should read there.", doubt->typed,
                                 format_distance(true_mm + origin_offset_mm, unit));
  }
  return doubt;
}

std::string stored_text(const api::Receipt& receipt, const LengthUnit& unit) {
  if (receipt.suspect) {
    return Wording::tr("Stored, but it does not fit the others. Check the distance and the view, and retake it.");
  }
  if (!receipt.true_mm || !receipt.error_mm) return Wording::tr("Stored.");
  const std::string at = format_distance(*receipt.true_mm, unit),
                    size = summary::size_text(std::abs(*receipt.error_mm));
  return *receipt.error_mm < 0 ? Wording::tr("Stored. At {} the camera read {} short.", at, size)
                               : Wording::tr("Stored. At {} the camera read {} long.", at, size);
}

std::string given_up_text(double distance_mm, bool farther, const LengthUnit& unit) {
  const std::string distance = format_distance(distance_mm, unit);
  return farther ? Wording::tr("{} and everything farther is given up, and will not be asked for.", distance)
                 : Wording::tr("{} will not be asked for again.", distance);
}

}  // namespace leadline::input
