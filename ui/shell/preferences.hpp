#pragma once

#include <QString>

#include "orchestrator/api/distance.hpp"
#include "ui/widgets/theme.hpp"

namespace leadline::ui {

/// One user's choices, kept between runs.
struct Preferences {
  LengthUnit unit = kMillimetres;
  Theme theme = Theme::kSystem;
  int countdown_s = 3;
  bool sounds = true;
  QString name;  ///< Stored with each sample, where the token does not say who is at work.

  static Preferences load();
  void save() const;
};

}  // namespace leadline::ui
