#pragma once

#include "ui/service/live_query.hpp"
#include "ui/shell/view.hpp"

namespace leadline::ui {

/// Fetches a calibration's details or, with a token that may not read them, only the status within them.
inline LiveQuery<api::CalibrationDetails>::Fetch fetch_calibration(const View& view) {
  return [&view](const Callback<api::CalibrationDetails>& then) {
    if (view.client().is_owner()) {
      return view.query(api::GetDetails{}, then.after<api::Details>([](const api::Details& details) {
        return std::get<api::CalibrationDetails>(details);
      }));
    }
    view.query(api::GetStatus{},
               then.after<api::Status>([](const api::Status& status) { return api::CalibrationDetails{status}; }));
  };
}

}  // namespace leadline::ui
