#pragma once

#include <QString>
#include <functional>

namespace leadline::ui {

enum class Sound { kTick, kCapture, kSuccess, kTrouble };

/// What the station does outside its own window.
struct Desktop {
  std::function<void(Sound)> play;
  std::function<void(const QString& file)> open;
};

/// Plays from the freedesktop.org sound theme, and opens a file with the user's program for it.
Desktop system_desktop();

}  // namespace leadline::ui
